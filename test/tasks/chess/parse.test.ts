import fc from "fast-check";
import { expect, test } from "vitest";
import { START_FEN } from "../../../src/tasks/chess/rules/board.ts";
import { position, world } from "../../support/chess.ts";
import { modelPolicy, play } from "../../support/maze.ts";

const START = position();
const ITALIAN = position(START_FEN, "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5");
const BLACK = position(START_FEN, "e2e4");
const PROMOTION = position("7k/P7/8/8/8/8/8/K7 w - - 0 1");
const TWO_KNIGHTS = position("4k3/8/8/8/8/5N2/8/1N2K3 w - - 0 1");
const B_FILE = position("4k3/8/8/8/8/2p5/1P6/4B1K1 w - - 0 1");
const PINNED = position("4r1k1/8/8/8/8/8/4N3/4K3 w - - 0 1");

/** The move if it is legal, else why not. */
function verdict(reply: string, state: any) {
  const { action, rejection } = world.parse(reply, state);
  return (rejection ?? world.check(state, action))?.reason ?? action;
}

test.each([
  ["e2e4", START, "e2e4"],
  ["E2E4", START, "e2e4"],
  ["e2-e4", START, "e2e4"],
  ["Act: e2 e4", START, "e2e4"],
  ["I move the pawn from e2 to e4.", START, "e2e4"],
  [" e4", START, "e2e4"],
  ["1. e4", START, "e2e4"],
  ["1. e4 e5 2. Nf3", START, "e2e4"],
  ["**Act:** `Nf3!`", START, "g1f3"],
  ["Ng1-f3", START, "g1f3"],
  ["Knight to f3", START, "g1f3"],
  ["bestmove d2d4", START, "d2d4"],
  ['{"move": "d2d4"}', START, "d2d4"],
  ["e2e4 is bad, d2d4", START, "d2d4"],
  ["<answer>e2e4</answer> or rather <answer>d2d4</answer>", START, "d2d4"],
  ["Observe: Ke1 is safe\nOrient: e2e4?\nDecide: Nf3\nAct: c2c4", START, "c2c4"],
  ["N f6", BLACK, "g8f6"],
  ["1...nf6", BLACK, "g8f6"],
  ["My king needs shelter, so I will play O-O", ITALIAN, "e1g1"],
  ["0-0", ITALIAN, "e1g1"],
  ["o-o", ITALIAN, "e1g1"],
  ["Bxf7+", ITALIAN, "c4f7"],
  ["a7a8n", PROMOTION, "a7a8n"],
  ["a8=Q+", PROMOTION, "a7a8q"],
  ["Nbd2", TWO_KNIGHTS, "b1d2"],
  ["bxc3", B_FILE, "b2c3"],
  ["Bxc3", B_FILE, "e1c3"],
])("%j is a legal move", (reply, state, move) => expect(verdict(reply, state)).toBe(move));

test.each([
  ["--", START, "null_move"],
  ["null", START, "null_move"],
  ["do not play e2e4", START, "no_action"],
  ["<think>maybe e2e4", START, "no_action"],
  ["Decide: e2e4", START, "no_action"],
  ["Both e2e4 and d2d4 look fine to me.", START, "ambiguous"],
  ["Nd2", TWO_KNIGHTS, "ambiguous"],
  ["1-0", START, "resigned"],
  ["I resign.", START, "resigned"],
  ["e5e9", START, "off_board"],
  ["e3e4", START, "no_such_piece"],
  ["e7e5", START, "no_such_piece"],
  ["Bg1f3", START, "no_such_piece"],
  ["Qh5", PROMOTION, "no_such_piece"],
  ["g1e2", START, "own_piece"],
  ["f1c1", position("4k3/8/8/8/8/8/8/K4B2 w - - 0 1"), "wrong_pattern"],
  ["e2e5", START, "wrong_pattern"],
  ["e2d3", START, "wrong_pattern"],
  ["Nf4", START, "wrong_pattern"],
  ["f1c4", START, "path_blocked"],
  ["Bc4", START, "path_blocked"],
  ["e4e5", ITALIAN, "path_blocked"],
  ["e2c3", PINNED, "king_in_check"],
  ["Nc3", PINNED, "king_in_check"],
  ["a7a8", PROMOTION, "bad_promotion"],
  ["a8", PROMOTION, "bad_promotion"],
  ["a7a8k", PROMOTION, "bad_promotion"],
  ["e2e4q", START, "bad_promotion"],
  ["O-O", START, "bad_castling"],
  ["O-O-O", ITALIAN, "bad_castling"],
  ["e1h1", ITALIAN, "bad_castling"],
  ["e1g1", position("4kr2/8/8/8/8/8/8/4K2R w K - 0 1"), "bad_castling"],
])("%j is refused", (reply, state, reason) => expect(verdict(reply, state)).toBe(reason));

test("a reply cut off while thinking is truncated, and moves nothing", async () => {
  const { policy } = modelPolicy([{ text: "<think>maybe e2e4", truncated: true }], "strict", world);
  expect(await play({ world, start: START, policy })).toMatchObject({
    outcome: "truncated",
    state: { game: { moves: [] } },
  });
});

test("any text is a legal move or a named refusal, and a legal one adds exactly one ply", () => {
  const piece = fc.constantFrom(
    ..."abcdefghKQRBNx12345678 -=O0\n".split(""),
    "e2",
    "e4",
    "f3",
    "g1",
    "e2e4",
    "Act: ",
  );
  let accepted = 0;
  fc.assert(
    fc.property(
      fc.constantFrom(START, ITALIAN, PROMOTION),
      fc.array(piece, { maxLength: 6 }),
      (state, pieces) => {
        const result = verdict(pieces.join(""), state)!;
        if (!state.game.legal.includes(result)) {
          expect(result).toMatch(/^[a-z_]+$/);
          return;
        }
        accepted += 1;
        expect(world.apply(state, result as any).game.moves).toEqual([...state.game.moves, result]);
      },
    ),
    { numRuns: 3000 },
  );
  expect(accepted).toBeGreaterThan(20);
});
