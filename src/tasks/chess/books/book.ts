/** An opening book. Its whole text is checked for form, but only the openings drawn are played. */
import { inputErrorAt } from "../../../core/errors.ts";
import type { Random } from "../../../core/random.ts";
import { type Format, readAs } from "../../../io/kinds.ts";
import { filledLines, readText } from "../../../io/text.ts";
import { gameFrom } from "../rules/game.ts";
import type { Opening } from "../rules/openings.ts";
import { type BookText, type Entry, type Played, playEntry, refusal, startOf } from "./entry.ts";
import { epdEntries } from "./epd.ts";
import { pgnEntries } from "./pgn.ts";

const BOOK_MEGABYTES = 64;
const BOOK: Format = {
  expected: "a book of standard chess as PGN, EPD, FEN or lines of moves, which may be gzipped",
  kinds: ["a PGN book", "an EPD book"],
};
/** So many FENs are checked at once, so that a Chess960 book is refused whatever the seed. */
const CHECKED_FENS = 100;
const FEN_LIKE = /^[\s"]*(?:position )?(?:fen )?\w+(\/\w+){3}/i;
const PGN_LIKE = /^[\s"]*(\[\s*\w+\s*"|1\s?\.\s?[a-hN]|\{)/;

export interface Book extends BookText {
  readonly entries: readonly Entry[];
  /** Entries that were left out, since an earlier one is the same. */
  readonly repeats: number;
}

function without(book: Book, keyOf: (entry: Entry) => string): Book {
  const seen = new Set<string>();
  const entries = book.entries.filter((entry) => seen.size < seen.add(keyOf(entry)).size);
  return { ...book, entries, repeats: book.repeats + book.entries.length - entries.length };
}

/** A FEN's counters and an EPD line's operations are no part of its position. */
const spellingOf = ({ fen, moves }: Entry): string =>
  fen === undefined ? moves : `${/^(?:\S+\s+){3}[^\s;]+/.exec(fen)?.[0] ?? fen} ${moves}`;

/** The kind of book is told from its text, whatever the file's name. */
export function readBook(file: string): Book {
  return readAs(file, BOOK, () => {
    const source = { file, text: readText(file, BOOK_MEGABYTES) };
    const first = filledLines(source.text, 1000).find(
      ({ text }) => FEN_LIKE.test(text) || PGN_LIKE.test(text),
    );
    const entries = (FEN_LIKE.test(first?.text ?? "") ? epdEntries : pgnEntries)(source);
    if (entries.length === 0)
      throw inputErrorAt({ file }, `holds no openings; expected ${BOOK.expected}`);
    for (const entry of entries.slice(0, CHECKED_FENS)) startOf(source, entry);
    return without({ ...source, entries, repeats: 0 }, spellingOf);
  });
}

/** Plays every entry through, to leave out those that reach a position by another order of moves. */
export const withoutTranspositions = (book: Book): Book =>
  without(book, (entry) => playEntry(book, entry).position);

export interface Draw {
  /** Each ends in another position. There are fewer than were asked for only if the book has no more. */
  readonly openings: readonly Opening[];
  readonly repeats: number;
}

export function drawOpenings(book: Book, count: number, random: Random): Draw {
  const byPosition = new Map<string, Played>();
  let { repeats } = book;
  for (const entry of random.sample(book.entries, book.entries.length)) {
    if (byPosition.size === count) break;
    const played = playEntry(book, entry);
    if (byPosition.has(played.position)) repeats += 1;
    else byPosition.set(played.position, played);
  }
  const openings = [...byPosition.values()].map(({ fen, moves, offset }) => {
    const { over } = gameFrom(fen, moves);
    if (over) throw refusal(book, offset, `the game is already over in this opening (${over})`);
    return { fen, moves };
  });
  return { openings, repeats };
}
