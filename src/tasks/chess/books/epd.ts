/** A position on each line, as EPD or FEN, which `moves` may follow as in UCI. */
import { type BookText, type Entry, refusal } from "./entry.ts";

/** The lines that hold anything but separators, and are no comment. */
const LINE = /^[^\S\n]*(?:[,"][^\S\n]*)*([^\s,;"#%].*)/gm;
const PLACEMENT = /^[1-8pnbrqk]+(?:\/[1-8pnbrqk]+){7}\s/i;
const NO_MOVES: readonly number[] = [];

export function epdEntries(book: BookText): Entry[] {
  const entries: Entry[] = [];
  for (const { 1: line = "", index: offset } of book.text.matchAll(LINE)) {
    const [fen = "", moves] = line
      .replace(/^(?:position )?fen /i, "")
      .replace(/(?<![\s,"])[\s,"]+$/, "")
      .split(/(?<=[-\d]) moves /, 2);
    if (PLACEMENT.test(fen)) {
      // After an EPD operation, the word is part of that operation's text.
      const words = /[;"]/.test(fen) ? undefined : moves?.match(/\S+/g);
      const moveOffsets = words?.map(() => offset) ?? NO_MOVES;
      entries.push({ offset, fen, moves: words?.join(" ") ?? "", moveOffsets });
    }
    // A title may stand above the first position, as long as it cannot be a mistyped one.
    else if (entries.length > 0 || /^\w+(\/\w+){3}/.test(fen))
      throw refusal(book, offset, "bad FEN: it must start with eight ranks of pieces and numbers");
  }
  return entries;
}
