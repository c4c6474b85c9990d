import type { Message } from "../../loop/contracts.ts";
import type { Random } from "../../random.ts";
import type { Example, Word } from "../example.ts";
import { NO_ACTION } from "../reply.ts";
import { RETRY_PHRASES, retryPrompt } from "../retry.ts";
import {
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
import { attackRays, checkersOf, isLegal, reachOf, squaresOf, targetsOf } from "./geometry.ts";
import { ILLEGAL_REASONS, illegal, reasonAgainst } from "./illegal.ts";
import { BOARD_WORDS, CHESS_PREAMBLE, describeBoard } from "./prompt.ts";
import { TRACE_WORDS, teachChess } from "./teacher.ts";

/** A position and the engine's move in it. */
export interface Lesson {
  readonly board: Board;
  readonly move: string;
}

const FALSE_START_SHARE = 0.08;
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

/** A piece that cannot move, by preference one that only its king's safety holds back. */
function falseStart(board: Board, random: Random): Square | undefined {
  const stuck = squaresOf(board, board.turn).filter((from) => targetsOf(board, from).length === 0);
  return random.pickWeighted(stuck, (from) => (reachOf(board, from).length > 0 ? 10 : 1));
}

/** The prompt after an illegal move by the right piece, or after a reply with no move. */
function afterMistake(
  prompt: readonly Message[],
  { board, move }: Lesson,
  random: Random,
): Message[] {
  const reasoning = teachChess(board, move).slice(0, -`${TRACE_WORDS.act} ${move}`.length);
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
        `${reasoning}${TRACE_WORDS.act} ${wrong}`,
        illegal(wrong, reasonAgainst(board, wrong)),
      );
}

export function chessExample(given: Lesson, retryShare: number, random: Random): Example {
  const lesson = reflected(given, random.float() < 0.5, random.float() < 0.5);
  const { board, move } = lesson;
  const asked = describeBoard(board);
  const prompt = random.float() < retryShare ? afterMistake(asked, lesson, random) : asked;
  const reply = teachChess(
    board,
    move,
    random.float() < FALSE_START_SHARE ? falseStart(board, random) : undefined,
  );
  return { messages: [...prompt, { role: "assistant", content: reply }], answers: [move] };
}

/** Checks cause most illegal moves, so they are shown twice as often as they occur. */
export function showingsOf({ board }: Lesson): number {
  return checkersOf(board, board.turn).length > 0 ? 2 : 1;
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
    ...Object.values(TRACE_WORDS),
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
  return [...phrases.map((text) => ({ text })), ...onSquares];
}
