import fc from "fast-check";
import { expect, test } from "vitest";
import { mazeWorld } from "../../../src/tasks/maze/rules/world.ts";
import { expectLinear } from "../../support/growth.ts";
import { SAMPLE } from "../../support/maze.ts";

function read(reply: string) {
  const { action, rejection } = mazeWorld.parse(reply, SAMPLE);
  return rejection ? rejection.reason : mazeWorld.spell(action);
}

test.each([
  "move(1,2)",
  "move [1,2]",
  "Move(1, 2)",
  "MOVE ( 1 , 2 )",
  "move 1 2",
  "move_to(1,2)",
  "move((1, 2))",
  "move(row=1, col=2)",
  "Move the arm to cell (1, 2).",
  "Move down to (1,2)",
  "move from (0,2) to (1,2)",
  "**Act:** `move(1,2)`",
  "**Act**: **move** (1,2)",
  "### Orient\nmove(0,0) is blocked\n### Act\nmove(1,2)",
  "1. **Observe:** x\n2. **Orient:** y\n3. **Decide:** move(0,1), then on\n4. **Act:** move(1,2)",
  "Observe: here. Orient: there. Decide: move(0,1). Act: move(1,2)",
  "```\nmove(1,2)\n```",
  '{"action": "move", "cell": [1, 2]}',
  '{"thought": "not move(0,0)", "action": "move(1,2)"}',
  "Plan: 1. move(1,2) 2. pick(1,2) 3. move(2,2) 4. drop(2,2)",
  "Here is my plan.\n1. Move [1,2]\n2. Pickup [1,2]\nThat is all.",
  "Act:\n1. move(1,2)\n2. move(1,3)",
  "move(1,2)\nmove(1,3)\npick(1,3)",
  "<think>move(0,0)? Act: move(0,1)</think>\nmove(1,2)",
  "move(0,0) seems good</think>move(1,2)",
  "Act: move(0,1)\nWait, that is wrong.\nAct: move(1,2)",
  "Act: move(1,2)\n\nThen I will move(1,3).",
  "<answer>move(1,2)</answer>",
  "\\boxed{\\text{move}(1,2)}",
  "I cannot move(1,1), so I will move(1,2).",
  "I could move(0,1) here, or move(1,0) there.\nmove(1,2)",
  "Observe: x\r\nAct:\r\nmove(1,2)\r\n",
])("%j is move(1,2)", (reply) => expect(read(reply)).toBe("move(1,2)"));

test.each([
  ["Pickup [1,3]", "pick(1,3)"],
  ["pick up the object at (1,3)", "pick(1,3)"],
  ["Act: drop", "drop(0,0)"],
  ["pick()", "pick(0,0)"],
  ["move(-1,0)", "move(-1,0)"],
  ["move(10,63)", "move(10,63)"],
])("%j is %s", (reply, action) => expect(read(reply)).toBe(action));

test.each([
  "",
  "<think>move(1,2)</think>",
  "<think>move(1,2)",
  "<think>Act: move(1,2)</think> I am not sure.",
  "<think>a</think><think>move(1,2)",
  "<THINKING>move(1,2)</THINKING>",
  "Observe: x\nOrient: y\nDecide: move(1,2)",
  "Decide: move(1,2)\nAct: none",
  "Decide: the best move: move(1,2)",
  "Orient: a wall. Action: move(1,2) would hit it\nDecide: unsure",
  "Decide:\nPlan: 1. move(1,2)",
  "Do not move(1,2).",
  "remove(1,2)",
  "move(1.5,2)",
  "move(1,2.5)",
  "move(1,2,3)",
  "move(row,col)",
  "move",
  "I do not know what to pick",
])("%j holds no action", (reply) => expect(read(reply)).toBe("no_action"));

test.each(["I might move(0,1), though I like move(1,0) too.", "Act: move(0,1) or move(1,0)"])(
  "%j is ambiguous",
  (reply) => expect(read(reply)).toBe("ambiguous"),
);

test("whatever the thinking says, it changes nothing", () => {
  const piece = fc.oneof(
    fc.string(),
    fc.constantFrom("move(0,1)", "\nAct: move(0,1)\n", "1. pick(0,0)"),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const thinking = `<think>${pieces.join(" ")}`;
      expect([
        read(thinking),
        read(`${thinking}</think>`),
        read(`${thinking}</think>move(1,2)`),
      ]).toEqual(["no_action", "no_action", "move(1,2)"]);
    }),
  );
});

test.each([" ", "move ", "move(1,", "*", "Act:", "\n", "1. ", "not ", "<think>"])(
  "a reply of %j over and over is read in linear time",
  (piece) =>
    expectLinear(50_000, (count) => () => expect(read(piece.repeat(count))).toBe("no_action")),
);
