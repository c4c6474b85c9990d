import { expect, test } from "vitest";
import { readBook } from "../../../src/tasks/chess/book.ts";
import { readPuzzles } from "../../../src/tasks/chess/puzzles.ts";
import { scratchFile } from "../../support/files.ts";

const PGN = '[Event "a"]\n\n1. e4 e5 2. Nf3 *\n\n[Event "b"]\n\n1. d4 d5 1/2-1/2\n';

test.each([
  PGN,
  `\ufeff${PGN.replaceAll("\n", "\r\n")}`,
  `My book\n\n${PGN.toLowerCase()}`,
  PGN.replace("e5", "{a} {b (\n[x]} 1... e5!? $1 (1... c5 (1... e6) 2. Nf3) ; why not\n"),
  PGN.replace(" *", "").replace('"a"', '"my \\"7B\\""'),
  "1.e4 e5 2.Nf3 *\n1.d2d4 d7d5",
  `${PGN}\n1. Nf3 e5 2. e4 *`,
])("PGN %# holds the same two openings", (text) => {
  expect(
    readBook(scratchFile("book.pgn", text)).openings.map(({ moves }) => moves.join(" ")),
  ).toEqual(["e2e4 e7e5 g1f3", "d2d4 d7d5"]);
});

const FEN = "4k3/8/8/8/8/8/8/4K2R w K -";

test.each([
  ["a.epd", `${FEN} bm O-O; id "x";`],
  ["a.epd", `\ufeffEndgames\r\n# a note\r\n\r\n${FEN} 0 1\r\n`],
  ["a.txt", `"${FEN}"\n`],
  ["a.pgn", `[SetUp "1"]\n[FEN "${FEN} 0 1"]\n\n*`],
])("%s holding %j gives its position", (name, text) => {
  expect(readBook(scratchFile(name, text)).openings).toMatchObject([
    { fen: `${FEN} 0 1`, moves: [] },
  ]);
});

test.each([
  ["a.pgn", PGN.replace("d5", "d4"), ':7: "d4" is not a legal move here'],
  ["a.pgn", PGN.replace("e5", "--"), ':3: "--" is not a legal move'],
  ["a.pgn", PGN.replace("Nf3", "junk"), ':3: "junk" is not a legal move'],
  ["a.pgn", PGN.replace("Nf3", "Nf3 (2. d4"), ":5: a variation is not closed"],
  ["a.pgn", PGN.replace("d5", "{d5"), ':7: "{" is not a legal move'],
  ["a.pgn", '[FEN "7k/P7/8/8/8/8/8/K7 w - - 0 1"]\n1. a8 *', ':2: "a8" is not a legal move'],
  ["a.pgn", "1. f3 e5 2. g4 Qh4# 0-1", ":1: the game is already over"],
  ["a.epd", `${FEN}\n\n4k3/8/8/8/8/8/8/4K3 w KQ -`, ":3: bad FEN: castling right K"],
  ["a.epd", "", ": holds no openings"],
])("%s case %# is refused with its line", (name, text, message) => {
  expect(() => readBook(scratchFile(name, text))).toThrow(name + message);
});

const BOARD = "6k1/5ppp/8/8/8/8/8/RR4K1 b - - 0 1";
const CSV = `PuzzleId,FEN,Moves,Rating,Themes\np1,${BOARD},g8h8 a1a8,1500,mate mateIn1\n`;

test.each([
  CSV,
  `\ufeff${CSV.replaceAll("\n", "\r\n\r\n")}`,
  `My puzzles;;;;\n;;;;\n${CSV.replaceAll(",", ";")}`,
  CSV.replaceAll(",", "\t")
    .replace("PuzzleId", "Puzzle ID")
    .replace("FEN", "fen")
    .replace("g8h8", "G8H8"),
  `Rating,Moves,FEN,PuzzleId\n"1,500", "g8h8 a1a8" ,${BOARD},p1`,
  CSV.replace("1500", "1.500E+03"),
  CSV.slice(CSV.indexOf("\n") + 1),
])("puzzle file %# reads the same", (text) => {
  expect(readPuzzles(scratchFile("p.csv", text))).toEqual([
    { id: "p1", fen: BOARD, moves: ["g8h8", "a1a8"], rating: 1500 },
  ]);
});

test.each([
  [CSV.replace("Moves", "Line"), ":1: no Moves column"],
  [CSV.replace("6k1", "7"), ":2: bad FEN"],
  [CSV.replace("a1a8", "a1b8"), ':2: Moves: "a1b8" is not legal'],
  [CSV.replace(" a1a8", ""), ":2: Moves must be"],
  [CSV.replace("1500", "hard"), ":2: Rating: expected a whole number"],
  ["PuzzleId,FEN,Moves\n", ": holds no puzzles"],
])("bad puzzle file %# is refused with its line", (text, message) => {
  expect(() => readPuzzles(scratchFile("p.csv", text))).toThrow(`p.csv${message}`);
});
