command: maze
map: [first.txt, detour.json, rooms.yaml]
robot: calibrated.yaml
policy: solver
max-steps: 100
