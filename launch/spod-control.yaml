# The SODA paper's four control tasks, on grids of 3x3 to 9x9. Add model:=FILE.
command: control
size: 3-9
trials: 50
guard: strict
