import fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../../../src/core/random.ts";
import { mazeExample } from "../../../src/tasks/maze/rules/examples.ts";
import { generateMaze } from "../../../src/tasks/maze/rules/generate.ts";
import { applyAction, checkAction, legalActions } from "../../../src/tasks/maze/rules/rules.ts";
import { bestActions, regretOf, stepsToGo } from "../../../src/tasks/maze/rules/solver.ts";
import { teachMaze } from "../../../src/tasks/maze/rules/teacher.ts";
import { mazeWorld } from "../../../src/tasks/maze/rules/world.ts";
import { SAMPLE, SAMPLE_SOLUTION } from "../../support/maze.ts";

const actionIn = (text: string) => mazeWorld.parse(text, SAMPLE).action!;
const after = (steps: number) =>
  SAMPLE_SOLUTION.slice(0, steps).map(actionIn).reduce(applyAction, SAMPLE);
const anyMaze = fc
  .nat()
  .map((seed) =>
    generateMaze({ rows: [1, 9], cols: [1, 9], density: [0, 0.5] }, "trial", new Random(seed)),
  );

test.each([
  [0, "move(0,0)", "standstill"],
  [0, "drop(0,0)", "not_holding"],
  [3, "pick(1,3)", "not_at_arm"],
  [5, "pick(1,3)", "already_holding"],
  [5, "drop(1,3)", "off_target"],
  [6, "drop(2,4)", "not_at_arm"],
  [7, "move(2,5)", "off_grid"],
  [4, "move(1,4)", undefined],
  [7, "drop(2,4)", undefined],
])("after %i steps, %s gives %s", (steps, action, reason) => {
  expect(checkAction(after(steps), actionIn(action))?.reason).toBe(reason);
});

test("regret is the steps that an action adds", () => {
  expect(stepsToGo(SAMPLE)).toBe(8);
  expect(["move(0,1)", "move(1,0)"].map((text) => regretOf(SAMPLE, actionIn(text)))).toEqual([
    0, 2,
  ]);
  expect(regretOf(after(4), actionIn("move(1,4)"))).toBe(2);
});

test("the solver agrees with a blind search over legal actions", () => {
  fc.assert(
    fc.property(anyMaze, (start) => {
      const seen = new Set<string>();
      let [steps, states] = [0, [start]];
      for (; !states.some((state) => state.delivered); steps++) {
        states = states
          .flatMap((state) => legalActions(state).map((action) => applyAction(state, action)))
          .filter(
            ({ arm, holding, delivered }) =>
              seen.size < seen.add(`${arm.join()}${holding}${delivered}`).size,
          );
        expect(states).not.toEqual([]);
      }
      expect(stepsToGo(start)).toBe(steps);
    }),
  );
});

test("the teacher's replies solve any maze on a shortest path", () => {
  fc.assert(
    fc.property(anyMaze, (start) => {
      let state = start;
      for (let left = stepsToGo(start); left > 0; left--) {
        const { action } = mazeWorld.parse(teachMaze(state), state);
        expect(checkAction(state, action!)).toBeUndefined();
        expect(bestActions(state)).toContainEqual(action);
        state = applyAction(state, action!);
      }
      expect(state.delivered).toBe(true);
    }),
  );
});

test("the teacher shows its wave and route", () => {
  expect(teachMaze(after(2))).toBe(`Observe: arm at (0,2), must fetch the object at (1,3)
Orient: free cells by distance from there: (1,3) | (1,2) (1,4) (2,3) | (0,2)
Decide: route (1,2) (1,3)
Act: move(1,2)`);
});

test("the prompt gives the state and nothing from the solver", () => {
  expect(mazeWorld.describe(after(5)).at(-1)?.content).toBe(`Grid: 3 rows, 5 columns
Obstacles: (0,3) (1,1) (2,2)
Target: (2,4)
Object: held by the arm
Arm: (1,3)
What is the next action? Give Observe, Orient, Decide and Act.`);
  expect(mazeWorld.describe(after(5)).slice(0, -1)).toEqual(
    mazeWorld.describe(SAMPLE).slice(0, -1),
  );
});

test("default mazes have 2 to 5 obstacles, each count about as often", () => {
  const counts = [0, 0, 0, 0, 0, 0];
  for (let seed = 0; seed < 1000; seed++) {
    const { grid, arm, object, target } = generateMaze(
      { rows: [5, 5], cols: [5, 5] },
      "trial",
      new Random(seed),
    );
    expect(new Set([arm, object, target].map(String)).size).toBe(3);
    counts[grid.obstacles.length] += 1;
  }
  expect(counts.map((count) => Math.round(count / 250))).toEqual([0, 0, 1, 1, 1, 1]);
});

test("the largest and densest mazes are solvable too", () => {
  const start = generateMaze(
    { rows: [64, 64], cols: [64, 64], density: [0.8, 0.8] },
    "trial",
    new Random(1),
  );
  expect(start.grid.obstacles).toHaveLength(3277);
  expect(stepsToGo(start)).toBeLessThan(Infinity);
});

test("no trial shares its layout and target with any training example", () => {
  const shape = { rows: [3, 3], cols: [3, 3], obstacles: [0, 1] } as const;
  const layoutOf = (messages: readonly any[]) => messages[3].content.split("\nObject")[0];
  const [trained, tried] = [new Set(), new Set()];
  for (let seed = 0; seed < 3000; seed++) {
    trained.add(
      layoutOf(mazeExample({ ...shape, corridors: 0, retryShare: 0 }, new Random(seed)).messages),
    );
    tried.add(layoutOf(mazeWorld.describe(generateMaze(shape, "trial", new Random(seed)))));
  }
  expect([...tried].filter((layout) => trained.has(layout))).toEqual([]);
  // Between them they hold every such layout, so the samples were large enough to collide.
  expect(trained.size + tried.size).toBe(9 + 9 * 8);
});
