import { at, inputErrorAt } from "../../core/errors.ts";
import { fingerprint, Random } from "../../core/random.ts";
import type { Source } from "../source.ts";
import { readBook } from "./book.ts";
import { readPuzzles } from "./puzzles.ts";
import { START_FEN } from "./rules/board.ts";
import { gameFrom } from "./rules/game.ts";
import { type Opening, seededOpenings } from "./rules/openings.ts";
import type { ChessState } from "./rules/world.ts";
import { type ChessSettings, DEFAULT_GAMES } from "./settings.ts";

type SourceSettings = Pick<ChessSettings, "games" | "seed" | "color" | "openings" | "puzzles">;

function fromPuzzles(file: string, limit: number | undefined): Source<ChessState> {
  const puzzles = readPuzzles(file).slice(0, limit);
  return {
    episodes: puzzles.length,
    inputsSha256: fingerprint(puzzles),
    notices:
      limit !== undefined && limit > puzzles.length
        ? [`${file} holds only ${puzzles.length} puzzles`]
        : [],
    start(episode) {
      const { fen, moves } = at(puzzles, episode);
      const game = gameFrom(fen, moves.slice(0, 1));
      return { game, side: game.board.turn, solution: moves };
    },
    origin(episode) {
      const { id, rating } = at(puzzles, episode);
      return { puzzle: id, ...(rating !== undefined && { rating }) };
    },
  };
}

interface Openings {
  readonly games: number;
  readonly notices: string[];
  readonly inputsSha256?: string;
  readonly opening: (index: number) => Opening;
}

function fromBook(
  file: string,
  { games: asked, seed }: SourceSettings,
  gamesEach: number,
): Openings {
  const { openings, duplicates } = readBook(file);
  const games = asked ?? Math.min(DEFAULT_GAMES, openings.length * gamesEach);
  const needed = Math.ceil(games / gamesEach);
  if (needed > openings.length) {
    throw inputErrorAt(
      { file },
      `holds ${openings.length} different openings, and ${games} different games need ${needed}`,
    );
  }
  const chosen = new Random("book", seed).sample(openings, needed);
  for (const { fen, moves, line } of chosen) {
    const { over } = gameFrom(fen, moves);
    if (over)
      throw inputErrorAt({ file, line }, `the game is already over in this opening (${over})`);
  }
  const notices =
    duplicates > 0
      ? [`${file}: ${duplicates} openings repeat an earlier position and are left out`]
      : [];
  const inputsSha256 = fingerprint(chosen.map(({ fen, moves }) => [fen, moves]));
  return { games, notices, inputsSha256, opening: (index) => at(chosen, index) };
}

function openingsOf(settings: SourceSettings, gamesEach: number): Openings {
  const { openings, games = DEFAULT_GAMES, seed } = settings;
  if (openings === undefined) return { games, notices: [], opening: seededOpenings(seed) };
  if (openings.toLowerCase() !== "none") return fromBook(openings, settings, gamesEach);
  const notices =
    games > gamesEach
      ? ["with no openings, games may all be the same game; see distinctGames"]
      : [];
  return { games, notices, opening: () => ({ fen: START_FEN, moves: [] }) };
}

export function chessSource(settings: SourceSettings): Source<ChessState> {
  if (settings.puzzles !== undefined) return fromPuzzles(settings.puzzles, settings.games);
  const gamesEach = settings.color === "both" ? 2 : 1;
  const { games, notices, inputsSha256, opening } = openingsOf(settings, gamesEach);
  return {
    episodes: games,
    inputsSha256,
    notices,
    start(episode) {
      const { fen, moves } = opening(Math.floor(episode / gamesEach));
      const isBlack = settings.color === "black" || episode % gamesEach === 1;
      return { game: gameFrom(fen, moves), side: isBlack ? "b" : "w" };
    },
    origin: () => ({}),
  };
}
