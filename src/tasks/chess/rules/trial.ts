/**
 * How training data tests a move: walk the piece's lines, then walk from each piece that points at the
 * king, on the board as the move leaves it. Each square is one look-up, which a small model gets
 * right far more often than it sees a check or a pin at a glance.
 */
import { at } from "../../../core/errors.ts";
import {
  afterMove,
  type Board,
  fileOf,
  kindOf,
  kingOf,
  nameOf,
  other,
  type Side,
  type Square,
  sideOf,
  squareOf,
} from "./board.ts";
import { attackRays, between, castlingsOf, checkersOf, pushRay } from "./geometry.ts";
import { piecesInOrder, spellSquare } from "./prompt.ts";

export interface Move {
  readonly from: Square;
  readonly to: Square;
  readonly promotion?: string;
  /** The target is written as if it were empty, though a piece stands there. */
  readonly isMisread?: boolean;
  /** The piece that is named, where another or none stands on `from`. */
  readonly phantom?: string;
}

export function moveOf(uci: string): Move {
  return { from: squareOf(uci), to: squareOf(uci.slice(2)), promotion: uci.slice(4) };
}

export const TRIAL_WORDS = {
  absent: ", which I do not have. Try",
  sees: ", which sees",
  castling: " castling",
  to: "; go to",
  unseen: ", but it does not see that. Try",
  closed: ", but it cannot go there. Try",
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

/** The lines that point at a side's king, up to the first open one. */
export function aimsAt(board: Board, side: Side): { text: string; isOpen: boolean } {
  const king = kingOf(board, side);
  const lines: string[] = [];
  for (const from of piecesInOrder(board, other(side))) {
    const ray = attackRays(at(board.pieces, from), from).find((line) => line.includes(king));
    if (!ray) continue;
    const seen = walk(board, ray);
    lines.push(spellAll(board, [from, ...seen]));
    if (seen.at(-1) === king) return { text: w.aimed + lines.join(w.next), isOpen: true };
  }
  return { text: lines.length > 0 ? w.aimed + lines.join(w.next) : "", isOpen: false };
}

function kingSafety(after: Board): string {
  const { text, isOpen } = aimsAt(after, other(after.turn));
  return text === "" ? w.unaimed : text + (isOpen ? w.exposed : w.safe);
}

function castlingSafety(board: Board, { from, to }: Move): string {
  const middle = (from + to) / 2;
  const halfway = afterMove(board, from, middle);
  const { text, isOpen } = aimsAt(halfway, board.turn);
  const crossing = w.halfway + spellSquare(halfway, middle) + text;
  if (isOpen) return crossing + w.exposed;
  const after = afterMove(board, from, to);
  return crossing + w.next + spellSquare(after, to) + kingSafety(after);
}

/** A piece's lines, each up to whatever stops it, and for a king its ways to castle. */
export function sightOf(board: Board, from: Square): { text: string; seen: Square[] } {
  const piece = at(board.pieces, from);
  const kind = kindOf(piece);
  const rays = [...(kind === "p" ? [pushRay(board.turn, from)] : []), ...attackRays(piece, from)];
  const lines = rays.map((ray) => walk(board, ray));
  const mayCastle = kind === "k" && checkersOf(board, board.turn).length === 0;
  const ways = mayCastle
    ? castlingsOf(board).map(({ rook }) => walk(board, between(from, rook)))
    : [];
  return {
    text:
      lines.map((line) => spellAll(board, line)).join("brq".includes(kind) ? w.next : "") +
      ways.map((way) => w.castling + spellAll(board, way)).join(""),
    seen: [...lines, ...ways.map((way) => way.slice(0, 2))].flat(),
  };
}

export function verdictOn(board: Board, move: Move): string {
  const { from, to } = move;
  const kind = kindOf(board.pieces[from]);
  const castling = kind === "k" && castlingsOf(board).find((right) => right.to === to);
  if (castling && Math.abs(to - from) === 2) {
    const isBlocked = between(from, castling.rook).some((square) => board.pieces[square]);
    return isBlocked ? w.closed : castlingSafety(board, move);
  }
  const met = sideOf(board.pieces[to]);
  const suitsPawn = fileOf(from) === fileOf(to) ? !met : met || to === board.enPassant;
  const isOpen = met !== board.turn && (kind !== "p" || suitsPawn);
  return isOpen ? kingSafety(afterMove(board, from, to, move.promotion)) : w.closed;
}

/** Two choices, each followed by what can be worked out from it. */
export interface Trial {
  readonly piece: string;
  readonly sight: string;
  readonly target: string;
  /** Ends with `Try` when the move is illegal, else with `Act:`. */
  readonly verdict: string;
}

export function trialOf(board: Board, move: Move): Trial {
  if (move.phantom)
    return {
      piece: ` ${move.phantom}${nameOf(move.from)}`,
      sight: "",
      target: "",
      verdict: w.absent,
    };
  const { text, seen } = sightOf(board, move.from);
  return {
    piece: spellSquare(board, move.from),
    sight: w.sees + text + w.to,
    target: move.isMisread ? ` ${nameOf(move.to)}` : spellSquare(board, move.to),
    verdict: seen.includes(move.to) && !move.isMisread ? verdictOn(board, move) : w.unseen,
  };
}
