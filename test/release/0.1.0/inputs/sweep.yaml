command: maze
size: 3
trials: 2
robot: none
policy: [solver, random]
max-steps: 8
