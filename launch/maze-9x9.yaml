command: maze
size: 9
density: 0.1-0.3
trials: 1000
