import { at, inputErrorAt } from "../../core/errors.ts";
import { fingerprint, Random } from "../../core/random.ts";
import type { Source } from "../source.ts";
import { type Book, drawOpenings, readBook, withoutTranspositions } from "./books/book.ts";
import { readPuzzles } from "./puzzles.ts";
import { START_FEN } from "./rules/board.ts";
import { gameFrom } from "./rules/game.ts";
import { type Opening, seededOpenings } from "./rules/openings.ts";
import type { ChessState } from "./rules/world.ts";
import { type ChessSettings, DEFAULT_GAMES } from "./settings.ts";

type SourceSettings = Pick<ChessSettings, "games" | "seed" | "color" | "openings" | "puzzles">;

function fromPuzzles(file: string, limit: number | undefined): Source<ChessState> {
  const puzzles = readPuzzles(file, limit);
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

function drawnFrom(
  book: Book,
  { games: asked, seed }: SourceSettings,
  gamesEach: number,
): Openings {
  const { file } = book;
  const needed = Math.ceil((asked ?? DEFAULT_GAMES) / gamesEach);
  const { openings, repeats } = drawOpenings(book, needed, new Random("book", seed));
  if (asked !== undefined && needed > openings.length) {
    throw inputErrorAt(
      { file },
      `holds ${openings.length} different openings, and ${asked} different games need ${needed}`,
    );
  }
  return {
    games: asked ?? Math.min(DEFAULT_GAMES, openings.length * gamesEach),
    notices:
      repeats > 0
        ? [`${file}: ${repeats} openings repeat an earlier position and are left out`]
        : [],
    inputsSha256: fingerprint(openings.map(({ fen, moves }) => [fen, moves])),
    opening: (index) => at(openings, index),
  };
}

function fromBook(
  file: string,
  settings: SourceSettings,
  gamesEach: number,
  recorded?: object,
): Openings {
  const book = readBook(file);
  const drawn = drawnFrom(book, settings, gamesEach);
  // Release 0.1.0 left out all transpositions before it drew, and its runs must resume.
  return recorded && Reflect.get(recorded, "inputsSha256") !== drawn.inputsSha256
    ? drawnFrom(withoutTranspositions(book), settings, gamesEach)
    : drawn;
}

function openingsOf(settings: SourceSettings, gamesEach: number, recorded?: object): Openings {
  const { openings, games = DEFAULT_GAMES, seed } = settings;
  if (openings === undefined) return { games, notices: [], opening: seededOpenings(seed) };
  if (openings.toLowerCase() !== "none") return fromBook(openings, settings, gamesEach, recorded);
  const notices =
    games > gamesEach
      ? ["with no openings, games may all be the same game; see distinctGames"]
      : [];
  return { games, notices, opening: () => ({ fen: START_FEN, moves: [] }) };
}

/** `recorded` is the `run.json` of a run that this one goes on with. */
export function chessSource(settings: SourceSettings, recorded?: object): Source<ChessState> {
  if (settings.puzzles !== undefined) return fromPuzzles(settings.puzzles, settings.games);
  const gamesEach = settings.color === "both" ? 2 : 1;
  const { games, notices, inputsSha256, opening } = openingsOf(settings, gamesEach, recorded);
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
