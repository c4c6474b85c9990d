/** How pieces move and attack on a `Board`. The tests hold it to chess.js and to known move counts. */
import { at } from "../../../core/errors.ts";
import {
  afterMove,
  type Board,
  fileOf,
  kindOf,
  kingOf,
  nameOf,
  other,
  pieceOf,
  rankOf,
  type Side,
  SQUARES,
  type Square,
  sideOf,
  squareOf,
} from "./board.ts";

type Step = readonly [files: number, ranks: number];
/** Squares in order, going away from a piece. */
export type Ray = readonly Square[];

const STRAIGHT: Step[] = [
  [0, -1],
  [-1, 0],
  [1, 0],
  [0, 1],
];
const DIAGONAL: Step[] = [
  [-1, -1],
  [1, -1],
  [-1, 1],
  [1, 1],
];
const KNIGHT: Step[] = [
  [-1, -2],
  [1, -2],
  [-2, -1],
  [2, -1],
  [-2, 1],
  [2, 1],
  [-1, 2],
  [1, 2],
];

function raysFor(steps: readonly Step[], reach: number): Ray[][] {
  const ray = (from: Square, [files, ranks]: Step): Square[] =>
    Array.from(
      { length: reach },
      (_, i) => [fileOf(from) + files * (i + 1), rankOf(from) + ranks * (i + 1)] as const,
    )
      .filter((place) => place.every((axis) => axis >= 0 && axis < 8))
      .map(([file, rank]) => 8 * rank + file);
  return SQUARES.map((from) =>
    steps.map((step) => ray(from, step)).filter(({ length }) => length > 0),
  );
}

const ATTACK_RAYS: Readonly<Record<string, Ray[][]>> = {
  P: raysFor(DIAGONAL.slice(2), 1),
  p: raysFor(DIAGONAL.slice(0, 2), 1),
  n: raysFor(KNIGHT, 1),
  b: raysFor(DIAGONAL, 7),
  r: raysFor(STRAIGHT, 7),
  q: raysFor([...STRAIGHT, ...DIAGONAL], 7),
  k: raysFor([...STRAIGHT, ...DIAGONAL], 1),
};

/** The lines along which a piece would attack from a square on an empty board. */
export function attackRays(piece: string, from: Square): readonly Ray[] {
  return (ATTACK_RAYS[piece] ?? ATTACK_RAYS[kindOf(piece)])?.[from] ?? [];
}

/** A pawn's one or two squares ahead. */
export function pushRay(side: Side, from: Square): Ray {
  const ahead = side === "w" ? 8 : -8;
  const atHome = rankOf(from) === (side === "w" ? 1 : 6);
  return atHome ? [from + ahead, from + 2 * ahead] : [from + ahead];
}

/** To find attackers, look out from the square as each kind would; a pawn looks the other way. */
const LOOKOUTS = {
  w: [
    ["p", "P"],
    ["n", "N"],
    ["b", "BQ"],
    ["r", "RQ"],
    ["k", "K"],
  ],
  b: [
    ["P", "p"],
    ["n", "n"],
    ["b", "bq"],
    ["r", "rq"],
    ["k", "k"],
  ],
} as const;

/** Pawns first and the king last. Rays pass through `ignoring` as if it were empty. */
export function attackersOf(
  { pieces }: Board,
  square: Square,
  side: Side,
  ignoring = -1,
): Square[] {
  const attackers: Square[] = [];
  for (const lookout of LOOKOUTS[side]) {
    for (const ray of attackRays(lookout[0], square)) {
      for (const seen of ray) {
        const piece = pieces[seen];
        if (!piece || seen === ignoring) continue;
        if (lookout[1].includes(piece)) attackers.push(seen);
        break;
      }
    }
  }
  return attackers;
}

export function checkersOf(board: Board, side: Side): Square[] {
  return attackersOf(board, kingOf(board, side), other(side));
}

/** The squares strictly between two that share a line; none otherwise. */
export function between(from: Square, to: Square): Square[] {
  const ray = attackRays("q", from).find((squares) => squares.includes(to));
  return ray ? ray.slice(0, ray.indexOf(to)) : [];
}

export interface Castling {
  readonly to: Square;
  readonly rook: Square;
}

/** The castlings that the side to move still has the right to. */
export function castlingsOf({ castling, turn }: Board): Castling[] {
  const home = turn === "w" ? 0 : 56;
  return [
    ...(castling.includes(pieceOf(turn, "q")) ? [{ to: home + 2, rook: home }] : []),
    ...(castling.includes(pieceOf(turn, "k")) ? [{ to: home + 6, rook: home + 7 }] : []),
  ];
}

/** Where the piece could go if leaving its king in check were allowed. */
export function reachOf(board: Board, from: Square): Square[] {
  const { pieces, turn } = board;
  const piece = at(pieces, from);
  const isPawn = kindOf(piece) === "p";
  const reach: Square[] = [];
  for (const to of isPawn ? pushRay(turn, from) : []) {
    if (pieces[to]) break;
    reach.push(to);
  }
  for (const ray of attackRays(piece, from)) {
    for (const to of ray) {
      const side = sideOf(pieces[to]);
      if (side !== turn && (!isPawn || side || to === board.enPassant)) reach.push(to);
      if (side) break;
    }
  }
  for (const { to, rook } of kindOf(piece) === "k" ? castlingsOf(board) : []) {
    const isClear = between(from, rook).every((square) => !pieces[square]);
    const isSafe = (square: Square): boolean =>
      attackersOf(board, square, other(turn)).length === 0;
    if (isClear && isSafe(from) && isSafe((from + to) / 2)) reach.push(to);
  }
  return reach;
}

export function targetsOf(board: Board, from: Square): Square[] {
  return reachOf(board, from).filter(
    (to) => checkersOf(afterMove(board, from, to), board.turn).length === 0,
  );
}

export function squaresOf({ pieces }: Board, side: Side): Square[] {
  return SQUARES.filter((square) => sideOf(pieces[square]) === side);
}

export function promotes({ pieces }: Board, from: Square, to: Square): boolean {
  return kindOf(pieces[from]) === "p" && (rankOf(to) === 0 || rankOf(to) === 7);
}

/** The moves of one piece, or of all, in UCI. */
export function movesOf(board: Board, origins = squaresOf(board, board.turn)): string[] {
  return origins.flatMap((from) =>
    targetsOf(board, from).flatMap((to) => {
      const move = nameOf(from) + nameOf(to);
      return promotes(board, from, to) ? ["q", "r", "b", "n"].map((kind) => move + kind) : [move];
    }),
  );
}

export function isLegal(board: Board, move: string): boolean {
  const from = squareOf(move);
  return sideOf(board.pieces[from]) === board.turn && movesOf(board, [from]).includes(move);
}
