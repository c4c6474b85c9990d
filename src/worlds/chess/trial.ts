/**
 * How training data tests a move: walk its path, then walk from each piece that points at the
 * king, on the board as the move leaves it. Each square is one look-up, which a small model gets
 * right far more often than it sees a check or a pin at a glance.
 */
import { at } from "../../errors.ts";
import {
  afterMove,
  type Board,
  fileOf,
  kindOf,
  kingOf,
  nameOf,
  other,
  type Square,
  sideOf,
} from "./board.ts";
import { attackRays, between, castlingsOf, checkersOf, pushRay } from "./geometry.ts";
import { piecesInOrder, spellSquare } from "./prompt.ts";

export interface Move {
  readonly from: Square;
  readonly to: Square;
  readonly promotion?: string;
}

export const TRIAL_WORDS = {
  path: ", by way of",
  shape: ", but it does not move so. Try",
  closed: "; the way is closed. Try",
  aimed: "; aimed at my king:",
  next: " /",
  halfway: "; halfway",
  exposed: ", so it is attacked. Try",
  safe: ", so it is safe\nAct:",
  unaimed: "; nothing aims at my king\nAct:",
} as const;

const w = TRIAL_WORDS;

/** The squares in order, as far as the first that holds a piece. */
function walk(board: Board, squares: readonly Square[]): Square[] {
  const stop = squares.findIndex((square) => board.pieces[square]);
  return stop < 0 ? [...squares] : squares.slice(0, stop + 1);
}

export function spellAll(board: Board, squares: readonly Square[]): string {
  return squares.map((square) => spellSquare(board, square)).join("");
}

/** Where a piece could go on an empty board, castling aside. */
export function shapeOf({ pieces, turn }: Board, from: Square): Square[] {
  const piece = at(pieces, from);
  return [...(kindOf(piece) === "p" ? pushRay(turn, from) : []), ...attackRays(piece, from).flat()];
}

/** The lines that point at the king of the side that has just moved, up to the first open one. */
function aims(after: Board): { text: string; isOpen: boolean } {
  const king = kingOf(after, other(after.turn));
  const lines: string[] = [];
  for (const from of piecesInOrder(after, after.turn)) {
    const ray = attackRays(at(after.pieces, from), from).find((line) => line.includes(king));
    if (!ray) continue;
    const seen = walk(after, ray);
    lines.push(spellAll(after, [from, ...seen]));
    if (seen.at(-1) === king) return { text: w.aimed + lines.join(w.next), isOpen: true };
  }
  return { text: lines.length > 0 ? w.aimed + lines.join(w.next) : "", isOpen: false };
}

function kingSafety(after: Board): string {
  const { text, isOpen } = aims(after);
  return text === "" ? w.unaimed : text + (isOpen ? w.exposed : w.safe);
}

function castlingTrial(board: Board, { from, to }: Move, rook: Square): string {
  if (checkersOf(board, board.turn).length > 0) return w.exposed;
  const seen = walk(board, between(from, rook));
  const path = w.path + spellAll(board, seen);
  if (seen.some((square) => board.pieces[square])) return path + w.closed;
  const middle = (from + to) / 2;
  const halfway = afterMove(board, from, middle);
  const { text, isOpen } = aims(halfway);
  const crossing = path + w.halfway + spellSquare(halfway, middle) + text;
  if (isOpen) return crossing + w.exposed;
  const after = afterMove(board, from, to);
  return crossing + w.next + spellSquare(after, to) + kingSafety(after);
}

export function spellMove(board: Board, { from, to, promotion = "" }: Move): string {
  return spellSquare(board, from) + nameOf(to) + promotion;
}

/** What follows a move's name. It ends with `Try` when the move is illegal, else with `Act:`. */
export function trialOf(board: Board, move: Move): string {
  const { from, to } = move;
  const kind = kindOf(board.pieces[from]);
  const castling = kind === "k" && castlingsOf(board).find((right) => right.to === to);
  if (castling) return castlingTrial(board, move, castling.rook);
  if (!shapeOf(board, from).includes(to)) return w.shape;
  const seen = walk(board, [...between(from, to), to]);
  const path = w.path + spellAll(board, seen);
  const met = sideOf(board.pieces[to]);
  const suitsPawn = fileOf(from) === fileOf(to) ? !met : met || to === board.enPassant;
  const isOpen = seen.at(-1) === to && met !== board.turn && (kind !== "p" || suitsPawn);
  return path + (isOpen ? kingSafety(afterMove(board, from, to, move.promotion)) : w.closed);
}
