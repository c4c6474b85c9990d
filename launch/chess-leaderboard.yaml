# Chess ratings, unaided and constrained. Add your own models to the list.
command: rate
games: 60
model: [soda-mini-chess]
guard: [strict, constrained]
