/** The tournament that rates the ladder. Each game is added to games.csv as it ends. */
import { appendFileSync, readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { UciEngine } from "../../../src/tasks/chess/engine/uci-engine.ts";
import { LADDER, moveOf, type Player } from "../../../src/tasks/chess/rating/ladder.ts";
import { gameFrom, play } from "../../../src/tasks/chess/rules/game.ts";
import { seededOpenings } from "../../../src/tasks/chess/rules/openings.ts";
import { DEFAULT_NODES } from "../../../src/tasks/chess/settings.ts";

const FILE = new URL("games.csv", import.meta.url);
const SEED = 19_000;
const ROUNDS = 20;

type Entrant = Player & { readonly uciElo?: number };

/** Stockfish's own levels, as `soda chess --elo` plays them. 1600 is left out, to test the scale. */
export const ANCHORS = [1320, 1500, 1700, 1900].map((uciElo) => ({
  name: `elo-${uciElo}`,
  randomShare: 0,
  nodes: DEFAULT_NODES,
  uciElo,
}));

/** Two players, and their openings per round. Most go where language models play. */
const PAIRINGS: (readonly [Entrant, Entrant, number])[] = [
  ...LADDER.slice(1).map((rung, i) => [LADDER[i]!, rung, i < 9 ? 5 : i < 12 ? 2 : 1] as const),
  ...ANCHORS.map((anchor, i) => [anchor, LADDER[8 + i]!, 2] as const),
];

export interface Result {
  readonly opening: number;
  readonly white: string;
  readonly black: string;
  /** White's. */
  readonly points: number;
  readonly ending: string;
  readonly plies: number;
}

export function readResults(): Result[] {
  return parse(readFileSync(FILE), { columns: true, cast: true });
}

/** Each side has an engine of its own, so that neither gains from the other's searches. */
export function openReferee() {
  const engines = new Map<string, UciEngine>();
  const openingAt = seededOpenings(SEED);
  const seat = async (side: string, player: Entrant) => {
    const key = `${player.uciElo ?? side}`;
    const engine =
      engines.get(key) ?? (await UciEngine.start({ elo: player.uciElo, engineTimeout: 600 }));
    engines.set(key, engine);
    await engine.newGame();
    return { player, engine };
  };
  return {
    async play(opening: number, white: Entrant, black: Entrant): Promise<Result> {
      const seats = { w: await seat("w", white), b: await seat("b", black) };
      let game = gameFrom(openingAt(opening).fen, openingAt(opening).moves);
      while (!game.over) {
        const { player, engine } = seats[game.board.turn];
        game = play(game, await moveOf(player, engine, game, SEED));
      }
      const points = game.over === "checkmate" ? Number(game.board.turn === "b") : 0.5;
      const [ending, plies] = [game.over, game.moves.length];
      return { opening, white: white.name, black: black.name, points, ending, plies };
    },
    close: () => Promise.all([...engines.values()].map((engine) => engine.close())),
  };
}

/** Plays the games that the file lacks. Each opening serves one pairing, with both colours. */
export async function finishTournament() {
  const round = PAIRINGS.flatMap(([a, b, openings]) => Array<Entrant[]>(openings).fill([a, b]));
  const referee = openReferee();
  for (let game = readResults().length; game < 2 * ROUNDS * round.length; game++) {
    const opening = Math.floor(game / 2);
    const pair = round[opening % round.length]!;
    const result = await referee.play(opening, pair[game % 2]!, pair[1 - (game % 2)]!);
    appendFileSync(FILE, `${Object.values(result).join(",")}\n`);
  }
  await referee.close();
}
