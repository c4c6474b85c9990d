command: chess
games: 100
opponent: random
guard: constrained
maxPlies: 300
