import fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../../../src/core/random.ts";
import {
  courseBetween,
  doorAfter,
  freeArea,
  greatCircle,
  rotate,
  sectorOf,
  shortestPaths,
  slide,
  travel,
} from "../../../src/tasks/spod/rules/formulas.ts";
import { drawItem } from "../../../src/tasks/spod/rules/item.ts";
import { shortestPath } from "../../../src/tasks/spod/rules/kinds/graph.ts";
import {
  LETTERS,
  SPOD_CATEGORIES,
  type SpodCategory,
} from "../../../src/tasks/spod/rules/names.ts";
import { parseChoice } from "../../../src/tasks/spod/rules/parse.ts";
import { flawIn, teachItem } from "../../../src/tasks/spod/rules/teacher.ts";
import { expectLinear } from "../../support/growth.ts";

const near = (values: number[], digits = 2) => values.map((value) => expect.closeTo(value, digits));
const draw = (task: SpodCategory, i: number, turns?: number) =>
  drawItem(task, "trial", new Random("test", task, i), turns);

test("the formulas give answers that are known by hand, or printed in the paper", () => {
  expect(courseBetween([1, 1], [4, 5])).toEqual(near([36.87, 5]));
  expect([22, 23, 293.3, 338].map(sectorOf)).toEqual(["N", "NE", "NW", "N"]);
  expect(
    travel(
      [1, 0],
      [
        [90, 2],
        [225, Math.SQRT2],
      ],
    ),
  ).toEqual(near([2, -1]));
  // A quarter of the equator, and then the paper's DPR example.
  expect(greatCircle([0, 0], [90, 0])).toEqual(near([90, (6371 * Math.PI) / 2]));
  expect(greatCircle([120.030685, 30.246885], [120.31738, 30.40499])).toEqual(near([57.35, 32.65]));
  expect(rotate([1, 0, 0], [0, 0, 5], 90)).toEqual(near([0, 1, 0]));
  expect(rotate([1, 0, 0], [1, 1, 1], 120)).toEqual(near([0, 1, 0]));
  expect(slide([1, 7], 3, 90, 8)).toEqual(near([1, 8]));
  expect(slide([1, 7], 4, 240, 8)).toEqual(near([0, 3.536]));
  expect(freeArea([4, 5], [[1, 2]], [1])).toBeCloseTo(18 - Math.PI);
  expect(doorAfter(["a", "b", "a", "c"], ["a", "c", "a", "b"])).toBe(3);
  expect(doorAfter(["a", "b", "a", "b"], ["b", "a", "b", "a"])).toBeUndefined();
  const square = ["PQ", "QR", "RT", "TP"].map(([a, b]) => [a, b] as const);
  expect(shortestPaths(square, "P", "R").map((path) => path.join(""))).toEqual(["PQR", "PTR"]);
});

test.each(SPOD_CATEGORIES)(
  "%s: a seed repeats, and the working reaches the one right option",
  (task) => {
    expect(JSON.stringify(draw(task, 0))).toBe(JSON.stringify(draw(task, 0)));
    for (let i = 0; i < 25; i++) {
      const item = draw(task, i);
      expect(item.turns).toHaveLength(task.endsWith("M") ? 10 : 1);
      expect(item.turns.filter(({ options }) => new Set(options).size !== 4)).toEqual([]);
      expect(flawIn(task, item.turns, teachItem(item))).toBeUndefined();
    }
  },
);

test("no rule that ignores the question beats guessing", () => {
  const turns = SPOD_CATEGORIES.flatMap((task) =>
    Array.from({ length: 80 }, (_, i) => draw(task, i)).flatMap((item) => item.turns.slice(-2)),
  );
  const lastNumber = (option: string) => Number(option.match(/-?[\d.]+/g)?.at(-1) ?? option.length);
  const ranks = turns.map(({ options, key }) =>
    options
      .toSorted((a, b) => lastNumber(a) - lastNumber(b))
      .indexOf(options[LETTERS.indexOf(key)]),
  );
  // Of 1,360 turns, so 0.04 is 3.4 standard errors.
  for (const places of [ranks, turns.map(({ key }) => LETTERS.indexOf(key))])
    for (const place of LETTERS.keys())
      expect(
        Math.abs(places.filter((own) => own === place).length / turns.length - 0.25),
      ).toBeLessThan(0.04);
});

test("problems that recur are never in both the benchmark and the training data", () => {
  // Five steps from one of 100 points make only 102,400 walks.
  const walks = (split: "trial" | "training") =>
    Array.from(
      { length: 9000 },
      (_, i) => drawItem("MP", split, new Random(split, i)).turns[0].question,
    ).map((question) => String(question.match(/\(\d,\d\)|\d+:[NESW]/g)));
  const trials = new Set(walks("trial"));
  const training = walks("training");
  expect(new Set(training).size).toBeLessThan(training.length);
  expect(training.filter((walk) => trials.has(walk))).toEqual([]);
});

test("a graph's question shows every node that its split depends on", () => {
  const query = { nodes: ["F", "G", "H"], from: "F", to: "H" };
  expect(shortestPath.answer(query, ["F-G", "G-H"])).toBe("F G H");
  expect(
    shortestPath.answer({ ...query, nodes: [...query.nodes, "J"] }, ["F-G", "G-H"]),
  ).toBeUndefined();
});

const other = (letter: string) => (letter === "A" ? "B" : "A");
const bumped = (digit: string) => String((Number(digit) + 3) % 10);

test.each<[SpodCategory, string, (reply: string) => string]>([
  ["RD", "wrong answer", (reply) => reply.replace(/.$/, other)],
  ["RD", "reasoning and answer differ", (reply) => reply.replace(/(?<=option )./, other)],
  ["OLD", "reasoning and answer differ", (reply) => reply.replace(/(?<=Decide: )\d/, bumped)],
  ["PS", "stages out of order", (reply) => reply.replace(/(Observe.*)\n(Orient.*)/, "$2\n$1")],
  ["PS", "false step", (reply) => reply.replace(/\d(?=; rectangle)/, bumped)],
  ["MR", "false step", (reply) => reply.replace("Orient: ", "Orient: x = 77 + 1 = 78; ")],
  ["RD", "false step", (reply) => reply.replace(/[<>]/, (sign) => (sign === "<" ? ">" : "<"))],
  ["MP", "false step", (reply) => reply.replace(/\d(?=\) 3:)/, bumped)],
  ["SP", "false step", (reply) => reply.replace("reaches", "reaches Z")],
  ["DRM", "false step", (reply) => reply.replace("#1", "#1 red #1")],
  ["CMM", "lost context", (reply) => reply.replace(/(?<=I kept \()\d/, bumped)],
])("a spoilt %s reply fails the check for a %s", (task, flaw, spoil) => {
  const item = draw(task, 1);
  const replies = teachItem(item);
  expect(flawIn(task, item.turns, replies.with(-1, spoil(replies.at(-1)!)))).toBe(flaw);
});

const OPTIONS = ["(1,3)", "(2,0)", "(0,2)", "N61.1°E at 3.0 km"];

test.each([
  ["C", "C"],
  ["c.", "C"],
  ["**Answer:** (B)", "B"],
  ["\\boxed{\\text{D}}", "D"],
  ['{"answer": "B"}', "B"],
  ["C: (0,2)", "C"],
  ["Act: (2, 0)", "B"],
  ["Act: A robot would pick D", "D"],
  ["<think>Act: A</think>The answer is B.", "B"],
  ["1. A is off by one.\n2. So the correct option is **C**.", "C"],
  ["Act: B\n\nA: too far\nC: too near", "B"],
  ["Observe: A\nOrient: B\nDecide: C\nAct: D", "D"],
  ["Observe: A\nOrient: B\nDecide: C", undefined],
  ["Act: A or B", undefined],
  ["The answer is A or B", undefined],
  ["A: (1,3)\nB: (2,0)\nC: (0,2)", undefined],
  ["A\nB\nC\nD", undefined],
  ["1. Try A.\n2. Try B.", undefined],
  ["Act: E", undefined],
  ["<think>B", undefined],
])("%j chooses %s", (reply, letter) => {
  expect(parseChoice(reply, OPTIONS).action).toBe(letter);
});

test("any text gives a letter or a refusal, and long text does so quickly", () => {
  const piece = fc.constantFrom("A", "b", "Act:", "\n", " or ", "answer is ", "(", "<think>", ": ");
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const { action, rejection } = parseChoice(pieces.join(""), OPTIONS);
      return rejection ? action === undefined : LETTERS.includes(action);
    }),
  );
});

test.each(["A ", "A\n", " ", "answer is A "])("%j over and over is read in linear time", (unit) =>
  expectLinear(20_000, (count) => () => parseChoice(unit.repeat(count), OPTIONS)),
);
