/**
 * The reasoning that training data teaches, around a move that an engine chose.
 *
 * Observe finds checks, by walking from each piece that points at the king. Orient lists captures for
 * both sides and the other king's room, or in check, the ways out. Decide names a piece and a target
 * and tests that move. If it is illegal, Decide searches for one that is not.
 */
import { at } from "../../../core/errors.ts";
import type { Emphasis } from "../../../core/teaching/example.ts";
import { type Board, kingOf, other, type Side, type Square, sideOf } from "./board.ts";
import { attackersOf, attackRays, between, checkersOf, targetsOf } from "./geometry.ts";
import { piecesInOrder, spellSquare } from "./prompt.ts";
import { search } from "./search.ts";
import { aimsAt, type Move, moveOf, spellAll, trialOf } from "./trial.ts";

const w = {
  king: "Observe: my king",
  check: ", checked by",
  noCheck: ", not in check\nOrient: threats:",
  by: " by",
  captures: "; targets:",
  theirKing: "; their king's room:",
  around: "\nOrient: around my king:",
  rescue: "; to stop the check:",
  decide: "\nDecide: try",
} as const;

const NONE = " none";

/** An empty list takes no token: its `none` is one word with the phrase after it. */
export const TRACE_WORDS = [
  ...Object.values(w),
  ...[w.captures, w.theirKing, w.rescue, w.decide].map((phrase) => NONE + phrase),
];

/** A square, and the first of some pieces that bear on it. */
function reachedBy(board: Board, square: Square, [first]: readonly Square[]): string {
  return spellSquare(board, square) + (first === undefined ? "" : w.by + spellSquare(board, first));
}

/** Each attacked piece of a side, with the least of its attackers. */
function attacksOn(board: Board, side: Side): string {
  let text = "";
  for (const square of piecesInOrder(board, side).slice(0, -1)) {
    const attackers = attackersOf(board, square, other(side));
    if (attackers.length > 0) text += reachedBy(board, square, attackers);
  }
  return text;
}

/** The squares beside a king that hold no piece of its own, each with the pieces that guard it. */
function exitsOf(board: Board, side: Side): [Square, Square[]][] {
  const king = kingOf(board, side);
  return attackRays("k", king)
    .map((ray) => at(ray, 0))
    .filter((square) => sideOf(board.pieces[square]) !== side)
    .map((square) => [square, attackersOf(board, square, other(side), king)]);
}

function survey(board: Board): string {
  const them = other(board.turn);
  const room = exitsOf(board, them).flatMap(([square, guards]) =>
    guards[0] === undefined ? square : [],
  );
  return [
    w.noCheck + (attacksOn(board, board.turn) || NONE),
    w.captures + (attacksOn(board, them) || NONE),
    w.theirKing + (spellAll(board, room) || NONE),
  ].join("");
}

function waysOut(board: Board, king: Square, checkers: readonly Square[]): string {
  const exits = exitsOf(board, board.turn).map((exit) => reachedBy(board, ...exit));
  const text = w.check + spellAll(board, checkers) + w.around + (exits.join("") || NONE);
  if (checkers.length > 1) return text;
  const helpers = piecesInOrder(board, board.turn).slice(0, -1);
  const targets = helpers.map((from) => targetsOf(board, from));
  const rescue = (square: Square): string =>
    reachedBy(
      board,
      square,
      helpers.filter((_, i) => at(targets, i).includes(square)),
    );
  const checker = at(checkers, 0);
  return text + w.rescue + [checker, ...between(checker, king)].map(rescue).join("");
}

/**
 * Most of a reply's loss lies in its survey and its choices, which a small model never gets wholly
 * right. Their gradient would drown that of the parts on which a move's legality rests.
 */
const WEIGHTS = { observation: 4, survey: 0.5, sight: 2, verdict: 4, search: 3, move: 4 } as const;

export interface Teaching extends Required<Emphasis> {
  readonly reply: string;
  /** The move that the reply ends in, in UCI. */
  readonly move: string;
}

/**
 * The four stages for a legal move in UCI. With a `slip`, the reply tries that, turns it down and
 * searches. The slip's piece and target are read, and those of `best` are learned in their place.
 */
export function teachChess(board: Board, best: string, slip?: Move): Teaching {
  let reply = "";
  const given: [number, number][] = [];
  const weights: [number, number, number][] = [];
  const instead: [number, string][] = [];
  const write = (text: string, weight = 1): void => {
    if (text && weight !== 1) weights.push([reply.length, reply.length + text.length, weight]);
    reply += text;
  };
  const choose = (text: string, better: string | undefined): void => {
    if (text && text !== better) {
      given.push([reply.length, reply.length + text.length]);
      if (better) instead.push([reply.length, better]);
    }
    reply += text;
  };

  const king = kingOf(board, board.turn);
  const checkers = checkersOf(board, board.turn);
  write(w.king + spellSquare(board, king) + aimsAt(board, board.turn).text, WEIGHTS.observation);
  if (checkers.length > 0) write(waysOut(board, king, checkers) + w.decide);
  else write(survey(board) + w.decide, WEIGHTS.survey);

  const good = trialOf(board, moveOf(best));
  const tried = slip ? trialOf(board, slip) : good;
  choose(tried.piece, good.piece);
  write(tried.sight, WEIGHTS.sight);
  choose(tried.target, tried.piece === good.piece ? good.target : undefined);
  write(tried.verdict, WEIGHTS.verdict);
  const { text, move } = slip ? search(board) : { text: "", move: best };
  write(text, WEIGHTS.search);
  write(` ${move}`, WEIGHTS.move);
  return { reply, move, given, weights, instead };
}
