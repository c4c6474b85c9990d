import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { expect, test } from "vitest";
import { z } from "zod";
import { Judged } from "../../../src/core/judged.ts";
import { checkTask, InputError, resume, run, runChess, runMaze } from "../../../src/index.ts";
import { chatServer } from "../../support/chat.ts";
import { count } from "../../support/count.ts";
import { readJson, readLines, scratch, scratchFile, story } from "../../support/files.ts";
import { SAMPLE_SOLUTION } from "../../support/maze.ts";

const play = (task: any, settings: object = {}, options = {}): Promise<any> =>
  run(task, { policy: "solver", episodes: 3, out: scratch(), ...settings } as any, options);

test("five functions make a task whose starts depend on the seed and the episode alone", async () => {
  const [one, two, other] = [
    await play(count, { episodes: 20 }),
    await play(count, { episodes: 20, parallel: 4 }),
    await play(count, { episodes: 20, seed: 1 }),
  ];
  expect(one).toMatchObject({ command: "count", status: "finished", outcomes: { success: 20 } });
  expect(story(two.folder)).toEqual(story(one.folder));
  expect(story(other.folder)).not.toEqual(story(one.folder));
  const [system, user] = readLines(one.folder, "steps.jsonl")[0].prompt;
  expect([system.content, user.content]).toEqual([
    expect.stringMatching(/Observe:.*Orient:.*Decide:.*Act:/s),
    expect.stringMatching(/^\d left\.$/),
  ]);
});

test.each([
  ["strict", { illegal_move: 3 }, 0],
  ["retry", { success: 3 }, 1],
  ["constrained", { step_limit: 3 }, 1],
])(
  "the %s guard serves a plug-in's task, with the task's own reason",
  async (guard, outcomes, laterCalls) => {
    const { model } = await chatServer((messages) =>
      /is too greedy/.test(messages.at(-1).content) ? "Act: take one" : "Act: take two",
    );
    const task = {
      ...count,
      check: (_: any, action: string) =>
        action === "take two" ? "that is too greedy." : undefined,
    };
    const summary = await play(task, { policy: "model", model, guard, maxSteps: 6 });
    expect(summary).toMatchObject({ outcomes, unaided: { legalSteps: { rate: 0 } } });
    const [step] = readLines(summary.folder, "steps.jsonl");
    expect([step.firstRejection.message, step.calls?.length ?? 0]).toEqual([
      "that is too greedy.",
      laterCalls,
    ]);
  },
);

test("a model given as an object plays the prompt chain", async () => {
  const model = { name: "parrot", complete: () => "take one" };
  const summary = await play(count, { policy: "chain", model, episodes: 1 });
  expect(summary).toMatchObject({ model: "parrot", successRate: 1 });
  expect(readLines(summary.folder, "steps.jsonl")[0].calls).toHaveLength(8);
});

test("a back end opens the models of its scheme, and no other is guessed at", async () => {
  const plugins = [
    {
      models: {
        echo: {
          open: ({ model }: any) => ({ complete: () => ({ text: `Act: ${model.slice(5)}` }) }),
        },
      },
    },
  ];
  expect(await play(count, { policy: "model", model: "echo:take one" }, { plugins })).toMatchObject(
    { successRate: 1 },
  );
  await expect(play(count, { policy: "model", model: "echo:wait" })).rejects.toThrow(
    "nothing opens echo: models",
  );
});

test("a function decides a maze that is given as a value, and its text is judged like a reply", async () => {
  const map = { grid: ["A..#.", ".#.O.", "..#.T"] };
  const moves = [...SAMPLE_SOLUTION];
  const solved = await runMaze({ map, policy: () => moves.shift()!, out: scratch() });
  expect(solved).toMatchObject({ successRate: 1, pathLength: { mean: 8 } });
  const refused = await runMaze({
    map: "A#OT\n....",
    policy: () => "Act: move(0,1)",
    out: scratch(),
  });
  expect(refused).toMatchObject({
    outcomes: { collision: 1 },
    unaided: { legalSteps: { rate: 0 } },
  });
  expect(readLines(refused.folder, "steps.jsonl")).toMatchObject([
    { action: null, attempted: "move(0,1)" },
  ]);
  await expect(runMaze({ map: [{ grid: ["A#OT"] }] })).rejects.toThrow(/^map 0.*unsolvable/);
});

test("a policy never sees a benchmark's key", async () => {
  const seen: object[] = [];
  const policy = ({ state, legalActions }: any) => (seen.push(state), legalActions[0]);
  expect(await play("spod", { policy, tasks: "DR", items: 1, episodes: undefined })).toMatchObject({
    status: "finished",
    mistakes: {},
  });
  expect(Object.keys(seen[0]!)).toEqual(["task", "turn", "turns", "question", "options"]);
});

test("a policy is given some of the actions of many agents, without waiting for all", async () => {
  const counts: number[] = [];
  const policy = ({ legalActions }: any) => (counts.push(legalActions.length), legalActions.at(-1));
  const summary = await play("control", {
    policy,
    tasks: "MCF",
    size: 9,
    episodes: 1,
    maxSteps: 1,
  });
  expect([summary.outcomes, counts]).toEqual([{ step_limit: 1 }, [1000]]);
});

test("a loss is no success unless the task says so, and figures get intervals", async () => {
  const task = {
    ...count,
    ending: ({ left }: any) => (left === 0 ? "loss" : undefined),
    figures: ({ start }: any) => ({ debt: -start.left, odd: start.left % 2 === 1 }),
  };
  const { successRate, figures, folder } = await play(task, { episodes: 30 });
  const lefts = readLines(folder, "episodes.jsonl").map(({ steps }) => steps);
  expect(successRate).toBe(0);
  expect(figures.debt.mean).toBeCloseTo(-lefts.reduce((a, b) => a + b) / 30);
  expect(figures.debt.ci95[0]).toBeLessThan(figures.debt.mean);
  expect(figures.odd).toMatchObject({ count: lefts.filter((left) => left % 2).length, of: 30 });
  expect(await play({ ...task, successes: ["loss"] })).toMatchObject({ successRate: 1 });
});

test.each([
  [
    "Zod",
    z.object({
      most: z.int().max(9).default(5),
      tags: z
        .string()
        .default("a,b")
        .transform((text) => text.split(",")),
    }),
  ],
  [
    "Valibot",
    v.object({
      most: v.optional(v.pipe(v.number(), v.maxValue(9)), 5),
      tags: v.pipe(
        v.optional(v.string(), "a,b"),
        v.transform((text) => text.split(",")),
      ),
    }),
  ],
])(
  "settings by %s take text, refuse what is wrong, and resume as they were",
  async (_, settings) => {
    const task = {
      ...count,
      settings,
      start: ({ most, tags }: any) => ({ left: most + tags.length }),
    };
    const stop = new AbortController();
    const onEvent = ({ type }: any) => type === "episode" && stop.abort();
    const { folder } = await play(task, { most: "2" }, { signal: stop.signal, onEvent });
    await expect(resume(folder)).rejects.toThrow("needs the plug-in tasks.count");
    await expect(
      resume(folder, { plugins: [{ tasks: [{ ...task, teacher: () => "wait" }] }] }),
    ).rejects.toThrow("has changed");
    await resume(folder, { plugins: [{ tasks: [task] }] });
    expect(story(folder).episodes).toEqual([0, 1, 2].map((episode) => [episode, "success", 4]));
    await expect(play(task, { most: "10" })).rejects.toThrow(/^settings.most: .*9/);
    await expect(play(task, { mots: 1 })).rejects.toThrow("unknown key mots; did you mean most?");
  },
);

test("resume refuses a changed input file", async () => {
  const level = scratchFile("level.txt", "3");
  const task = { ...count, settings: z.object({ level: z.string() }), inputs: ["level"] };
  const { folder } = await play(task, { level }, { signal: AbortSignal.abort() });
  writeFileSync(level, "4");
  await expect(resume(folder, { plugins: [{ tasks: [task] }] })).rejects.toThrow(
    "inputsSha256 has changed",
  );
});

test("a schedule sees the same earlier episodes however the run is played, and can end it", async () => {
  const schedule = {
    lag: 2,
    next: (earlier: any[], episode: number) =>
      episode < 7 ? 1 + (earlier.at(-1)?.steps ?? 0) : undefined,
  };
  const task = {
    ...count,
    prepare: () => ({ episodes: 100, schedule, start: (_: number, left: number) => ({ left }) }),
  };
  const stop = new AbortController();
  const onEvent = ({ episode }: any) => episode?.episode === 2 && stop.abort();
  const { folder } = await play(
    task,
    { parallel: 4, episodes: undefined },
    { signal: stop.signal, onEvent },
  );
  expect(await resume(folder, { plugins: [{ tasks: [task] }] })).toMatchObject({
    status: "finished",
    plannedEpisodes: 7,
  });
  expect(story(folder).episodes.map(([, , steps]) => steps)).toEqual([1, 1, 2, 2, 3, 3, 4]);
});

test("a body gets only judged actions, and what it senses is what the policy is shown", async () => {
  const acts: any[] = [];
  let left = 0;
  const body = {
    open: () => ({
      reset: (start: any) => void (left = start.left),
      observe: () => ({ left }),
      act(judged: any) {
        acts.push(judged);
        left = 0;
      },
    }),
  };
  const replies = ["take all", "take one"];
  const summary = await play(count, {
    body,
    guard: "retry",
    episodes: 1,
    policy: () => replies.shift(),
  });
  expect([summary.successRate, acts.map(({ action }) => action)]).toEqual([1, ["take one"]]);
  expect(acts[0]).toBeInstanceOf(Judged);
  expect(() => new acts[0].constructor(Symbol("found legal"), {}, "take all")).toThrow(
    "only a task's rules",
  );
  await expect(play(count, { body, parallel: 2 })).rejects.toThrow("one real body");
});

test("a body carries out a built-in task's actions, in their stored spelling", async () => {
  const moves: string[] = [];
  const body = { open: () => ({ act: ({ action }: any) => void moves.push(action) }) };
  const { folder } = await runChess({
    body,
    policy: "random",
    opponent: "random",
    games: 1,
    maxPlies: 14,
    out: scratch(),
  });
  expect(moves).toEqual(readLines(folder, "steps.jsonl").map(({ action }) => action));
  expect(moves.length).toBeGreaterThan(1);
});

const forEver = () => {
  for (;;);
};
test.each<[string, object, string]>([
  ["throws", { apply: () => JSON.parse("{") }, "apply threw: "],
  [
    "throws what is no error",
    { describe: () => Promise.reject(null) },
    "describe returned a promise",
  ],
  ["loops", { apply: forEver }, "apply did not return in 0.3 s"],
  ["never answers", { teacher: () => new Promise(() => {}) }, "teacher gave no answer in 0.3 s"],
  [
    "changes its state",
    { apply: (state: any) => ((state.left -= 1), state) },
    "apply changed the state",
  ],
  [
    "changes it while describing",
    { describe: (state: any) => `${state.left--}` },
    "describe changed the state",
  ],
  ["forgets to return", { apply: () => {} }, "apply returned nothing"],
  ["returns a Set", { apply: () => ({ left: new Set() }) }, "must be JSON"],
  ["returns NaN", { apply: () => ({ left: Number.NaN }) }, "must be JSON"],
  [
    "returns true for an ending",
    { ending: () => true },
    "ending returned true, but must return an outcome",
  ],
  ["lists numbers", { legalActions: () => [1, 2] }, "legalActions returned [ 1, 2 ]"],
  [
    "draws in an unknown colour",
    { picture: () => ({ shapes: [{ kind: "disc", at: [0, 0], color: "url(x)" }] }) },
    "must return a picture",
  ],
  ["gives a figure that is text", { figures: () => ({ steps: "3" }) }, "figures returned"],
])(
  "a task that %s gives a fault that names it, and keeps the episodes before",
  async (_, broken, cause) => {
    const good: any = { ...count, picture: () => ({}), figures: () => ({}) };
    let isBroken = false;
    const switched = Object.entries<any>(broken).map(([key, bad]) => [
      key,
      (...args: any[]) => (isBroken ? bad : good[key])(...args),
    ]);
    const task = { ...good, ...Object.fromEntries(switched) };
    // Only the cases about time have a short limit, so that a busy machine fails no other.
    const limits = cause.includes("0.3 s") ? { stepTimeout: 0.3 } : {};
    const summary = await play(task, limits, {
      onEvent: ({ type }: any) => (isBroken ||= type === "episode"),
    });
    expect(summary).toMatchObject({
      status: "fault",
      outcomes: { success: 1, fault: 1 },
      successRate: 1,
    });
    expect(summary.fault).toContain("episode 1: plug-in tasks.count, task count: ");
    expect(summary.fault).toContain(cause);
    isBroken = false;
    expect(await resume(summary.folder, { plugins: [{ tasks: [task] }] })).toMatchObject({
      outcomes: { success: 3 },
    });
  },
);

test.each<[any, string]>([
  [() => undefined, "returned undefined, but must return text"],
  [({ state }: any) => String(state.left--), "threw: Cannot assign"],
  [() => new Promise(() => {}), "gave no answer"],
  [({ ask }: any) => ask([]), "does not set usesModel"],
])("a broken policy is a fault, never a mistake: %#", async (policy, cause) => {
  const summary = await play(count, {
    policy,
    ...(cause === "gave no answer" && { stepTimeout: 0.3 }),
  });
  expect(summary).toMatchObject({
    outcomes: { fault: 1 },
    successRate: null,
    fault: expect.stringContaining(cause),
  });
  expect(readJson(summary.folder, "run.json").plugins.map(({ name }: any) => name)).toContain(
    "policies.function",
  );
});

test.each<[any, object, string]>([
  [{ ...count, apply: undefined }, {}, "tasks.0.apply: expected a function"],
  [{ ...count, name: "../up" }, {}, "expected a name"],
  [{ ...count, name: "maze" }, {}, "SODA already has a task maze"],
  [{ ...count, settings: { most: 3 } }, {}, "expected a Standard Schema"],
  [{ ...count, settings: z.object({ seed: z.int() }) }, {}, "every run has a setting named seed"],
  [{ ...count, teacher: undefined }, {}, "has no teacher"],
  [count, { policy: "eagre" }, 'expected one of model, chain, solver, random, got "eagre"'],
  [count, { processes: 2 }, "put it in a plug-in file"],
  [count, { policy: "model" }, "give --model"],
])(
  "a misshapen plug-in or setting is refused before a folder exists: %#",
  async (task, settings, cause) => {
    const out = join(scratch(), "run");
    const error = await play(task, { ...settings, out }).catch((thrown) => thrown);
    expect([error instanceof InputError, error.message, existsSync(out)]).toEqual([
      true,
      expect.stringContaining(cause),
      false,
    ]);
  },
);

test.each<[object, string]>([
  [{ start: () => ({ left: 1 + Math.random() }) }, "start differs for one seed"],
  [{ apply: () => ({ left: 1 + Math.random() }) }, "apply differs between two calls"],
  [{ describe: () => `${Math.random()}` }, "describe differs"],
  [{ legalActions: () => ["wait", "wait"] }, "lists an action twice"],
  [{ check: () => "no." }, "is refused by check"],
  [{ parse: () => "wait" }, "is read as wait, not as take one"],
  [{ teacher: () => "take two" }, "the teacher chose take two"],
  [{ start: () => ({ left: new Map() }) }, "must be JSON"],
  [{ record: () => ({}), restore: () => ({ left: 9 }) }, "a stored state is described otherwise"],
])("checkTask finds a mistake: %#", async (broken, cause) => {
  await expect(checkTask({ ...count, ...broken } as any)).rejects.toThrow(cause);
});
