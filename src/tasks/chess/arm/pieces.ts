/** Which piece stands where, and the carries that make a move or set a position up. */
import { at } from "../../../core/errors.ts";
import {
  type Board,
  boardOf,
  fileOf,
  kindOf,
  nameOf,
  pieceOf,
  rankOf,
  SQUARES,
  START_FEN,
  sideOf,
  squareOf,
} from "../rules/board.ts";

/** The 64 squares, and then the tray's places row by row. */
export type Place = number;

export interface Piece {
  /** As in a FEN. */
  readonly letter: string;
  /** Such as "white pawn 3". It stays with the piece until a person lays the table out again. */
  readonly name: string;
}

/** By place. */
export type Layout = readonly (Piece | undefined)[];

export interface Carry {
  readonly from: Place;
  readonly to: Place;
}

export const KINDS = {
  k: "king",
  q: "queen",
  r: "rook",
  b: "bishop",
  n: "knight",
  p: "pawn",
} as const;

/** The kings never leave the board, so the tray needs no place for them. */
const KINGS = 2;
const SET = boardOf(START_FEN).pieces.filter(Boolean);

export const isSquare = (place: Place): boolean => place < SQUARES.length;
export const kindName = (letter: string): (typeof KINDS)[keyof typeof KINDS] =>
  KINDS[kindOf(letter) as keyof typeof KINDS];
export const spellPiece = (letter: string): string =>
  `${sideOf(letter) === "w" ? "white" : "black"} ${kindName(letter)}`;
export const spellPlace = (place: Place): string =>
  isSquare(place) ? nameOf(place) : `tray ${place - SQUARES.length + 1}`;

export const trayNeeded = (spares: string): number => SET.length + spares.length - KINGS;

/** With one more piece, under a name that no other has. */
export function withNew(layout: Layout, place: Place, letter: string): Layout {
  for (let number = 1; ; number++) {
    const name = `${spellPiece(letter)} ${number}`;
    if (!layout.some((piece) => piece?.name === name)) return layout.with(place, { letter, name });
  }
}

/** A position, with the spares and the rest of the set in the tray, as far as that leaves room. */
export function layoutOf({ pieces }: Board, spares: string, trayPlaces: number): Layout {
  const isPawn = (letter: string): number => Number(kindOf(letter) === "p");
  const rest = [...spares.split(""), ...SET].sort((a, b) => isPawn(a) - isPawn(b));
  const standing = pieces.filter(Boolean);
  for (const letter of standing)
    if (rest.includes(letter)) rest.splice(rest.lastIndexOf(letter), 1);
  const room = Math.max(0, trayPlaces + KINGS - standing.length);
  return [...pieces, ...rest.slice(0, room)].reduce<Layout>(
    (layout, letter, place) => (letter ? withNew(layout, place, letter) : layout),
    Array(SQUARES.length + trayPlaces).fill(undefined),
  );
}

export function afterCarry(layout: Layout, { from, to }: Carry): Layout {
  return layout.with(to, layout[from]).with(from, undefined);
}

const inTray = (layout: Layout, letter: string | undefined): Place =>
  layout.findIndex((piece, place) => !isSquare(place) && piece?.letter === letter);

/** Gathers carries, each from the layout that those before it leave. */
class Carries {
  readonly list: Carry[] = [];
  layout: Layout;

  constructor(layout: Layout) {
    this.layout = layout;
  }

  add(from: Place, to: Place): void {
    this.list.push({ from, to });
    this.layout = afterCarry(this.layout, { from, to });
  }

  toTray(from: Place): void {
    this.add(from, inTray(this.layout, undefined));
  }
}

export interface MovePlan {
  readonly carries: readonly Carry[];
  /** A promotion for which the tray has no piece: a person must then exchange the pawn. */
  readonly exchange?: { readonly place: Place; readonly letter: string };
}

/** `move` is legal on `board`. What it captures leaves first, and the king moves before its rook. */
export function planMove(layout: Layout, board: Board, move: string): MovePlan {
  const [from, to, promotion] = [squareOf(move), squareOf(move.slice(2)), move.slice(4)];
  const kind = kindOf(at(board.pieces, from));
  const carries = new Carries(layout);
  const taken = kind === "p" && to === board.enPassant ? 8 * rankOf(from) + fileOf(to) : to;
  if (layout[taken]) carries.toTray(taken);
  const letter = promotion && pieceOf(board.turn, promotion);
  const spare = letter ? inTray(layout, letter) : -1;
  if (spare >= 0) {
    carries.toTray(from);
    carries.add(spare, to);
    return { carries: carries.list };
  }
  carries.add(from, to);
  if (kind === "k" && Math.abs(to - from) === 2)
    carries.add(to > from ? from + 3 : from - 4, (from + to) / 2);
  return { carries: carries.list, ...(letter && { exchange: { place: to, letter } }) };
}

/**
 * The carries that set a position up, or undefined where the table lacks a piece or room for that.
 * A piece goes by the tray only if it is not wanted, or stands where another must come from.
 */
export function planSetUp(layout: Layout, { pieces: wanted }: Board): Carry[] | undefined {
  const carries = new Carries(layout);
  for (;;) {
    const now = carries.layout;
    const misplaced = SQUARES.filter(
      (square) => now[square] && now[square].letter !== wanted[square],
    );
    const gap = SQUARES.find((square) => wanted[square] && !now[square]);
    if (gap !== undefined) {
      const from =
        misplaced.find((square) => now[square]?.letter === wanted[gap]) ?? inTray(now, wanted[gap]);
      if (from < 0) return undefined;
      carries.add(from, gap);
    } else if (misplaced.length === 0) return carries.list;
    else if (inTray(now, undefined) < 0) return undefined;
    else carries.toTray(misplaced.find((square) => wanted[square]) ?? at(misplaced, 0));
  }
}
