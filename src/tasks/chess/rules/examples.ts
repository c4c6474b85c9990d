import type { Message } from "../../../core/contracts.ts";
import { RETRY_PHRASES, retryPrompt } from "../../../core/policies/retry.ts";
import type { Random } from "../../../core/random.ts";
import { NO_ACTION } from "../../../core/reading/reply.ts";
import type { Example, Word } from "../../../core/teaching/example.ts";
import {
  afterUci,
  type Board,
  fileOf,
  kindOf,
  kingOf,
  nameOf,
  other,
  rankOf,
  SQUARES,
  type Square,
  sideOf,
  squareOf,
} from "./board.ts";
import { attackRays, checkersOf, isLegal, movesOf, targetsOf } from "./geometry.ts";
import { ILLEGAL_REASONS, illegal, reasonAgainst } from "./illegal.ts";
import { BOARD_WORDS, CHESS_PREAMBLE, describeBoard } from "./prompt.ts";
import { SEARCH_WORDS } from "./search.ts";
import { drawSlip } from "./slips.ts";
import { TRACE_WORDS, teachChess } from "./teacher.ts";
import { moveOf, TRIAL_WORDS } from "./trial.ts";

/** A position and the engine's move in it. */
export interface Lesson {
  readonly board: Board;
  readonly move: string;
}

interface Shares {
  /** Of examples that follow a refused answer. */
  readonly retryShare: number;
  /** Of replies that first try an illegal move. */
  readonly slipShare: number;
}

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

export function chessExample(taught: Lesson, shares: Shares, random: Random): Example {
  const lesson = reflected(taught, random.float() < 0.5, random.float() < 0.5);
  const { board, move: best } = lesson;
  const asked = describeBoard(board);
  const prompt = random.float() < shares.retryShare ? afterMistake(asked, lesson, random) : asked;
  // Most mistakes happen in check, so there it has two chances to slip.
  const chances = checkersOf(board, board.turn).length > 0 ? 2 : 1;
  const slips = random.float() < 1 - (1 - shares.slipShare) ** chances;
  const slip = slips ? drawSlip(board, moveOf(best), random) : undefined;
  const { reply, move, given, weights, instead } = teachChess(board, best, slip);
  return {
    messages: [...prompt, { role: "assistant", content: reply }],
    answers: [...new Set([move, best])],
    weights,
    ...(slip && { given, instead }),
  };
}

/**
 * Checks cause most illegal moves, above all those from which the king cannot step away, and mates
 * end games, so these are shown more than they occur.
 */
export function showingsOf({ board, move }: Lesson): number {
  const after = afterUci(board, move);
  if (checkersOf(after, after.turn).length > 0 && movesOf(after).length === 0) return 4;
  if (checkersOf(board, board.turn).length === 0) return 1;
  return targetsOf(board, kingOf(board, board.turn)).length > 0 ? 4 : 12;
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
    ...Object.values(SEARCH_WORDS),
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
