import { gzipSync } from "node:zlib";
import { Chess } from "chess.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fingerprint, Random } from "../../../src/core/random.ts";
import { readPuzzles } from "../../../src/tasks/chess/puzzles.ts";
import { START_FEN } from "../../../src/tasks/chess/rules/board.ts";
import { chessSource } from "../../../src/tasks/chess/source.ts";
import { openingsIn } from "../../support/books.ts";
import { scratchFile } from "../../support/files.ts";

const PGN = '[Event "a"]\n\n1. e4 e5 2. Nf3 *\n\n[Event "b"]\n\n1. d4 d5 1/2-1/2\n';
const movesIn = (text: string | Buffer, name = "book.pgn") =>
  openingsIn(scratchFile(name, text)).map(({ moves }) => moves.join(" "));

test.each([
  PGN,
  gzipSync(PGN),
  `\ufeff${PGN.replaceAll("\n", "\r\n")}`,
  `My book\n\n${PGN.toLowerCase()}`,
  `8 moves, version 1.2\n# a note\n${PGN.replaceAll("\n", "\n\n")}`,
  PGN.replace("e5", "{a} {b (\n[x]} 1... e5!? $1 (1... c5 (1... e6) 2. Nf3) ; why not\n"),
  PGN.replace(" *", "").replace('"a"', '"my \\"7B\\""'),
  PGN.replace("e5", "1. ... e5 +-").replace("2. ", "2.\n"),
  PGN + PGN,
  "1.e4 e5 2.Nf3 *\n1.d2d4 d7d5",
  "1. e4 e5 2. Nf3\n\n1. d4 d5\n",
  "1. e4 e5\n2. Nf3\n1. d4\nd5",
  "1 e4 e5 2 Nf3\n1 d4 d5",
  "e2e4 e7e5 g1f3\nd2d4 d7d5\n",
  '"1. e4 e5 2. Nf3",,\n1. d4 d5,,\n,,\n',
  "eco\tname\tpgn\nC40\tKing's Knight (main line)\t1. e4 e5 2. Nf3\nD00\tQueen's Pawn\t1. d4 d5\n",
])("book %# holds the same two openings", (text) => {
  expect(movesIn(text)).toEqual(["e2e4 e7e5 g1f3", "d2d4 d7d5"]);
});

const FEN = "4k3/8/8/8/8/8/8/4K2R w K -";

test.each([
  ["a.epd", `${FEN} bm O-O; id "x"; c0 "in 2 moves e4";`],
  ["a.epd", `\ufeffEndgames of 1/2/2024\r\n# a note\r\n\r\n${FEN} 0 1\r\n`],
  ["a.txt", `"${FEN}",,\n`],
  ["a.pgn", `${FEN}\n${FEN} 5 9`],
  ["a.epd.gz", gzipSync(FEN)],
  ["a.pgn", `[SetUp "1"]\n[FEN "${FEN} 0 1"]\n\n*`],
])("%s case %# gives its position", (name, text) => {
  expect(openingsIn(scratchFile(name, text))).toMatchObject([{ fen: `${FEN} 0 1`, moves: [] }]);
});

test.each([
  `[FEN "${FEN} 0 1"]\n\n[FEN "${START_FEN}"]\n1. e4`,
  `[FEN "${FEN} 0 1"]\n[FEN "${START_FEN}"]\n1. e4`,
  `[FEN "${FEN} 0 1"]\n\n[Event "b"]\n\n1. e4`,
  `[White "a"]\n[FEN "${FEN} 0 1"]\n\n[White "b"]\n\n1. e4`,
  `${FEN}\nposition fen ${START_FEN} moves e2e4`,
])("in book %#, a position with no moves is an opening of its own", (text) => {
  expect(openingsIn(scratchFile("a", text))).toMatchObject([
    { fen: `${FEN} 0 1`, moves: [] },
    { fen: START_FEN, moves: ["e2e4"] },
  ]);
});

const FRC = "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w";

test.each([
  [PGN.replace("d5", "d4"), ':7: "d4" is not a legal move here'],
  [PGN.replace("e5", "--"), ':3: "--" is not a legal move'],
  [PGN.replace("Nf3", "junk"), ':3: "junk" is not a legal move'],
  [PGN.replace("Nf3", "Nf3 (2. d4"), ":3: a variation is not closed"],
  [PGN.replace("d5", "{d5"), ":7: a comment is not closed"],
  ['1. e4 {oops e5 *\n\n[Event "b"]\n\n1. d4 {fine} d5 *', ":1: a comment is not closed"],
  [PGN.replace('"b"', '"b'), ":5: expected a tag"],
  ["1. e4 e5 2. Nf3 Nc6\n2. Bc4", ":2: expected move 3, got move 2"],
  ["1. e4 e5\nd4 d5", ":2: this move has no number"],
  [`[FEN "${FEN}"]\n1. Kd2\n1. Kf2`, ":3: the moves start again after a FEN"],
  ['[FEN "7k/P7/8/8/8/8/8/K7 w - - 0 1"]\n1. a8 *', ':2: "a8" is not a legal move'],
  ["1. f3 e5 2. g4 Qh4# 0-1", ":1: the game is already over"],
  [`${FEN}\n\n4k3/8/8/8/8/8/8/4K3 w KQ -`, ":3: bad FEN: castling right K"],
  [`${FEN.replace("/8", "")}\n${FEN}`, ":1: bad FEN"],
  [`${FRC} KQkq - 0 1`, ":1: this is a Chess960 book"],
  [`${FRC} HFhf - 0 1`, ":1: this is a Chess960 book"],
  [`[Variant "Chess960"]\n${PGN}`, ":1: this is a Chess960 book"],
  ["", ": holds no openings"],
])("bad book %# is refused with its line", (text, message) => {
  const openings = scratchFile("book", text);
  expect(() => chessSource({ openings, seed: 0 })).toThrow(openings + message);
});

const random = new Random("books");
const GAMES = Array.from({ length: 12 }, () => {
  const chess = new Chess();
  for (let ply = random.int(3, 8); ply > 0; ply--) chess.move(random.pick(chess.moves()));
  return chess.history({ verbose: true });
});

test("games that chess.js played come back whole, however they are written down", () => {
  const gap = fc.constantFrom(
    " ",
    "\n",
    " {1. e4 (\n} ",
    " $2 ",
    " (1. a3 (1. h3) a6) ",
    " ;1. c4\n",
  );
  const style = fc.record({
    tags: fc.constantFrom("", '[Event "1. e4 {"]\n[Result "*"]\n\n'),
    gaps: fc.array(gap, { minLength: 8, maxLength: 8 }),
    dot: fc.constantFrom(".", ". ", ".\n"),
    notation: fc.constantFrom("san" as const, "lan" as const),
    end: fc.constantFrom("\n", " *\n", " 1-0\n\n"),
  });
  fc.assert(
    fc.property(
      fc.shuffledSubarray(GAMES, { minLength: 1, maxLength: 4 }),
      fc.array(style, { minLength: 4, maxLength: 4 }),
      (games, styles) => {
        const text = games.map((game, g) => {
          const { tags, gaps, dot, notation, end } = styles[g]!;
          const moves = game.map(
            (move, i) => (i % 2 ? "" : i / 2 + 1 + dot) + move[notation] + gaps[i],
          );
          return tags + moves.join("") + end;
        });
        expect(movesIn(text.join(""))).toEqual(
          games.map((game) => game.map(({ lan }) => lan).join(" ")),
        );
      },
    ),
  );
});

const LINES = GAMES.map((game) => game.map(({ lan }) => lan));
const drawn = (lines: string[][], games: number, recorded?: object) => {
  const openings = scratchFile("book", lines.map((moves) => moves.join(" ")).join("\n"));
  const source = chessSource({ openings, games, seed: 3 }, recorded);
  return Array.from({ length: games }, (_, episode) => source.start(episode).game.moves);
};

test("a seed draws the openings that release 0.1.0 drew, and plays no others", () => {
  const released = new Random("book", 3).sample(LINES, 4);
  expect(drawn(LINES, 4)).toEqual(released);
  const broken = LINES.map((moves) => (released.includes(moves) ? moves : [...moves, "a1a1"]));
  expect(drawn(broken, 4)).toEqual(released);
  expect(() => drawn(broken, 5)).toThrow('"a1a1" is not a legal move');
});

test("a transposition is left out, and a released run on such a book keeps its openings", () => {
  const distinct = [["e2e4", "e7e5", "g1f3"], ...LINES.slice(0, 3)];
  const book = distinct.toSpliced(1, 0, ["g1f3", "e7e5", "e2e4"]);
  expect(() => drawn(book, 5)).toThrow("holds 4 different openings");
  const released = new Random("book", 3).sample(distinct, 4);
  const inputsSha256 = fingerprint(released.map((moves) => [START_FEN, moves]));
  expect(drawn(book, 4)).not.toEqual(released);
  expect(drawn(book, 4, { inputsSha256 })).toEqual(released);
});

const BOARD = "6k1/5ppp/8/8/8/8/8/RR4K1 b - - 0 1";
const CSV = `PuzzleId,FEN,Moves,Rating,Themes\np1,${BOARD},g8h8 a1a8,1500,mate mateIn1\n`;

test.each([
  CSV,
  gzipSync(CSV),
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

test("only the puzzles that are asked for are read", () => {
  expect(readPuzzles(scratchFile("p.csv", `${CSV}p2,junk,junk\n`), 1)).toHaveLength(1);
});
