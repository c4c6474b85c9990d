import { setTimeout } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { HALT_TIMEOUT_MS } from "../../src/core/machine.ts";
import { VirtualBody } from "../../src/core/virtual-body.ts";
import { mazeWorld } from "../../src/tasks/maze/rules/world.ts";
import { modelPolicy, play, SAMPLE_SOLUTION } from "../support/maze.ts";

const solving = () => modelPolicy(SAMPLE_SOLUTION).policy;
const never = () => new Promise<never>(() => {});
const bodyWith = (methods: object) => Object.assign(new VirtualBody(mazeWorld), methods);

test("each step passes through observe, orient, decide and act", async () => {
  const phases: string[] = [];
  const result = await play({ policy: solving(), onPhase: (phase: string) => phases.push(phase) });
  expect(result).toMatchObject({ outcome: "success", steps: 8 });
  expect(result.rows.map((row) => row.action)).toEqual(SAMPLE_SOLUTION);
  const cycle = "observe orient decide check act record ";
  expect(phases.join(" ")).toBe(`reset ${cycle.repeat(8)}observe halt close done`);
});

test.each([
  [["move(0,1)", "move(1,1)"], "collision", "obstacle", 2],
  [["move(1,1)"], "invalid_move", "diagonal", 1],
  [["move(0,2)"], "invalid_move", "jump", 1],
  [["move(-1,0)"], "invalid_move", "off_grid", 1],
  [["pick(0,0)"], "bad_pick_or_drop", "no_object", 1],
  [["I give up"], "unparseable", "no_action", 1],
  [[{ text: "Act: move(0,1)", truncated: true }], "truncated", "token_limit", 1],
])(
  "%j ends as %s (%s), and the last step does nothing",
  async (replies, outcome, reason, steps) => {
    const result = await play({ policy: modelPolicy(replies).policy });
    expect(result).toMatchObject({ outcome, reason, steps });
    expect(result.rows.at(-1)).toMatchObject({ action: null, rejection: { reason } });
  },
);

test("pacing back and forth is a repeated loop, or reaches the step limit", async () => {
  const pacing = () => modelPolicy(["move(0,1)", "move(0,0)"]).policy;
  expect(await play({ policy: pacing() })).toMatchObject({ outcome: "repeated_loop", steps: 4 });
  const limits = { maxVisits: 99, maxSteps: 7 };
  expect(await play({ policy: pacing(), limits })).toMatchObject({
    outcome: "step_limit",
    steps: 7,
  });
});

test("a solution on the last allowed step is a success", async () => {
  expect((await play({ policy: solving(), limits: { maxSteps: 8 } })).outcome).toBe("success");
});

test("the loop judges an action itself, whatever the policy claims", async () => {
  const act = vi.fn();
  const policy = { decide: async () => ({ action: { kind: "move", cell: [2, 4] } }) };
  const result = await play({ policy, body: bodyWith({ act }) });
  expect(result.rows[0]).toMatchObject({ action: null, attempted: "move(2,4)" });
  expect(act).not.toHaveBeenCalled();
});

test("an answer that comes after the time limit is dropped", async () => {
  const act = vi.fn();
  const late = setTimeout(80, { action: { kind: "move", cell: [0, 1] } });
  const result = await play({
    policy: { decide: () => late },
    body: bodyWith({ act }),
    limits: { stepTimeoutMs: 20 },
  });
  await late;
  await setTimeout(10);
  expect(result).toMatchObject({ outcome: "time_limit", reason: "step", steps: 1 });
  expect(result.rows[0].latencyMs.decide).toBeGreaterThan(15);
  expect(act).not.toHaveBeenCalled();
});

test("the episode's time limit halts a body in motion", async () => {
  const halt = vi.fn(async () => {});
  const result = await play({
    policy: solving(),
    body: bodyWith({ act: never, halt }),
    limits: { episodeTimeoutMs: 200 },
  });
  expect(result).toMatchObject({ outcome: "time_limit", reason: "episode" });
  expect(halt).toHaveBeenCalledOnce();
});

test("a stop aborts the motion and waits for standstill", async () => {
  const stop = new AbortController();
  const events: string[] = [];
  const body = bodyWith({
    act(_: unknown, signal: AbortSignal) {
      signal.addEventListener("abort", () => events.push("cancelled"));
      setImmediate(() => stop.abort());
      return never();
    },
    halt: () => setTimeout(30).then(() => void events.push("still")),
  });
  const result = await play({ policy: solving(), body, signal: stop.signal });
  expect(events).toEqual(["cancelled", "still"]);
  expect(result.outcome).toBe("aborted");
  expect(result.rows).toMatchObject([{ action: null, attempted: "move(0,1)" }]);
});

test("a stop before the start moves nothing", async () => {
  const reset = vi.fn();
  const result = await play({
    policy: solving(),
    body: bodyWith({ reset }),
    signal: AbortSignal.abort(),
  });
  expect(result).toMatchObject({ outcome: "aborted", steps: 0 });
  expect(reset).not.toHaveBeenCalled();
});

test("a timer can stop an episode whose phases all resolve at once", async () => {
  const policy = modelPolicy(["move(0,1)", "move(0,0)"]).policy;
  const result = await play({
    policy,
    limits: { maxVisits: 1e9, maxSteps: 1e9 },
    signal: AbortSignal.timeout(30),
  });
  expect(result.outcome).toBe("aborted");
});

test.each(["reset", "observe", "act", "halt"])(
  "a body that fails in %s is a fault",
  async (method) => {
    const halt = vi.fn(async () => {});
    const body = bodyWith({ halt, [method]: () => Promise.reject(new Error("cable cut")) });
    expect(await play({ policy: solving(), body })).toMatchObject({
      outcome: "fault",
      message: "cable cut",
    });
    expect(halt).toHaveBeenCalledTimes(method === "halt" ? 0 : 1);
  },
);

test("a halt that fails after a fault is told too, since the arm may still be moving", async () => {
  const failing = (message: string) => () => Promise.reject(new Error(message));
  const body = bodyWith({ act: failing("cable cut"), halt: failing("no standstill") });
  expect(await play({ policy: solving(), body })).toMatchObject({
    message: "cable cut; then no standstill",
  });
});

test("a step that cannot be recorded is a fault, and the body is halted", async () => {
  const halt = vi.fn(async () => {});
  const onStep = () => {
    throw new Error("disk full");
  };
  expect(await play({ policy: solving(), body: bodyWith({ halt }), onStep })).toMatchObject({
    outcome: "fault",
    message: "disk full",
  });
  expect(halt).toHaveBeenCalledOnce();
});

test("a body that never confirms its stop is a fault", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const result = play({ policy: modelPolicy(["no"]).policy, body: bodyWith({ halt: never }) });
  await vi.advanceTimersByTimeAsync(HALT_TIMEOUT_MS + 1);
  vi.useRealTimers();
  expect(await result).toMatchObject({ outcome: "fault", message: /did not confirm/ });
});
