/**
 * Splits PGN, and bare lines of moves, into openings in one pass that plays no move. The PGN
 * libraries on npm join games that have no result, and take seconds for each megabyte.
 */
import type { BookText, Entry } from "./entry.ts";
import { MOVE, SAN, Splitter } from "./splitter.ts";

const FIRST_MOVE = new RegExp(`(?<![\\w.])1 ?\\. ?${SAN.source}(?!\\w)`, "i");
const OPENS_AS_PGN = new RegExp(
  `^(?:\\[\\s*\\w+\\s*"|[{(;%#$]|\\d+ ?(?:\\.\\.|…|\\. ?$)|(?:\\d+[. ]{1,3})?${SAN.source}(?![\\w']))`,
  "i",
);
/** A tag, a comment or other filler, a result, a move number with its dots, or a word. */
const TOKEN =
  /[\s,"]*(?:(\[\s*(\w+)\s*"(.*?)"\s*\])|(\{[^{}]*\}|;.*|^[%#].*|\$\d+|\.+|…|$(?![^]))|(1-0|0-1|1\/2(?:-1\/2)?|½-½|\*)|(\d+)(?![-\w])[ ]?((?:\.[ ]?|…){0,4})|([^\s(){}[;$,"]+|\S))/my;

/** How much of a line is a title, or the name before an opening's `1.`. */
function labelLength(line: string, isAtTop: boolean): number {
  if (OPENS_AS_PGN.test(line)) return 0;
  const first = line.search(FIRST_MOVE);
  // Inside a comment or a variation, `1.` starts nothing.
  if (first >= 0) return /\{|\([^()]*$/.test(line.slice(0, first)) ? 0 : first;
  // A first line that is numbered is a mistyped opening sooner than a title.
  const words = (isAtTop && !/^1 ?\.(?!\d)/.test(line) && line.match(/[^\s,".]+/g)) || [];
  return 2 * words.filter((word) => MOVE.test(word)).length < words.length ? line.length : 0;
}

export function pgnEntries(book: BookText): Entry[] {
  const { text } = book;
  const splitter = new Splitter(book);
  let [position, lineEnd, isNumbered] = [0, -1, false];
  while (position < text.length) {
    TOKEN.lastIndex = position;
    const [all = "", tag, name = "", value = "", filler, result, number, dots = "", word = ""] =
      TOKEN.exec(text) ?? [];
    const end = position + all.length;
    const offset = position + all.search(/[^\s,"]|$/);
    const startsLine = offset > lineEnd;
    if (startsLine) {
      lineEnd = (text.indexOf("\n", offset) + 1 || text.length + 1) - 1;
      const label =
        splitter.allowsLabel && labelLength(text.slice(offset, lineEnd), splitter.isAtTop);
      if (label) {
        position = offset + label;
        continue;
      }
    }
    if (tag) splitter.tag(offset, name.toLowerCase(), value, /^[^[\n]*\n[^[\n]*\n/.test(all));
    else if (result) splitter.result();
    else if (number) splitter.number(offset, Number(number), /\.[ ]?\.|…/.test(dots));
    else if (filler === undefined) splitter.word(offset, word, startsLine && !isNumbered);
    if (filler === undefined) isNumbered = number !== undefined;
    position = end;
  }
  splitter.finish();
  return splitter.entries;
}
