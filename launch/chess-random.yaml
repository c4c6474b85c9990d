# Give a model: soda launch chess-random model:=my-model.gguf
command: chess
games: 100
opponent: random
guard: constrained
maxPlies: 300
