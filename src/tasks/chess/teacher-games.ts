/**
 * Games in which an engine labels every position. Labelling is the slow half of making training
 * data, so games can be stored and turned into examples again and again.
 *
 * A game is a line of JSON, `{"moves": "e2e4 a7a5>e7e5"}`: each word is the engine's move, or
 * the move played, `>`, and the engine's move.
 */
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { inputErrorAt, messageOf } from "../../core/errors.ts";
import type { Random } from "../../core/random.ts";
import type { UciEngine } from "./engine/uci-engine.ts";
import { afterUci, boardOf, fenOf, START_FEN } from "./rules/board.ts";
import type { Lesson } from "./rules/examples.ts";
import { isLegal, movesOf } from "./rules/geometry.ts";

export interface TeacherGame {
  readonly moves: string;
}

const MAX_PLIES = 240;
/**
 * How often each side plays at random. Even games teach good moves; uneven ones teach how to
 * finish off a weak opponent, and how to stay legal while being beaten.
 */
const CARELESSNESS: readonly (readonly [number, number])[] = [
  [0.03, 0.03],
  [0.08, 0.08],
  [0, 0.1],
  [0, 0.2],
  [0.02, 0.35],
  [0.2, 0.2],
  [0.05, 1],
  [0.3, 1],
  [0.6, 1],
];

export async function playTeacherGame(
  engine: UciEngine,
  nodes: number,
  random: Random,
): Promise<TeacherGame> {
  const carelessness = random.sample(random.pick(CARELESSNESS), 2);
  const openingPlies = random.int(0, 8);
  const words: string[] = [];
  const seen = new Set<string>();
  let board = boardOf(START_FEN);
  await engine.newGame();
  for (let ply = 0; ply < MAX_PLIES; ply++) {
    const fen = fenOf(board);
    const isDead =
      board.pieces.filter(Boolean).length <= 3 &&
      !board.pieces.some((piece) => /[prq]/i.test(piece));
    if (isDead || seen.has(fen) || movesOf(board).length === 0) break;
    seen.add(fen);
    const { move } = await engine.search(fen, [], { nodes });
    if (!isLegal(board, move)) throw engine.fail(`answered ${move}, which is illegal in ${fen}`);
    const chance = Math.max(carelessness[ply % 2] ?? 0, ply < openingPlies ? 0.5 : 0);
    const played = random.float() < chance ? random.pick(movesOf(board)) : move;
    words.push(played === move ? move : `${played}>${move}`);
    board = afterUci(board, played);
  }
  return { moves: words.join(" ") };
}

/** Throws on a move that is not legal. */
export function lessonsOf({ moves }: TeacherGame): Lesson[] {
  let board = boardOf(START_FEN);
  return moves.split(" ").map((word) => {
    const [played = "", move = played] = word.split(">");
    if (!isLegal(board, played) || (move !== played && !isLegal(board, move)))
      throw new Error(`${word} is not legal`);
    const lesson = { board, move };
    board = afterUci(board, played);
    return lesson;
  });
}

/** Every stored game's lessons, in random order of games, again and again. */
export async function* storedLessons(file: string, random: Random): AsyncGenerator<Lesson[]> {
  const games: { text: string; line: number }[] = [];
  try {
    let line = 0;
    for await (const text of createInterface({ input: createReadStream(file) })) {
      line += 1;
      if (text.trim()) games.push({ text: text.trim(), line });
    }
  } catch (error) {
    throw inputErrorAt({ file }, messageOf(error));
  }
  if (games.length === 0) throw inputErrorAt({ file }, "holds no games");
  const read = ({ text, line }: (typeof games)[number]): Lesson[] => {
    try {
      return lessonsOf(JSON.parse(text));
    } catch (error) {
      throw inputErrorAt({ file, line }, `not a teacher game: ${messageOf(error)}`);
    }
  };
  for (;;) for (const game of random.sample(games, games.length)) yield read(game);
}
