/**
 * Finds moves in what models write. The result is text: UCI where the move can be told, else the
 * SAN as written, for the judge to explain. It is never handed to chess.js.
 */
import type { Answer } from "../../../core/contracts.ts";
import { type Mention, readAnswer } from "../../../core/reading/reply.ts";
import { kindOf, sideOf, squareOf } from "./board.ts";
import type { Game } from "./game.ts";
import { candidatesFor } from "./notation.ts";

export const NULL_MOVE = "0000";
export const RESIGNATION = "resign";

const LETTERS: Readonly<Record<string, string>> = {
  king: "K",
  queen: "Q",
  rook: "R",
  bishop: "B",
  knight: "N",
  pawn: "",
};
const MOVE = new RegExp(
  [
    "(?<![\\w-])(?:",
    "(?<mover>[kqrbnp])?(?<from>[a-h]\\d\\d?)(?: ?(?:->|[-–→x]) ?| to )?(?<to>[a-z]\\d\\d?)",
    "|(?<castling>[o0](?:[-–][o0]){1,2})",
    `|(?:(?<name>${Object.keys(LETTERS).join("|")}) (?:to|takes|captures)(?: on)? |(?<letter>[kqrbnp]) ?)?(?<rest>[a-h]?[1-8]?x?[a-h][1-8])`,
    ")(?:[=/]?\\(?(?<promotion>[qrbnkp])\\)?)?(?![a-z\\d]|-[o0])",
  ].join(""),
  "gi",
);

/** How surely a match is a move: a lone square or a piece on its own square may be just a remark. */
type Weight = "move" | "square" | "piece";
type Found = Mention<string> & { readonly weight: Weight };

function resolve({ board, legal }: Game, readings: readonly string[]): string {
  for (const san of readings) {
    const [only, second] = candidatesFor(board, san)?.filter((move) => legal.includes(move)) ?? [];
    if (only !== undefined && second === undefined) return only;
  }
  return readings[0] ?? "";
}

function readMatch(match: RegExpExecArray, game: Game): [move: string, weight: Weight] {
  const { castling, name, letter, mover } = match.groups ?? {};
  const [from, to = "", rest = "", promotion = ""] = ["from", "to", "rest", "promotion"].map(
    (key) => match.groups?.[key]?.toLowerCase(),
  );
  const { pieces, turn } = game.board;
  if (castling) return [resolve(game, [castling.length > 3 ? "O-O-O" : "O-O"]), "move"];
  if (from) {
    const piece = pieces[squareOf(from)];
    const misnamed = mover !== undefined && kindOf(piece) !== mover.toLowerCase();
    return [(misnamed ? mover.toUpperCase() : "") + from + to + promotion, "move"];
  }
  const tail = rest + (promotion && `=${promotion.toUpperCase()}`);
  const kind = name ? (LETTERS[name.toLowerCase()] ?? "") : (letter ?? "").toUpperCase();
  // A small b starts a pawn's capture or a bishop's move.
  const move = resolve(game, [
    ...(letter === "b" && rest.startsWith("x") ? [`b${tail}`] : []),
    kind + tail,
  ]);
  const there = pieces[squareOf(rest.slice(-2))];
  if (!name && rest.length === 2 && (letter ? there === letter : sideOf(there) === turn))
    return [move, "piece"];
  const opensMove = /(?:^|\n|\d\.)[\s*_`.]*$/.test(
    match.input.slice(Math.max(0, match.index - 12), match.index),
  );
  return [move, name || letter || tail.length > 2 || opensMove ? "move" : "square"];
}

function movesIn(text: string, game: Game): Mention<string>[] {
  // `e2 e4` is one move when a piece of ours stands on the first square; `e4 e5` is two.
  const joined = text.replace(
    /\b([a-h][1-8]),? (?=[a-h][1-8][qrbn]?\W{0,8}$)/im,
    (gap, from: string) =>
      sideOf(game.board.pieces[squareOf(from.toLowerCase())]) === game.board.turn
        ? `${from}-`.padEnd(gap.length)
        : gap,
  );
  const found = Array.from(joined.matchAll(MOVE), (match): Found => {
    const [action, weight] = readMatch(match, game);
    return { action, key: action, weight, start: match.index, end: match.index + match[0].length };
  });
  for (const weight of ["move", "square", "piece"]) {
    const best = found.filter((one) => one.weight === weight);
    if (best.length > 0) return best;
  }
  return [];
}

const GIVING_UP = /\bresigns?\b|(?<![\w-])(?:1-0|0-1|1\/2-1\/2|½-½)(?![\w-])/i;
const PASSING = /^[\s*_`]*(?:--|0000|null|pass)[\s*_`.]*$/i;

function mentionsIn(text: string, game: Game): Mention<string>[] {
  const moves = movesIn(text, game);
  if (moves.length > 0) return moves;
  const passing = text.length < 100 ? PASSING.exec(text) : null;
  const match = passing ?? GIVING_UP.exec(text);
  const action = passing ? NULL_MOVE : RESIGNATION;
  return match
    ? [{ action, key: action, start: match.index, end: match.index + match[0].length }]
    : [];
}

export function parseChessReply(reply: string, game: Game): Answer<string> {
  return readAnswer(reply, (text) => mentionsIn(text, game));
}
