import { readBook } from "../../src/tasks/chess/books/book.ts";
import { playEntry } from "../../src/tasks/chess/books/entry.ts";

/** Every opening of a book, played through, in the file's order. */
export function openingsIn(file: string) {
  const book = readBook(file);
  return book.entries.map((entry) => playEntry(book, entry));
}
