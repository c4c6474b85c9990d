/** Standard algebraic notation, read against a board. */
import { type Board, kindOf, kingOf, nameOf, pieceOf } from "./board.ts";
import { squaresOf } from "./geometry.ts";

const SAN = /^([KQRBNP])?([a-h])?([1-8])?[x:-]?([a-h][1-8])(?:=?([QRBNKPqrbn]))?$/;

/**
 * Every move, legal or not, that SAN could mean: one for each piece that fits it. They are in
 * UCI. Undefined when the text is not SAN.
 */
export function candidatesFor(board: Board, written: string): string[] | undefined {
  const san = written.replace(/(?:e\.?p\.?)?[+#!?]*$/, "");
  if (/^[O0o](-[O0o]){1,2}$/.test(san)) {
    const home = board.turn === "w" ? 4 : 60;
    return kingOf(board, board.turn) === home
      ? [nameOf(home) + nameOf(home + (san.length > 3 ? -2 : 2))]
      : [];
  }
  const [, letter = "P", file, rank = "", to, promotion = ""] = SAN.exec(san) ?? [];
  if (to === undefined) return undefined;
  const piece = pieceOf(board.turn, kindOf(letter));
  const fromFile = file ?? (letter === "P" ? to.charAt(0) : "");
  return squaresOf(board, board.turn)
    .filter((square) => board.pieces[square] === piece)
    .map(nameOf)
    .filter((from) => from.startsWith(fromFile) && from.endsWith(rank))
    .map((from) => from + to + promotion.toLowerCase());
}
