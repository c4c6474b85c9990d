# The SODA paper's match: 100 games as White, each lost at the first illegal move.
# Give a model: soda launch chess-stockfish model:=my-model.gguf
command: chess
games: 100
nodes: 5000
guard: strict
