import fc from "fast-check";
import { expect, test } from "vitest";
import { START_FEN } from "../../../src/tasks/chess/rules/board.ts";
import { gameFrom } from "../../../src/tasks/chess/rules/game.ts";
import { chessWorld } from "../../../src/tasks/chess/rules/world.ts";
import { mazeWorld } from "../../../src/tasks/maze/rules/world.ts";
import { SAMPLE } from "../../support/maze.ts";

const WORDS =
  "no|wait|not|maybe|Act:|Answer:|so.|if|it is blocked,|I choose|Act -|**Move**|instead|the route is|?";

test.each<[any, any, string[]]>([
  [mazeWorld, SAMPLE, ["move(0,1)", "move(1,0)", "move(0,9)", "pick", "drop(0,0)", "move(0,1) no"]],
  [
    chessWorld({ showHistory: false, showLegalMoves: false }),
    { game: gameFrom(START_FEN), side: "w" },
    ["e2e4", "Nf3", "e4", "e2e5", "resign", "e2 e4"],
  ],
])(
  "a reply in the asked form is read as it is when a line end makes it be weighed: %#",
  (world, state, actions) => {
    const words = fc
      .array(fc.constantFrom(...WORDS.split("|"), ...actions), { minLength: 1, maxLength: 6 })
      .map((some) => some.join(" "));
    fc.assert(
      fc.property(
        words,
        words,
        words,
        fc.constantFrom(...actions),
        (observe, orient, decide, act) => {
          const reply = `Observe: ${observe}\nOrient: ${orient}\nDecide: ${decide}\nAct: ${act}`;
          expect(world.parse(reply, state)).toEqual(world.parse(`${reply}\n`, state));
        },
      ),
      { numRuns: 1500 },
    );
  },
);
