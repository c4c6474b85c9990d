/** The opponents of `soda rate`: the bundled Stockfish, playing at random for a share of its moves. */
import { Random } from "../../../core/random.ts";
import { judgedSearch } from "../engine/board-body.ts";
import type { UciEngine } from "../engine/uci-engine.ts";
import type { Game } from "../rules/game.ts";

export interface Player {
  readonly name: string;
  /** From 0 to 1. */
  readonly randomShare: number;
  /** Searched for each of the other moves. */
  readonly nodes: number;
}

export interface Rung extends Player {
  readonly elo: number;
}

const mixed = (percent: number, elo: number): Rung => ({
  name: `random-${percent}`,
  randomShare: percent / 100,
  nodes: 500,
  elo,
});

const full = (nodes: number, elo: number): Rung => ({
  name: `nodes-${nodes}`,
  randomShare: 0,
  nodes,
  elo,
});

/** The ratings are the fit of test/bench/ladder/games.csv, and a test holds them to it. */
export const LADDER: readonly Rung[] = [
  mixed(100, 90),
  mixed(90, 261),
  mixed(80, 402),
  mixed(70, 525),
  mixed(60, 668),
  mixed(50, 805),
  mixed(40, 980),
  mixed(30, 1148),
  mixed(20, 1346),
  mixed(15, 1469),
  mixed(10, 1535),
  mixed(5, 1762),
  full(500, 1971),
  full(1000, 2226),
  full(2000, 2511),
  full(5000, 3022),
];

/** With an engine at full strength and cleared before the game, the seed and the game decide it. */
export async function moveOf(
  { name, randomShare, nodes }: Player,
  engine: UciEngine,
  game: Game,
  seed: number,
): Promise<string> {
  const random = new Random("rung", name, seed, game.startFen, ...game.moves);
  if (random.float() < randomShare) return random.pick(game.legal);
  return (await judgedSearch(engine, game, { nodes })).move;
}
