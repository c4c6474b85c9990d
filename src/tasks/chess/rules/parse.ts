/**
 * Finds moves in what models write. The result is text: UCI where the move can be told, else the
 * SAN as written, for the judge to explain. It is never handed to chess.js.
 */

import type { Answer } from "../../../core/contracts.ts";
import { matchesIn } from "../../../core/patterns.ts";
import type { Mention } from "../../../core/reading/mentions.ts";
import { readAnswer } from "../../../core/reading/reply.ts";
import { kindOf, sideOf, squareOf } from "./board.ts";
import { type Game, play } from "./game.ts";
import { candidatesFor } from "./notation.ts";

export const NULL_MOVE = "0000";
export const RESIGNATION = "resign";

/** White's and then Black's, in Unicode's order. Models use either colour for either side. */
const FIGURINES = "♔♕♖♗♘♙♚♛♜♝♞♟";
const NAME = "king|queen|rook|bishop|knight|pawn";
const letterOf = (piece: string): string =>
  /^knight/i.test(piece) ? "N" : piece.charAt(0).toUpperCase();

const TAKES = `(?:takes?|captures?)(?: (?:the |a )?(?:opponent(?:'s)? )?(?:${NAME}))?(?: on| at)?`;
const GOES = `(?: ?[-→x:_] ?|,? (?:(?:moves? |goes )?to:?|${TAKES}) )`;
const WING = "(?:king|queen)[ -]?side|short|long";
const CASTLING = `[o0](?: ?- ?[o0]){1,2}|castl(?:es?|ing) (?:on the )?(?:${WING})|(?:${WING}) castl(?:es?|ing)`;
const NO_MOVE =
  "(?<resigns>resigns?)|(?<result>1-0|0-1|1/2-1/2|½-½)|(?<passes>^(?:--|0000|null|pass))";
/** The b of `b1c3` is no bishop. */
const MOVER =
  `(?:(?:king|queen)(?:side|'s) )?(?<name>${NAME})(?:${GOES}| (?:on |at )?)` +
  `|(?![a-h]\\d\\d?${GOES}?[a-z]\\d)(?<letter>[kqrbnp])(?:${GOES}| )??`;
/** Both squares, which may be off the board, or the rest of a move in SAN. */
const SQUARES = `(?<from>[a-h]\\d\\d?)${GOES}?(?<to>[a-z]\\d\\d?)|(?<rest>[a-h]?[1-8]?(?: ?x ?)?[a-h][1-8])`;
const PROMOTION =
  "(?: ?= ?|/|,? (?:and )?promot\\w+ (?:it )?to (?:an? )?|(?<=[18]) ?(?=\\(?[qrbn]\\)?\\.?$))?" +
  `\\(?(?<promotion>${NAME}|[qrbnkp])(?:(?<=\\(\\w+)\\))?`;
const ANNOTATION = "(?: ?e\\.p\\.)?[+#]{0,2}(?:!\\?)?";
const IN_WORD = "[\\p{L}\\p{N}]";
const MOVE = new RegExp(
  `(?<!${IN_WORD})(?:(?:(?<castling>${CASTLING})|${NO_MOVE}` +
    `|(?:${MOVER})?(?:from:? )?(?:${SQUARES})(?:${PROMOTION})?)${ANNOTATION}(?!${IN_WORD})` +
    // Any other word with a square in it, such as one with a piece's letter in another language.
    `|(?<garbled>${IN_WORD}{0,8}[a-h][1-8]${IN_WORD}{0,8}))`,
  "giu",
);
/** Before a lone square, these make it a place and no move. */
const PLACES = /\b(?:to|on|at|from|takes?|captures?):? $/i;
/** `Cc3` and `Dxe5` are a knight's move and a queen's in other languages, and no pawn's in SAN. */
const FOREIGN_PIECE = /^(?:[ACDF]x?[a-h]|([a-hA-H])\1)/;

function legalFor({ board, legal }: Game, san: string): string[] {
  return candidatesFor(board, san)?.filter((move) => legal.includes(move)) ?? [];
}

function resolve(game: Game, san: string): string {
  const [only, second] = legalFor(game, san);
  return only !== undefined && second === undefined ? only : san;
}

type Reading = Pick<Mention<string>, "action" | "isWeak">;

/** `named` holds the letters of the pieces that the line speaks of. */
function readSan(
  match: RegExpExecArray,
  game: Game,
  named: readonly string[],
): Reading | undefined {
  const { name, letter, promotion } = match.groups ?? {};
  const rest = match.groups?.rest?.toLowerCase().replaceAll(" ", "") ?? "";
  const tail = rest + (promotion ? `=${letterOf(promotion)}` : "");
  const kind = letterOf(name ?? letter ?? "P");
  const there = game.board.pieces[squareOf(rest.slice(-2))];
  const takes = /x|take|capture/i.test(match[0]);
  if (kind === "P" && takes && !/^[a-h]x/.test(rest)) {
    const captures = "abcdefgh"
      .split("")
      .flatMap((file) => (file === rest.at(-2) ? [] : legalFor(game, file + tail)));
    return { action: captures.length === 1 ? captures[0] : undefined };
  }
  // A small b starts a pawn's capture or a bishop's move. With an x it is the pawn's, as in SAN.
  const [byPawn] =
    letter === "b" ? legalFor(game, `b${tail}`).filter(() => rest.at(-2) !== "b") : [];
  if (byPawn)
    return { action: takes || legalFor(game, `B${tail}`).length === 0 ? byPawn : undefined };
  const action = resolve(game, (kind === "P" ? "" : kind) + tail);
  // "Nf3" and "the knight on f3" may only say where a piece stands.
  if (name || letter)
    return {
      action,
      isWeak: !takes && (kindOf(there) === kind.toLowerCase() || / (?:on|at) /i.test(match[0])),
    };
  if (tail.length > 2) return { action: FOREIGN_PIECE.test(match[0]) ? undefined : action };
  if (PLACES.test(match.input.slice(Math.max(0, match.index - 10), match.index))) return undefined;
  // A lone square is a pawn's move, unless a piece that the line speaks of could go there too.
  return {
    action: named.some((piece) => legalFor(game, piece + tail).length > 0) ? undefined : action,
    isWeak: true,
  };
}

function readMatch(
  match: RegExpExecArray,
  game: Game,
  named: readonly string[],
): Reading | undefined {
  const { castling, resigns, result, passes, garbled, name, letter, from, to, promotion } =
    match.groups ?? {};
  if (garbled) return { action: undefined };
  if (resigns || result) return { action: RESIGNATION, isWeak: result !== undefined };
  if (passes) return { action: NULL_MOVE, isWeak: true };
  if (castling)
    return { action: resolve(game, /queen|long|-.*-/i.test(castling) ? "O-O-O" : "O-O") };
  if (!from || !to) return readSan(match, game, named);
  const mover = letterOf(name ?? letter ?? "");
  const isMisnamed =
    mover !== "" && kindOf(game.board.pieces[squareOf(from.toLowerCase())]) !== mover.toLowerCase();
  return {
    action: (isMisnamed ? mover : "") + (from + to + letterOf(promotion ?? "")).toLowerCase(),
  };
}

function movesIn(line: string, game: Game): Mention<string>[] {
  const pieces = line.replace(MOVE, "").match(/\b(?:king|queen|rook|bishop|knight|[KQRBN]\b)/gi);
  const named = [...new Set(pieces?.map(letterOf))];
  return matchesIn(line, MOVE).flatMap((match) => {
    const reading = readMatch(match, game, named);
    const span = { start: match.index, end: match.index + match[0].length };
    return reading ? { ...reading, ...span, key: reading.action ?? match[0] } : [];
  });
}

function tidy(text: string, { board }: Game): string {
  const ours = board.turn === "w" ? "white" : "black";
  return (
    text
      .replace(/[♔-♟]/g, (figurine) => "KQRBNP".charAt(FIGURINES.indexOf(figurine) % 6))
      .replaceAll("×", "x")
      .replace(/,?\n ?(?=to: )/gi, " ")
      .replace(/\b(white|black)('s)?\b/gi, (_, side: string, owns?: string) =>
        side.toLowerCase() === ours ? (owns ? "my" : "I") : `opponent${owns ?? ""}`,
      )
      // `e2 e4` is one move when a piece of ours stands on the first square; `e4 e5` is two.
      .replace(/(?<![a-jlmos-z\d])([a-h][1-8]),? (?=[a-h][1-8][qrbn]?\b)/gi, (gap, from: string) =>
        sideOf(board.pieces[squareOf(from.toLowerCase())]) === board.turn ? `${from}-` : gap,
      )
  );
}

export function parseChessReply(reply: string, game: Game): Answer<string> {
  const after = new Map<string, Game>();
  /** In `1. e4 e5` the second move is the opponent's, and in `Qxf7# 1-0` it is the result. */
  function follows(first: string, { action: next, isWeak }: Mention<string>): boolean {
    if (next === undefined || game.legal.includes(next)) return false;
    if (next === RESIGNATION) return isWeak === true;
    if (!game.legal.includes(first)) return true;
    const then = after.get(first) ?? play(game, first);
    after.set(first, then);
    return then.legal.includes(next) || legalFor(then, next).length > 0;
  }
  return readAnswer(reply, {
    tidy: (text) => tidy(text, game),
    find: (line) => movesIn(line, game),
    isLegal: (move) => move === RESIGNATION || game.legal.includes(move),
    follows,
  });
}
