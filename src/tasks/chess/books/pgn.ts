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
/** After any gap: a tag, a comment or other filler, a result, a number with its dots, or a word. */
const TOKEN =
  /([\s,"]*)(?:\[\s*(\w+)\s*"(.*?)"\s*\]|(\{[^{}]*\}|;.*|^[%#].*|\$\d+|\.+|…|$(?![^]))|(1-0|0-1|1\/2(?:-1\/2)?|½-½|\*)|(\d+)(?![-\w])[ ]?((?:\.[ ]?|…){0,4})|([^\s(){}[;$,"]+|\S))/my;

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
    // Read by key: taking a million matches apart as arrays would cost as much as finding them.
    const {
      1: gap = "",
      2: tag,
      3: value = "",
      4: filler,
      5: result,
      6: number,
      7: dots = "",
      8: word = "",
    } = TOKEN.exec(text) as RegExpExecArray;
    const end = TOKEN.lastIndex;
    const offset = position + gap.length;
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
    if (tag) splitter.tag(offset, tag.toLowerCase(), value, gap.length > 1 && /\n.*\n/.test(gap));
    else if (result) splitter.result();
    else if (number)
      splitter.number(offset, Number(number), dots.trim().length > 1 || dots.startsWith("…"));
    else if (filler === undefined) splitter.word(offset, word, startsLine && !isNumbered);
    if (filler === undefined) isNumbered = number !== undefined;
    position = end;
  }
  splitter.finish();
  return splitter.entries;
}
