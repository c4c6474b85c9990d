# The bundled chess model against Stockfish, with a UR5e in MuJoCo moving both sides' pieces.
command: chess
robot: ur5e-chess
games: 2
guard: constrained
