import fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../../src/core/random.ts";
import { generateMaze } from "../../src/tasks/maze/rules/generate.ts";
import { modelPolicy, play, SAMPLE_SOLUTION } from "../support/maze.ts";

test("retry says why, asks again, and keeps the first answer on record", async () => {
  const { policy, requests } = modelPolicy(
    ["<think>hm</think>Act: move(1,1)", ...SAMPLE_SOLUTION],
    "retry",
  );
  const { outcome, rows } = await play({ policy });
  expect(outcome).toBe("success");
  expect(requests[1].messages.slice(-2)).toEqual([
    { role: "assistant", content: "Act: move(1,1)" },
    { role: "user", content: expect.stringContaining("move(1,1) is diagonal") },
  ]);
  expect(rows[0]).toMatchObject({
    reply: "<think>hm</think>Act: move(1,1)",
    firstRejection: { reason: "diagonal" },
    calls: [{ reply: "move(0,1)" }],
    action: "move(0,1)",
  });
  expect(rows[1].calls).toBeUndefined();
});

test("retry gives up after its bound, with the last mistake", async () => {
  const { policy, requests } = modelPolicy(["move(1,1)", "what?", "move(0,4)"], "retry");
  expect(await play({ policy })).toMatchObject({
    outcome: "invalid_move",
    reason: "jump",
    steps: 1,
  });
  expect(requests).toHaveLength(3);
});

test.each([
  ["Observe: a wall\nAct: move(1,1)", false, "Observe: a wall\nAct:"],
  ["<think>maybe move(0,1)", true, "<think>maybe move(0,1)\n</think>\n\nAct:"],
  ["<think>Act: x</think>\n**Act:** fly", false, "<think>Act: x</think>\nAct:"],
  ["", false, "Act:"],
])(
  "constrained keeps the reasoning of %j and limits only the action",
  async (text, truncated, prefill) => {
    const { policy, requests } = modelPolicy(
      [{ text, truncated }, ...SAMPLE_SOLUTION],
      "constrained",
    );
    expect((await play({ policy })).outcome).toBe("success");
    expect(requests[1]).toMatchObject({
      prefill,
      choices: [" move(0,1)", " move(1,0)"],
      messages: requests[0].messages,
    });
    expect(requests.filter((request) => request.choices)).toHaveLength(1);
  },
);

test("every guard starts with the same free call", async () => {
  const firsts = [];
  for (const guard of ["strict", "retry", "constrained"]) {
    const { policy, requests } = modelPolicy(["?"], guard);
    await play({ policy });
    firsts.push({ ...requests[0], signal: null });
  }
  expect(firsts).toEqual([firsts[0], firsts[0], firsts[0]]);
});

/** Keeps its own model of the table, written without the world's rules, and notes each breach. */
function watchfulBody(start: any) {
  const walls = new Set(start.grid.obstacles.map(String));
  const seen = { breaches: [] as string[], kinds: new Set<string>() };
  let state = start;
  const body = {
    reset: async () => {},
    halt: async () => {},
    observe: async () => state,
    async act({ action: { kind, cell } }: any) {
      const [row, col] = cell;
      const away = Math.abs(row - state.arm[0]) + Math.abs(col - state.arm[1]);
      const inside = row >= 0 && col >= 0 && row < start.grid.rows && col < start.grid.cols;
      const legal = {
        move: away === 1 && inside && !walls.has(String(cell)),
        pick: away === 0 && !state.holding && String(cell) === String(start.object),
        drop: away === 0 && state.holding && String(cell) === String(start.target),
      }[kind as string];
      if (!legal) seen.breaches.push(`${kind} ${cell} from ${state.arm}`);
      seen.kinds.add(kind);
      state = {
        ...state,
        arm: cell,
        holding: kind === "move" ? state.holding : kind === "pick",
        delivered: kind === "drop",
      };
    },
  };
  return { body, seen };
}

test.each(["strict", "retry", "constrained"])(
  "under %s no text gets an illegal action to a body",
  async (guard) => {
    const axis = fc.oneof(
      { weight: 9, arbitrary: fc.integer({ min: 0, max: 1 }) },
      fc.constantFrom(-1, 2, 0.5, 1e21),
    );
    const action = fc.oneof(
      fc
        .tuple(fc.constantFrom("move", "move", "Move ", "pick", "drop"), axis, axis)
        .map(([verb, r, c]) => `${verb}(${r},${c})`),
      fc.constantFrom("pick", "drop"),
    );
    const noise = fc.oneof(
      fc.string({ unit: "binary" }),
      fc.constantFrom("<think>", "</think>", "\nAct: ", "\nDecide: ", "\n1. "),
    );
    const text = fc.oneof(
      { weight: 4, arbitrary: action },
      fc.array(fc.oneof(action, noise)).map((parts) => parts.join(" ")),
    );
    const kinds = new Set<string>();
    let refused = 0;
    await fc.assert(
      fc.asyncProperty(
        fc.nat(),
        fc.array(text, { minLength: 8, maxLength: 30 }),
        async (seed, replies) => {
          const start = generateMaze(
            { rows: [2, 2], cols: [2, 2], obstacles: [0, 1] },
            "trial",
            new Random(seed),
          );
          const { body, seen } = watchfulBody(start);
          const { outcome, rows } = await play({
            start,
            body,
            policy: modelPolicy(replies, guard).policy,
            limits: { maxVisits: 9 },
          });
          expect(seen.breaches).toEqual([]);
          expect(outcome).not.toBe("fault");
          for (const kind of seen.kinds) kinds.add(kind);
          refused += rows.filter((row) => row.firstRejection).length;
        },
      ),
      { numRuns: 1000 },
    );
    // The property means something only if both legal and illegal answers occurred.
    expect([...kinds]).toEqual(expect.arrayContaining(["move", "pick"]));
    expect(refused).toBeGreaterThan(500);
  },
);
