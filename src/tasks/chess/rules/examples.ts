import type { Message } from "../../../core/contracts.ts";
import { at } from "../../../core/errors.ts";
import { RETRY_PHRASES, retryPrompt } from "../../../core/policies/retry.ts";
import type { Random } from "../../../core/random.ts";
import { NO_ACTION } from "../../../core/reading/reply.ts";
import type { Example, Word } from "../../../core/teaching/example.ts";
import {
  afterUci,
  type Board,
  fileOf,
  kindOf,
  nameOf,
  other,
  rankOf,
  SQUARES,
  type Square,
  sideOf,
  squareOf,
} from "./board.ts";
import { attackRays, checkersOf, isLegal, movesOf } from "./geometry.ts";
import { ILLEGAL_REASONS, illegal, reasonAgainst } from "./illegal.ts";
import { BOARD_WORDS, CHESS_PREAMBLE, describeBoard } from "./prompt.ts";
import { drawSlips } from "./slips.ts";
import { TRACE_WORDS, teachChess } from "./teacher.ts";
import { trapFor } from "./traps.ts";
import { moveOf, TRIAL_WORDS } from "./trial.ts";

/** A position and the engine's move in it. */
export interface Lesson {
  readonly board: Board;
  readonly move: string;
}

/** How often a lesson is made into a trap, where it can be. */
const TRAP_SHARE = 0.3;

const SWAPPED: Readonly<Record<string, string>> = Object.fromEntries(
  Array.from("pnbrqk").flatMap((kind) => [
    [kind, kind.toUpperCase()],
    [kind.toUpperCase(), kind],
  ]),
);

/** The same lesson with colours swapped, or files mirrored where nobody can castle, or both. */
export function reflected({ board, move }: Lesson, swap: boolean, mirror: boolean): Lesson {
  const mask = (swap ? 56 : 0) | (mirror && board.castling === "" ? 7 : 0);
  if (mask === 0) return { board, move };
  const recolour = (piece: string): string => (swap ? (SWAPPED[piece] ?? "") : piece);
  return {
    board: {
      pieces: SQUARES.map((square) => recolour(board.pieces[square ^ mask] ?? "")),
      turn: swap ? other(board.turn) : board.turn,
      castling: Array.from(board.castling, recolour).sort().join(""),
      enPassant: board.enPassant === undefined ? undefined : board.enPassant ^ mask,
    },
    move: nameOf(squareOf(move) ^ mask) + nameOf(squareOf(move.slice(2)) ^ mask) + move.slice(4),
  };
}

/** The prompt after an illegal move by the right piece, or after a reply with no move. */
function afterMistake(
  prompt: readonly Message[],
  { board, move }: Lesson,
  random: Random,
): Message[] {
  const reasoning = teachChess(board, move).reply.slice(0, -`\nAct: ${move}`.length);
  const from = random.float() < 0.8 ? squareOf(move) : random.pick(SQUARES);
  const to = random.pick([
    ...attackRays(board.pieces[from] ?? "", from).flat(),
    random.pick(SQUARES),
  ]);
  const wrong = nameOf(from) + nameOf(to);
  const legal = isLegal(board, wrong);
  if (legal && random.float() < 0.9) return afterMistake(prompt, { board, move }, random);
  return legal
    ? retryPrompt(prompt, reasoning, NO_ACTION)
    : retryPrompt(
        prompt,
        `${reasoning}\nAct: ${wrong}`,
        illegal(wrong, reasonAgainst(board, wrong)),
      );
}

export function chessExample(taught: Lesson, retryShare: number, random: Random): Example {
  const seen = reflected(taught, random.float() < 0.5, random.float() < 0.5);
  const best = moveOf(seen.move);
  const trap = random.float() < TRAP_SHARE ? trapFor(seen.board, best, random) : undefined;
  const lesson = trap ?? seen;
  const { board, move } = lesson;
  const asked = describeBoard(board);
  const prompt = random.float() < retryShare ? afterMistake(asked, lesson, random) : asked;
  const slips = drawSlips(board, best, random, trap ? [best] : []);
  const { reply, given, weights, instead } = teachChess(board, move, slips);
  return {
    messages: [...prompt, { role: "assistant", content: reply }],
    answers: [move],
    weights,
    // A trap's move is only legal, so it is not learned as a first choice.
    ...(given.length > 0 && {
      given,
      instead: instead.filter(([offset]) => !trap || offset > at(given, 1)[0]),
    }),
  };
}

/** Checks cause most illegal moves, and mates end games, so both are shown more than they occur. */
export function showingsOf({ board, move }: Lesson): number {
  const after = afterUci(board, move);
  if (checkersOf(after, after.turn).length > 0 && movesOf(after).length === 0) return 4;
  return checkersOf(board, board.turn).length > 0 ? 3 : 1;
}

function squareParts(square: Square): string[] {
  const [file, rank] = [fileOf(square), rankOf(square)];
  return [
    `square ${square}`,
    `file ${file}`,
    `rank ${rank}`,
    `diagonal ${file - rank}`,
    `antidiagonal ${file + rank}`,
  ];
}

/** One word per fixed phrase, per square, and per piece on each square. */
export function chessVocabulary(): Word[] {
  const phrases = [
    ...CHESS_PREAMBLE.map(({ content }) => content),
    ...Object.values(BOARD_WORDS),
    ...TRACE_WORDS,
    ...Object.values(TRIAL_WORDS),
    ...Object.values(ILLEGAL_REASONS),
    ...RETRY_PHRASES,
  ];
  const onSquares = SQUARES.flatMap((square): Word[] => [
    { text: nameOf(square), parts: [...squareParts(square), "destination"] },
    { text: ` ${nameOf(square)}`, parts: [...squareParts(square), "empty"] },
    ...Object.keys(SWAPPED).map((piece) => ({
      text: ` ${piece}${nameOf(square)}`,
      parts: [
        ...squareParts(square),
        `piece ${piece}`,
        `kind ${kindOf(piece)}`,
        `side ${sideOf(piece)}`,
      ],
    })),
  ]);
  const { w, b, castling, kingside, queenside, none } = BOARD_WORDS;
  const openings = [w, b].flatMap((turn) =>
    [[none], [kingside], [queenside], [kingside, queenside]].map((rights) => ({
      text: turn + castling + rights.join(""),
      parts: [turn, ...rights],
    })),
  );
  const spelled = [w, b, castling, kingside, queenside, none].map((text) => ({
    text,
    parts: [text],
  }));
  return [...phrases.map((text) => ({ text })), ...openings, ...spelled, ...onSquares];
}
