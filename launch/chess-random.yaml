# 100 games against a random mover, drawn at 300 plies.
command: chess
games: 100
opponent: random
guard: constrained
maxPlies: 300
