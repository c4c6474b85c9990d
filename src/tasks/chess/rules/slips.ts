/** Illegal moves of the kinds that a small model proposes, for it to practise turning down. */
import { at } from "../../../core/errors.ts";
import type { Random } from "../../../core/random.ts";
import { type Board, kindOf, kingOf, other, SQUARES, type Square, sideOf } from "./board.ts";
import {
  attackRays,
  between,
  castlingsOf,
  checkersOf,
  promotes,
  pushRay,
  reachOf,
  squaresOf,
  targetsOf,
} from "./geometry.ts";
import type { Move } from "./trial.ts";

const FIRST_SLIP = { inCheck: 0.6, otherwise: 0.25 };
const NEXT_SLIP = { inCheck: 0.5, otherwise: 0.25 };
const MAX_SLIPS = 6;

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
    return sideOf(pieces[to]) === turn && kind !== "k" ? 0.4 : 0.4 * tempting ** 2;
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

/** Often none; more in check, where most mistakes happen. No move comes twice. */
export function drawSlips(board: Board, random: Random): Move[] {
  const checkers = checkersOf(board, board.turn);
  const state = checkers.length > 0 ? "inCheck" : "otherwise";
  if (random.float() >= FIRST_SLIP[state]) return [];
  const king = kingOf(board, board.turn);
  const remedies = checkers.flatMap((checker) => [checker, ...between(king, checker)]);
  const pool = squaresOf(board, board.turn).flatMap((from) =>
    slipsOf(board, from, remedies, random.pick(SQUARES)),
  );
  const drawn: Slip[] = [];
  do {
    const slip = random.pickWeighted(pool, (one) => (drawn.includes(one) ? 0 : one.weight));
    if (!slip) break;
    drawn.push(slip);
  } while (drawn.length < MAX_SLIPS && random.float() < NEXT_SLIP[state]);
  const isBarred = ({ from, to }: Move): boolean =>
    board.pieces[to] !== "" && !reachOf(board, from).includes(to);
  return drawn.map((slip) => ({ ...slip, isMisread: isBarred(slip) && random.float() < 0.5 }));
}
