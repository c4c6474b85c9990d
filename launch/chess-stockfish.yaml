# The SODA paper's match: 100 games as White, each lost at the first illegal move.
command: chess
games: 100
nodes: 5000
guard: strict
