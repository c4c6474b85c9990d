# The SODA paper's table 2, on regenerated items: all 13 tasks. Add model:=FILE.
command: spod
items: 100
guard: strict
