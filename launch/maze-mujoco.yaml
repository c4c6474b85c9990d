# Rehearses trials in physics, where the arm can drop, push and knock over things.
command: maze
robot: ur5e-mujoco
size: 5
trials: 20
