import { Chess } from "chess.js";
import { expect, test } from "vitest";
import { Random } from "../../../src/core/random.ts";
import {
  afterUci,
  type Board,
  boardOf,
  nameOf,
  SQUARES,
  START_FEN,
  squareOf,
} from "../../../src/tasks/chess/rules/board.ts";
import { chessExample, reflected } from "../../../src/tasks/chess/rules/examples.ts";
import { readFen } from "../../../src/tasks/chess/rules/fen.ts";
import { gameFrom, play } from "../../../src/tasks/chess/rules/game.ts";
import { movesOf, squaresOf } from "../../../src/tasks/chess/rules/geometry.ts";
import { seededOpenings } from "../../../src/tasks/chess/rules/openings.ts";
import { makePgn } from "../../../src/tasks/chess/rules/pgn.ts";
import { search } from "../../../src/tasks/chess/rules/search.ts";
import { drawSlip } from "../../../src/tasks/chess/rules/slips.ts";
import { teachChess } from "../../../src/tasks/chess/rules/teacher.ts";
import { moveOf, trialOf } from "../../../src/tasks/chess/rules/trial.ts";
import { chessWorld } from "../../../src/tasks/chess/rules/world.ts";
import { position, world } from "../../support/chess.ts";

const KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1";
const perft = (board: Board, depth: number): number =>
  depth === 0
    ? 1
    : movesOf(board).reduce((sum, move) => sum + perft(afterUci(board, move), depth - 1), 0);

// The standard counts, from the Chess Programming Wiki's perft results.
test.each([
  [START_FEN, 3, 8902],
  [KIWIPETE, 3, 97_862],
  ["8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", 4, 43_238],
  ["r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", 3, 9467],
])("%s has the known number of lines", (fen, depth, count) =>
  expect(perft(boardOf(fen), depth)).toBe(count),
);

test("over random games the legal list, the fast board, reflections and examples all agree with chess.js", () => {
  const random = new Random("games");
  for (const fen of [START_FEN, KIWIPETE, KIWIPETE, "4k3/PPP3pp/8/8/8/8/PP3ppp/K7 w - - 0 1"]) {
    for (let game = gameFrom(fen); !game.over && game.moves.length < 70; ) {
      const legal = new Chess(game.fen)
        .moves({ verbose: true })
        .map(({ lan }) => lan)
        .sort();
      expect([game.legal.toSorted(), movesOf(game.board).sort()]).toEqual([legal, legal]);
      const lesson = { board: game.board, move: random.pick(legal) };
      const slip = drawSlip(game.board, moveOf(lesson.move), random);
      const { reply, move } = teachChess(lesson.board, lesson.move, slip);
      expect(world.parse(reply, { game, side: "w" })).toEqual({
        action: slip ? move : lesson.move,
      });
      expect(legal).toContain(move);
      const mirrored = reflected(lesson, true, true);
      expect(movesOf(mirrored.board)).toHaveLength(legal.length);
      expect(movesOf(mirrored.board)).toContain(mirrored.move);
      const { messages, answers } = chessExample(
        lesson,
        { retryShare: 0.5, slipShare: 0.5 },
        random,
      );
      expect(messages.at(-1)?.content.endsWith(`\nAct: ${answers[0]}`)).toBe(true);
      game = play(game, lesson.move);
    }
  }
});

test.each([
  [START_FEN, "f2f3 e7e5 g2g4 d8h4", "checkmate"],
  ["7k/8/6K1/8/8/8/8/5Q2 w - - 0 1", "f1f7", "stalemate"],
  ["7k/8/8/8/8/8/1r6/K7 w - - 0 1", "a1b2", "insufficient_material"],
  [START_FEN, "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1", undefined],
  [START_FEN, "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8", "repetition"],
  ["7k/8/6K1/8/8/8/8/R7 w - - 99 80", "a1a2", "fifty_moves"],
  ["7k/8/6K1/8/8/8/8/R7 w - - 99 80", "a1a8", "checkmate"],
])("from %s, %s ends in %s", (fen, moves, over) =>
  expect(position(fen, moves).game.over).toBe(over),
);

test.each([
  ["4k3/8/8/8/8/8/8/4K2R w K -", "4k3/8/8/8/8/8/8/4K2R w K - 0 1"],
  ['4k3/8/8/8/8/8/8/4K2R w K - bm O-O; id "7"; hmvc 4; fmvn 9;', "4k3/8/8/8/8/8/8/4K2R w K - 4 9"],
  [" 4k3/8/8/8/4P3/8/8/4K3  B - E3 0 7\r", "4k3/8/8/8/4P3/8/8/4K3 b - e3 0 7"],
])("%j is read as a FEN", (text, fen) => expect(readFen(text)).toEqual({ fen }));

test.each([
  ["hello", /needs a board/],
  ["8/8/8/8/8/8/8/4K3 w - - 0 1", /missing black king/],
  ["4k3/8/8/8/8/8/4R3/4K3 w - - 0 1", /Black is in check but not to move/],
  ["4k3/8/8/8/8/8/8/4K3 w KQ - 0 1", /castling right K needs/],
  ["4k3/8/8/8/8/8/8/4K3 b - e3 0 1", /no pawn has just passed/],
  ["4k3/8/8/8/8/QQ6/PPPPPPPP/4K3 w - - 0 1", /more pieces/],
  ["4k3/8/8/8/8/8/8/4K3 w - - -1 1", /counters/],
])("%j is refused", (text, problem) => expect(readFen(text).problem).toMatch(problem));

test("the prompt shows the board, and hints only when asked", () => {
  const state = position("4k3/3p4/8/4P3/8/8/8/4K2R b K - 0 1", "d7d5");
  const prompt = (options: object) =>
    chessWorld({ showHistory: false, showLegalMoves: false, ...options })
      .describe(state)
      .at(-1)?.content;
  expect(prompt({})).toBe(`You play White.
Your castling rights: kingside
En passant square: d6
Your opponent's pieces: pd5 ke8
Your pieces: Pe5 Rh1 Ke1
What is your move? Give Observe, Orient, Decide and Act.`);
  expect(prompt({ showHistory: true })).toContain("Moves so far: d7d5\n");
  expect(prompt({ showLegalMoves: true })).toMatch(/Legal moves: .*e5d6/);
  expect(world.describe({ ...state, solution: ["d7d5", "e5d6"] })).toEqual(world.describe(state));
});

test("the teacher works through a check, turns down an illegal move, and searches", () => {
  const slip = { from: squareOf("e1"), to: squareOf("e2") };
  const board = boardOf("4r1k1/8/8/8/8/8/3N4/R3K3 w - - 0 1");
  const { reply, given, instead, weights } = teachChess(board, "d2e4", slip);
  expect(reply).toBe(
    `Observe: my king Ke1; aimed at my king: re8 e7 e6 e5 e4 e3 e2 Ke1, checked by re8
Orient: around my king: d1 f1 e2 by re8 f2; to stop the check: re8 e7 e6 e5 e4 by Nd2 e3 e2
Decide: try Ke1, which sees d1 f1 e2 Nd2 f2; go to e2; aimed at my king: re8 e7 e6 e5 e4 e3 Ke2, so it is attacked. Try each in turn: Ke1, which sees d1 f1 e2 Nd2 f2; first d1; nothing aims at my king
Act: e1d1`,
  );
  expect(given.map((span) => reply.slice(...span))).toEqual([" Ke1", " e2"]);
  expect(instead).toEqual([[given[0][0], " Nd2"]]);
  expect(weights.map(([from, to, weight]) => [reply.slice(from, to), weight])).toContainEqual([
    "; aimed at my king: re8 e7 e6 e5 e4 e3 Ke2, so it is attacked. Try",
    4,
  ]);
});

test.each([
  [{ phantom: "B" }, "try Bd2, which I do not have. Try each", [" Nd2"]],
  [{ isMisread: true }, "; go to d2, but it does not see that. Try each", [" e4"]],
])("the teacher turns down the slip %j", (kind, text, learned) => {
  const [from, board] = [squareOf("d2"), boardOf("6k1/8/8/8/8/8/3N4/4K3 w - - 0 1")];
  const { reply, instead } = teachChess(board, "d2e4", { from, to: from, ...kind });
  expect(reply).toContain(text);
  expect(instead.map(([, better]) => better)).toEqual(learned);
});

test.each([
  ["a block", "6k1/8/8/1B6/8/8/5PPP/q5K1 w - - 0 1", "b5f1"],
  ["a capture en passant", "8/8/2k5/3pP3/2K5/7r/1r6/3r2b1 w - d6 0 1", "e5d6"],
  ["a move along a pin", "k7/8/8/8/8/8/7r/KR5r w - - 0 1", "b1c1"],
  ["a promotion", "k7/7P/8/8/8/8/7r/K7 w - - 0 1", "h7h8q"],
])("the search finds %s", (_, fen, move) => expect(search(boardOf(fen)).move).toBe(move));

test("the teacher's trial accepts exactly the moves that chess.js does", () => {
  const random = new Random("trials");
  const passant = "8/8/8/K2pP2r/8/8/8/7k w - d6 0 1";
  for (const fen of [KIWIPETE, passant, "r3k2r/8/8/8/8/5b2/8/R3K2R w KQkq - 0 1"]) {
    for (let game = gameFrom(fen); !game.over && game.moves.length < 40; ) {
      const { board, legal } = game;
      const accepted = squaresOf(board, board.turn).flatMap((from) =>
        SQUARES.filter((to) => trialOf(board, { from, to }).verdict.endsWith("Act:")).map(
          (to) => nameOf(from) + nameOf(to),
        ),
      );
      expect(new Set(accepted)).toEqual(new Set(legal.map((move) => move.slice(0, 4))));
      const move = random.pick(legal);
      const slip = drawSlip(board, moveOf(move), random);
      if (slip) expect(trialOf(board, slip).verdict).toMatch(/Try$/);
      game = play(game, move);
    }
  }
});

test("seeded openings all differ, lose no material, and do not depend on the order asked", () => {
  const opening = seededOpenings(3);
  const boards = Array.from({ length: 1000 }, (_, i) =>
    opening(i).moves.reduce(afterUci, boardOf(START_FEN)),
  );
  expect(new Set(boards.map(({ pieces }) => pieces.join())).size).toBe(1000);
  expect(
    boards.every(({ pieces, turn }) => turn === "w" && pieces.filter(Boolean).length === 32),
  ).toBe(true);
  expect(seededOpenings(3)(999)).toEqual(opening(999));
  expect(seededOpenings(4)(0)).not.toEqual(opening(0));
});

const HEADING = {
  event: "t",
  date: new Date(0),
  round: 1,
  player: 'my "7B"\\\n',
  opponent: "x",
  openingPlies: 1,
};

test("PGN has the result of a mate, and a name stays inside its quotes", () => {
  const state = { ...position(START_FEN, "f2f3 e7e5 g2g4 d8h4"), side: "w" as const };
  const pgn = makePgn(state, { outcome: "loss", reason: "checkmate" }, HEADING);
  expect(pgn).toContain(
    '[White "my \\"7B\\"\\\\ "]\n[Black "x"]\n[Result "0-1"]\n[Termination "normal"]',
  );
  expect(pgn).toContain("\n\n1. f3 {end of opening} 1... e5 2. g4 Qh4# {loss: checkmate} 0-1\n\n");
});

test.each([
  [
    { outcome: "illegal_move", reason: "own_piece", message: '} 1-0 {"a":1}' },
    "1-0",
    "rules infraction",
  ],
  [{ outcome: "time_limit" }, "1-0", "time forfeit"],
  [{ outcome: "draw", reason: "max_plies" }, "1/2-1/2", "adjudication"],
  [{ outcome: "fault" }, "*", "unterminated"],
] as const)("%j for Black is %s by %s", (ending, result, termination) => {
  const pgn = makePgn(
    { ...position("4k3/8/8/8/8/8/8/4K2R b K - 0 12", "e8d8 e1g1"), side: "b" },
    ending,
    HEADING,
  );
  expect(pgn).toContain(
    `[Result "${result}"]\n[SetUp "1"]\n[FEN "4k3/8/8/8/8/8/8/4K2R b K - 0 12"]\n[Termination "${termination}"]`,
  );
  expect(pgn).toMatch(/\n12\.\.\. Kd8 \{end of opening\} 13\. O-O \{[a-z_: ]+\} \S+\n\n$/);
});
