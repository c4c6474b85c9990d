# The sample maps, with the simulated arm taking as long as a real one would.
command: maze
map: [../maps, ../maps/moving-ai]
robot: ../robots/ur5e-sim.yaml
realTime: true
