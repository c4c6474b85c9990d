import { expect, test } from "vitest";
import { runMaze } from "../../src/index.ts";
import { onlyRepeats } from "../../src/llm/llama/repetition.ts";
import { readLines, scratch } from "../support/files.ts";

const times = (count: number, write: (i: number) => string, between = "") =>
  Array.from({ length: count }, (_, i) => write(i)).join(between);
const grid = (cell: string, between: string) =>
  times(64, () => times(64, () => cell, between), "\n");
const PASSAGE =
  "Wait, let me check that again. The arm is at (2,3), and the object lies two rows below it, so moving down would help, unless an obstacle blocks this way.\n\n";

/** Whether it would be stopped anywhere along the way. */
const isStopped = (text: string) =>
  Array.from({ length: 40 }, (_, i) => text.slice(0, (text.length * (i + 1)) / 40)).some(
    onlyRepeats,
  );

test.each([
  ["an empty 64×64 grid, drawn twice", `${grid(".", " ")}\n`.repeat(2)],
  ["that grid in words", grid("free", " | ")],
  ["that grid as one line of zeros", grid("0", ", ").replaceAll("\n", ", ")],
  [
    "one sentence for each step of a corridor",
    "Next I move one cell to the right, as it is free.\n".repeat(63),
  ],
  [
    "a winding route in words",
    times(16, () => `${"right, ".repeat(63)}down, down, ${"left, ".repeat(63)}down, down, `),
  ],
  ["a search of every cell", times(4096, (i) => `(${i >> 6},${i & 63})`, " ")],
  [
    "the neighbours of each cell of a small grid, many times",
    times(300, (i) => `(${i % 3},1): (0,${i % 2}) ${i}\n`),
  ],
  ["a hundred agents that stay", times(100, (i) => `${i}:stay`, ", ")],
  [
    "a map drawn again after each step",
    times(20, (i) => `${PASSAGE}${".".repeat(i)}A${".".repeat(20 - i)}\n`),
  ],
  ["a passage said three times", PASSAGE.repeat(3)],
])("%s is not stopped", (_, text) => {
  expect(isStopped(text)).toBe(false);
});

test.each([
  ["a passage", PASSAGE.repeat(7)],
  ["a line", "Act: move(0,1)\n".repeat(140)],
  ["a word", "the ".repeat(200)],
  [
    "a list that circles unevenly",
    times(200, (i) => `(1,${(i * i * i) % 7})${i % 11 ? "" : " |"}`, " "),
  ],
])("%s that only repeats is stopped", (_, text) => {
  expect(onlyRepeats(`Observe: the arm is at (0,0).\nOrient: ${text}`)).toBe(true);
});

test("the bundled model, lost in a large maze, is stopped early", async () => {
  const { folder, mistakes } = await runMaze({
    size: 10,
    trials: 2,
    robot: "none",
    out: scratch(),
  });
  const last = readLines(folder, "steps.jsonl").at(-1);
  expect([last.rejection.outcome, mistakes.repetition]).toEqual(["truncated", 1]);
  expect(last.tokens.reply).toBeLessThan(1024);
});
