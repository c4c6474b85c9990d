import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { agreementOf } from "../../src/cli/bench/agreement.ts";
import { figuresOf, outsideModelMsOf, ratiosOf } from "../../src/cli/bench/figures.ts";
import * as knobs from "../../src/cli/bench/knobs.ts";
import { openReferee, type Referee } from "../../src/cli/bench/referee.ts";
import { openRecorder, shortened } from "../../src/cli/bench/script.ts";
import { exchangesOf, fasterOf, playTurn } from "../../src/cli/bench/side.ts";
import { sodaSide } from "../../src/cli/bench/soda-side.ts";
import { tune } from "../../src/cli/bench/tuning.ts";
import { readTunings } from "../../src/cli/bench/tunings.ts";
import { Fault } from "../../src/core/errors.ts";
import { MAZE_MODEL, scratchFile } from "../support/files.ts";

const STAGE = { file: MAZE_MODEL, device: "cpu", contextSize: 512 } as const;
const { signal } = new AbortController();

describe("the agreement check", () => {
  let referee: Referee;
  beforeAll(async () => {
    referee = await openReferee(STAGE, 1);
  });
  afterAll(() => referee.close());

  const check = (content: string, ours: string, theirs: string, isCut = false) => {
    const step = { episode: 0, step: 0, prompt: [{ role: "user" as const, content }], ms: 1 };
    const sides = { a: [{ ...step, text: ours, isCut }], b: [{ ...step, text: theirs, isCut }] };
    return agreementOf(sides, referee);
  };
  const MAZE = `Grid: 5 rows, 5 columns
Obstacles: (1,4) (2,3) (3,2)
Target: (4,3)
Object: (3,0)
Arm: (2,1)
What is the next action? Give Observe, Orient, Decide and Act.`;
  const REPLY = `Observe: arm at (2,1), must fetch the object at (3,0)
Orient: free cells by distance from there: (3,0) | (2,0) (3,1) (4,0) | (1,0) (2,1)
Decide: route (2,0) (3,0)
Act: move(2,0)`;

  test("passes replies that part where the model is torn", async () => {
    // With no grid to go by, it gives the second cell 0.84 of the first one's probability.
    const begun = `Observe: arm at (0,8)
Orient: free cells by distance from there: (0,8) | (0,7) (1,8) | (0,8) (1,7)`;
    const agreement = await check("Arm: (0,1)", `${begun} (2,6) |`, `${begun} (2,8) (3,7)`);
    expect(agreement).toMatchObject({ rate: 1, identical: 0, differences: [] });
    expect(agreement.nearTies).toMatchObject([
      { tokens: [" (2,6)", " (2,8)"], odds: [1, expect.closeTo(0.84, 1)] },
    ]);
  });

  test.each([
    ["another cell", REPLY.replace("move(2,0)", "move(3,1)")],
    ["an early end", REPLY.slice(0, REPLY.indexOf("\nAct"))],
    ["no end", `${REPLY} (3,0)`],
  ])("fails %s where the model is sure", async (_, theirs) => {
    const { rate, nearTies, differences } = await check(MAZE, REPLY, theirs);
    expect([rate, nearTies]).toEqual([0, []]);
    expect(differences).toMatchObject([{ sides: ["a", "b"], odds: [1, expect.closeTo(0, 1)] }]);
  });

  test("fails two replies that are equally unlikely", async () => {
    const [a, b] = ["(4,4)", "(0,4)"].map((cell) => `Observe: arm at ${cell}`);
    expect((await check(MAZE, a!, b!)).rate).toBe(0);
  });

  test("takes a reply that was cut off sooner as the same", async () => {
    expect((await check(MAZE, REPLY.slice(0, 40), `${REPLY}\n`, true)).identical).toBe(1);
  });
});

test("a model that never finishes a reply is still asked at every step of an episode", async () => {
  const run = { task: "maze", settings: { device: "cpu", maxTokens: 3 } };
  const recorder = await openRecorder(run, signal);
  const scripts = await recorder.record(({ length }) => length === 2);
  await recorder.close();
  const side = await sodaSide({ ...STAGE, run }, { parallel: 1, processes: 1 }, signal);
  onTestFinished(() => side.close());
  const whole = scripts[0]!.cues.length;
  const turn = await playTurn(side, shortened(scripts, whole + 2));
  expect(turn.replies.map(({ length }) => length)).toEqual([whole, 2]);
  for (const { prompt, text, isCut } of exchangesOf(turn)) {
    const arm = /Arm: (\S+)/.exec(prompt.at(-1)!.content)![1];
    expect([text, isCut]).toEqual([expect.stringContaining(`arm at ${arm}`), true]);
  }
});

async function search(choices: any, time: (tuning: any) => number) {
  const open = new Set<object>();
  const tuned = await tune(
    choices,
    async (tuning: any) => {
      const side = { tuning, close: async () => void open.delete(side) };
      open.add(side);
      return side;
    },
    async ({ tuning }) => time(tuning),
  );
  expect([...open]).toEqual([tuned.side]);
  return tuned;
}

test("tuning keeps the fastest side open, tries nothing twice, and notes what failed", async () => {
  const choices = { a: [{ a: 3 }, { a: 3 }, { a: 1 }, { a: 2 }], b: [{}, { b: 0 }, { b: -1 }] };
  const { side, tuning, tried } = await search(choices, ({ a, b = 0 }) => {
    if (b < 0) throw new Fault("no such flag");
    return a + b;
  });
  expect([side.tuning, tuning]).toEqual([{ a: 1 }, { a: 1 }]);
  expect(tried.map((it: any) => it.msPerToken ?? it.failure)).toEqual([3, 1, 2, 1, "no such flag"]);
});

test("each baseline is tried with as many sequences and processes as SODA", async () => {
  const machine = {
    cores: 8,
    threads: 1,
    onCpu: true,
    parallel: 16,
    steps: 48,
    hasDraftModel: false,
  };
  const triedOf = async (choices: any) => (await search(choices, () => 1)).tried;
  const layouts = async (choices: any) =>
    new Set((await triedOf(choices)).map(({ tuning: t }) => `${t.parallel} in ${t.processes}`));
  const [slot] = await triedOf(knobs.serverKnobs(machine));
  const [session] = await triedOf(knobs.sessionKnobs(machine));
  const ours = await layouts(knobs.sodaBatchKnobs(machine));
  expect(ours).toEqual(new Set(["16 in 1", "16 in 8", "4 in 1", "8 in 1"]));
  expect(await layouts(knobs.slotsKnobs(machine, slot!.tuning))).toEqual(ours);
  expect(await layouts(knobs.sessionsKnobs(machine, session!.tuning))).toEqual(ours);
});

test("figures match values worked by hand", () => {
  const turn = (ms: number, ...steps: number[]) => ({
    scripts: [{}],
    replies: [steps.map((ms) => ({ ms }))],
    ms,
    busyMs: ms - 3,
  });
  const soda = [turn(10, 2, 4), turn(30, 6)];
  const slower = (by: number) => [turn(10 * by, 2 * by, 4 * by), turn(30, 6)];
  const turns: any = {
    soda,
    sodaNoDrafts: slower(2),
    llamaServer: slower(3),
    chatSession: slower(5),
    sodaBatch: soda,
    llamaServerSlots: slower(9),
    chatSessions: slower(5),
    limit: slower(0.5),
    limitBatch: slower(0.2),
  };
  expect(ratiosOf(turns)).toEqual({
    stepLatencyVsNoDrafts: 1.5,
    stepLatencyVsLlamaServer: 2,
    stepLatencyVsChatSession: 3,
    stepLatencyVsLimit: 0.75,
    batchVsLlamaServer: expect.closeTo(3),
    batchVsChatSession: 2,
    batchVsBestBaseline: 2,
    batchVsLimit: 0.8,
  });
  expect(ratiosOf(turns, 0).batchVsBestBaseline).toBe(5);
  expect(outsideModelMsOf(turns.soda)).toBe(2);
  expect(figuresOf(turns.soda, () => 6)).toMatchObject({
    replyTokensPerStep: 4,
    stepLatencyMsByRound: [3, 6],
    episodesPerS: 50,
  });
});

test("a stall in one play of the limit counts for nothing", () => {
  const play = (...steps: number[]): any => ({
    replies: [steps.map((ms) => ({ ms }))],
    ms: steps.reduce((a, b) => a + b),
  });
  expect([play(2, 30), play(20, 3)].reduce(fasterOf)).toEqual({ ...play(2, 3), ms: 23 });
});

test("--tuning hands llama-server no flag that the benchmark does not tune", () => {
  const sides = { llamaServer: { tuning: { "log-file": "x" } } };
  const file = scratchFile("result.json", JSON.stringify({ sides }));
  expect(() => readTunings(file, false)).toThrow(/result.json:1:\d+: unknown key log-file/);
});
