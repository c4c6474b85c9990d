# Rows and columns are drawn separately, so each of the 49 sizes gets about 50 trials.
command: maze
size: 3-9
density: 0-0.4
trials: 2450
