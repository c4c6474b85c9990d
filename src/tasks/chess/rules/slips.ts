/** Illegal moves of the kinds that a small model proposes, for it to practise turning down. */
import { at } from "../../../core/errors.ts";
import type { Random } from "../../../core/random.ts";
import { type Board, kindOf, other, SQUARES, type Square, sideOf } from "./board.ts";
import {
  attackRays,
  between,
  castlingsOf,
  promotes,
  pushRay,
  reachOf,
  squaresOf,
  targetsOf,
} from "./geometry.ts";
import { remediesOf } from "./search.ts";
import type { Move } from "./trial.ts";

/** The shares of slips that name a piece that is not there, or a target that suits another move. */
const PHANTOMS = 0.08;
const STRAYS = 0.14;
/** A model often has the right piece and the wrong target. */
const BEST_PIECE_WEIGHT = 4;

type Slip = Move & { readonly weight: number };

/** Where a piece could go on an empty board, castling aside. */
function shapeOf({ pieces, turn }: Board, from: Square): Square[] {
  const piece = at(pieces, from);
  return [...(kindOf(piece) === "p" ? pushRay(turn, from) : []), ...attackRays(piece, from).flat()];
}

function slipsOf(board: Board, from: Square, remedies: readonly Square[], stray: Square): Slip[] {
  const { pieces, turn } = board;
  const kind = kindOf(pieces[from]);
  const [legal, reach] = [targetsOf(board, from), reachOf(board, from)];
  const shape = shapeOf(board, from);
  const castlings = kind === "k" ? castlingsOf(board).map(({ to }) => to) : [];
  const noRight = kind === "k" && from === (turn === "w" ? 4 : 60) ? [from - 2, from + 2] : [];
  const weightOf = (to: Square): number => {
    const tempting = sideOf(pieces[to]) === other(turn) ? 4 : 1;
    const crowd = between(from, to).filter((square) => pieces[square]).length;
    if (castlings.includes(to)) return crowd > 0 || pieces[to] ? 1 : 30;
    if (noRight.includes(to)) return crowd > 0 || pieces[to] ? 0 : 8;
    if (!shape.includes(to)) return remedies.includes(to) ? 0.6 : 0.3;
    if (reach.includes(to)) {
      const ignoresCheck = kind !== "k" && remedies.length > 0 && !remedies.includes(to);
      return tempting * (ignoresCheck ? 0.3 : 25);
    }
    if (crowd > 1) return 0.02;
    if (kind === "p" && crowd === 0 && sideOf(pieces[to]) === other(turn)) return 12;
    if (remedies.includes(to)) return 15;
    if (sideOf(pieces[to]) !== turn) return 0.4 * tempting ** 2;
    return kind === "k" && remedies.length > 0 ? 4 : 0.4;
  };
  const isLegal = (to: Square): boolean => to === from || legal.includes(to);
  return [...new Set([...shape, ...noRight, ...remedies, stray])]
    .filter((to) => !isLegal(to) && kindOf(pieces[to]) !== "k")
    .map((to) => ({
      from,
      to,
      promotion: promotes(board, from, to) ? "q" : "",
      weight: weightOf(to),
    }));
}

/** A piece of the mover's, named on a square where another of its pieces stands, or none. */
function phantomOf(board: Board, random: Random): Move | undefined {
  const own = squaresOf(board, board.turn);
  const real = random.pick(own);
  const piece = at(board.pieces, real);
  const near = random.pick(attackRays(random.pick(["k", piece]), real).flat());
  const from = random.pick([near, random.pick(own), random.pick(own)]);
  return board.pieces[from] === piece ? undefined : { from, to: from, phantom: piece };
}

/** The best piece to its own square or beside its target, or another piece to that target. */
function strayOf(board: Board, best: Move, random: Random): Move | undefined {
  const any = random.pick(squaresOf(board, board.turn));
  const [from, to] = random.pick<[Square, Square]>([
    [best.from, best.from],
    [any, any],
    [any, best.to],
    [best.from, random.pick(attackRays("k", best.to).flat())],
  ]);
  const isSound = targetsOf(board, from).includes(to) || kindOf(board.pieces[to]) === "k";
  return isSound && from !== to ? undefined : { from, to, isMisread: from === to };
}

/** One illegal move. The draw can come to nothing. */
export function drawSlip(board: Board, best: Move, random: Random): Move | undefined {
  const kind = random.float();
  if (kind < PHANTOMS) return phantomOf(board, random);
  if (kind < PHANTOMS + STRAYS) return strayOf(board, best, random);
  const remedies = remediesOf(board);
  const pool = squaresOf(board, board.turn).flatMap((from) =>
    slipsOf(board, from, remedies, random.pick(SQUARES)),
  );
  const slip = random.pickWeighted(
    pool,
    ({ from, weight }) => weight * (from === best.from ? BEST_PIECE_WEIGHT : 1),
  );
  if (!slip) return undefined;
  const isBarred = board.pieces[slip.to] !== "" && !reachOf(board, slip.from).includes(slip.to);
  return { ...slip, isMisread: isBarred && random.float() < 0.5 };
}
