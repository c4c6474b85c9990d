/** Opening books: EPD or FEN lines, or PGN. Every entry is checked, and an error gives its line. */
import { inputErrorAt } from "../../core/errors.ts";
import { filledLines, readText } from "../../io/text.ts";
import { afterUci, type Board, boardOf, fenOf, START_FEN } from "./rules/board.ts";
import { readFen } from "./rules/fen.ts";
import { isLegal, squaresOf, targetsOf } from "./rules/geometry.ts";
import { candidatesFor } from "./rules/notation.ts";
import type { Opening } from "./rules/openings.ts";

const BOOK_MEGABYTES = 64;
const FEN_LIKE = /^[\s"]*\w+(\/\w+){3,}/;

interface Entry {
  readonly fen: string;
  readonly moves: string[];
  readonly line: number;
  board: Board;
}

function entryAt(file: string, line: number, text: string): Entry {
  const result = readFen(text);
  if (result.problem !== undefined)
    throw inputErrorAt({ file, line }, `bad FEN: ${result.problem}`);
  return { fen: result.fen, moves: [], line, board: boardOf(result.fen) };
}

function readEpd(file: string, text: string): Entry[] {
  const lines = filledLines(text).filter((line) => !/^\s*[#%;]/.test(line.text));
  // A title may stand above the first position, as long as it cannot be a mistyped one.
  const first = lines.findIndex((line) => /\/.*\//.test(line.text));
  return lines
    .slice(Math.max(0, first))
    .map(({ text, line }) => entryAt(file, line, text.replace(/^\s*"|"\s*$/g, "")));
}

const PGN_TOKEN =
  /(?<tag>\[\s*(?<name>\w+)\s*"(?<value>.*?)"\s*\])|\{[^}]*\}|;.*|^%.*|\$\d+|(?<result>1-0|0-1|1\/2-1\/2|½-½|\*)|\d+\.+|\.+|…|e\.p\.|(?<word>[()]|[^\s(){[;$]+|\S)|(?<newline>\n)/gm;

function readPgn(file: string, text: string): Entry[] {
  const entries: Entry[] = [];
  let [line, depth, inMoves] = [1, 0, false];
  let entry: Entry | undefined;
  const current = (): Entry =>
    (entry ??= { fen: START_FEN, moves: [], line, board: boardOf(START_FEN) });
  const finish = (): void => {
    if (depth > 0) throw inputErrorAt({ file, line }, "a variation is not closed");
    if (entry) entries.push(entry);
    [entry, inMoves] = [undefined, false];
  };
  const start = Math.max(0, text.search(/^\s*(\[\s*\w+\s*"|1\s*\.)/m));
  line += text.slice(0, start).split("\n").length - 1;
  for (const { 0: token, groups = {} } of text.slice(start).matchAll(PGN_TOKEN)) {
    const { tag, name, value = "", result, word } = groups;
    if (tag) {
      if (inMoves) finish();
      if (name?.toLowerCase() === "fen") entry = entryAt(file, line, value);
      if (
        name?.toLowerCase() === "variant" &&
        !/^(standard|chess|normal|from position)$/i.test(value)
      ) {
        throw inputErrorAt({ file, line }, `the variant ${value} is not supported`);
      }
      current();
    } else if (word === "(") depth += 1;
    else if (word === ")" && depth > 0) depth -= 1;
    else if (result && depth === 0) finish();
    else if (word && depth === 0 && !/^[!?+=/-]+$|^\d+$/.test(word.replace("--", "null"))) {
      const game = current();
      const readings = [word, word.charAt(0).toUpperCase() + word.slice(1)].map(
        (san) => candidatesFor(game.board, san) ?? [],
      );
      const [move, second] =
        [[word], ...readings]
          .map((moves) => moves.filter((one) => isLegal(game.board, one)))
          .find(({ length }) => length > 0) ?? [];
      if (move === undefined || second !== undefined) {
        throw inputErrorAt(
          { file, line },
          `${JSON.stringify(word.slice(0, 40))} is ${second ? "ambiguous" : "not a legal move"} here`,
        );
      }
      game.moves.push(move);
      game.board = afterUci(game.board, move);
      inMoves = true;
    }
    line += token.split("\n").length - 1;
  }
  finish();
  return entries;
}

export interface Book {
  /** One for each different position. */
  readonly openings: readonly (Opening & { readonly line: number })[];
  readonly duplicates: number;
}

export function readBook(file: string): Book {
  const text = readText(file, BOOK_MEGABYTES);
  const isPgn =
    /\.pgn$/i.test(file) ||
    (!/\.(epd|fen)$/i.test(file) && !text.split("\n", 20).some((line) => FEN_LIKE.test(line)));
  const entries = isPgn ? readPgn(file, text) : readEpd(file, text);
  if (entries.length === 0) throw inputErrorAt({ file }, "holds no openings");
  const byPosition = new Map<string, Book["openings"][number]>();
  for (const { fen, moves, line, board } of entries) {
    if (!squaresOf(board, board.turn).some((from) => targetsOf(board, from).length > 0)) {
      throw inputErrorAt({ file, line }, "the game is already over in this opening");
    }
    const position = fenOf(board);
    if (!byPosition.has(position)) byPosition.set(position, { fen, moves, line });
  }
  return { openings: [...byPosition.values()], duplicates: entries.length - byPosition.size };
}
