/**
 * The reasoning that training data teaches, around a move that an engine chose.
 *
 * Observe finds checks and pins. Orient lists captures for both sides and the other king's room,
 * and in check, every way out. Decide names a piece and walks its lines square by square up to
 * whatever stops it, so that each token is one look-up on the board; only then does it list the
 * legal targets. When the piece turns out to have none, Decide names another.
 */
import { at } from "../../errors.ts";
import {
  type Board,
  kindOf,
  kingOf,
  other,
  type Side,
  type Square,
  sideOf,
  squareOf,
} from "./board.ts";
import {
  attackersOf,
  attackRays,
  between,
  castlingsOf,
  checkersOf,
  pinsOf,
  pushRay,
  targetsOf,
} from "./geometry.ts";
import { piecesInOrder, spellSquare } from "./prompt.ts";

export const TRACE_WORDS = {
  king: "Observe: my king",
  check: ", checked by",
  noCheck: ", not in check",
  pinned: ", pinned",
  by: " by",
  noPins: ", no pins",
  orient: "\nOrient:",
  attacked: " they attack",
  captures: "; I attack",
  theirKing: "; their king has",
  around: "; around my king",
  rescue: "; to stop the check",
  nothing: " nothing",
  decide: "\nDecide: try",
  sees: ", which sees",
  line: " /",
  castling: " castling",
  targets: "; it can go to",
  stuck: "; it cannot move, so try",
  act: "\nAct:",
} as const;

const w = TRACE_WORDS;

function spellAll(board: Board, squares: readonly Square[]): string {
  let text = "";
  for (const square of squares) text += spellSquare(board, square);
  return text;
}

/** Each attacked piece of a side, with the least of its attackers. */
function attacksOn(board: Board, side: Side): string {
  let text = "";
  for (const square of piecesInOrder(board, side).slice(0, -1)) {
    const attacker = attackersOf(board, square, other(side))[0];
    if (attacker !== undefined)
      text += spellSquare(board, square) + w.by + spellSquare(board, attacker);
  }
  return text || w.nothing;
}

/** A square that the king might enter or cross, with a piece that guards it. */
function kingSquare(board: Board, king: Square, square: Square): string {
  const isOwn = sideOf(board.pieces[square]) === board.turn;
  const guard = isOwn ? undefined : attackersOf(board, square, other(board.turn), king)[0];
  return spellSquare(board, square) + (guard === undefined ? "" : w.by + spellSquare(board, guard));
}

function aroundKing(board: Board, king: Square): string {
  return attackRays("k", king)
    .map((ray) => kingSquare(board, king, at(ray, 0)))
    .join("");
}

/** The checking piece and the squares before it, each with the pieces that can go there. */
function rescues(board: Board, king: Square, checker: Square): string {
  const helpers = piecesInOrder(board, board.turn).slice(0, -1);
  const targets = helpers.map((from) => targetsOf(board, from));
  const { enPassant } = board;
  const passing =
    enPassant !== undefined && kindOf(board.pieces[checker]) === "p" ? [enPassant] : [];
  const rescue = (square: Square): string => {
    const able = helpers.filter((_, i) => at(targets, i).includes(square));
    return (
      spellSquare(board, square) + (able.length > 0 ? w.by + spellAll(board, able) : w.nothing)
    );
  };
  return [...between(king, checker), checker, ...passing].map(rescue).join(w.line);
}

function theirKingsRoom(board: Board): string {
  const king = kingOf(board, other(board.turn));
  const room = attackRays("k", king)
    .map((ray) => at(ray, 0))
    .filter(
      (square) =>
        sideOf(board.pieces[square]) !== other(board.turn) &&
        attackersOf(board, square, board.turn, king).length === 0,
    );
  return spellAll(board, room) || w.nothing;
}

function walk(board: Board, from: Square): string {
  const piece = at(board.pieces, from);
  const kind = kindOf(piece);
  if (kind === "k") {
    const paths = castlingsOf(board).map(({ rook }) =>
      between(from, rook).map((square) => kingSquare(board, from, square)),
    );
    return aroundKing(board, from) + paths.map((path) => w.castling + path.join("")).join("");
  }
  const rays = [...(kind === "p" ? [pushRay(board.turn, from)] : []), ...attackRays(piece, from)];
  const walked = rays.map((ray) => {
    const stop = ray.findIndex((square) => board.pieces[square]);
    return spellAll(board, stop < 0 ? ray : ray.slice(0, stop + 1));
  });
  return walked.join(kind === "n" ? "" : w.line);
}

function examine(board: Board, from: Square): string {
  return spellSquare(board, from) + w.sees + walk(board, from);
}

/** The four stages for a legal move. `falseStart` is a piece with no move, to be tried first. */
export function teachChess(board: Board, move: string, falseStart?: Square): string {
  const { turn } = board;
  const king = kingOf(board, turn);
  const checkers = checkersOf(board, turn);
  const pins = pinsOf(board).map(
    ([pinned, by]) => w.pinned + spellSquare(board, pinned) + w.by + spellSquare(board, by),
  );
  const from = squareOf(move);
  const [checker, second] = checkers;
  return [
    w.king + spellSquare(board, king),
    checker === undefined ? w.noCheck : w.check + spellAll(board, checkers),
    pins.join("") || w.noPins,
    w.orient + w.attacked + attacksOn(board, turn) + w.captures + attacksOn(board, other(turn)),
    checker === undefined
      ? w.theirKing + theirKingsRoom(board)
      : w.around + aroundKing(board, king),
    checker === undefined || second !== undefined ? "" : w.rescue + rescues(board, king, checker),
    w.decide + (falseStart === undefined ? "" : examine(board, falseStart) + w.stuck),
    examine(board, from) + w.targets + spellAll(board, targetsOf(board, from)),
    `${w.act} ${move}`,
  ].join("");
}
