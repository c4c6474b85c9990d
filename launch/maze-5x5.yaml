# The SODA paper's arm experiment: 50 trials on 5x5 mazes with 2 to 5 obstacles.
command: maze
size: 5
obstacles: 2-5
trials: 50
guard: strict
