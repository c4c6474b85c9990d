/**
 * How long the real-time simulator stands idle with 1 s moves and 0.8 s decisions. The bundled
 * model decides, and its answer is held back until 0.8 s have passed. Time is taken at the rig,
 * from the first action's prompt to the last action's end, not from the run's own figures.
 */
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { ModelPolicy } from "../../src/core/policies/model.ts";
import { Random } from "../../src/core/random.ts";
import { openLlama } from "../../src/llm/llama/open.ts";
import { simulatedRig } from "../../src/robot/rigs/open.ts";
import { ArmBody } from "../../src/tasks/maze/arm/body.ts";
import { readMazeWorkcell } from "../../src/tasks/maze/arm/table.ts";
import { generateMaze } from "../../src/tasks/maze/rules/generate.ts";
import { mazeWorld } from "../../src/tasks/maze/rules/world.ts";
import { play, SAMPLE } from "../support/maze.ts";
import { robotFile } from "../support/robot.ts";

const TRIALS = 5;

test("idle share, with and without thinking ahead", { timeout: 600_000 }, async () => {
  // A 60 mm move takes 1 s at this speed, and so does a pick or a drop with this gripper.
  const workcell = readMazeWorkcell(
    robotFile("ur5e-sim", { limits: { toolSpeedMPerS: 0.1125, gripperS: 1 / 3 } }),
  );
  const model = await openLlama({
    model: "soda-nano-maze",
    device: "cpu",
    sessions: 2,
    longestPrompt: mazeWorld.describe(SAMPLE),
    spareTokens: 400,
  });
  const measure = async (thinkAhead: boolean) => {
    const inner = new ModelPolicy(mazeWorld, model.sessions[Number(thinkAhead)], {
      guard: "strict",
      retries: 0,
      maxTokens: 300,
      temperature: 0,
    });
    const policy = {
      decide: async (question: any) =>
        (await Promise.all([inner.decide(question), setTimeout(800)]))[0],
    };
    const rig = simulatedRig(workcell, true);
    const time = { busyMs: 0, totalMs: 0, steps: 0 };
    let since: number | undefined;
    for (const [part, method] of [
      [rig.arm, "follow"],
      [rig.gripper, "grip"],
    ] as [any, string][]) {
      const original = part[method].bind(part);
      part[method] = async (...args: unknown[]) => {
        const began = performance.now();
        await original(...args);
        if (since !== undefined) time.busyMs += performance.now() - began;
      };
    }
    const body = new ArmBody(workcell, rig);
    for (let trial = 0; trial < TRIALS; trial++) {
      const start = generateMaze(
        { rows: [5, 5], cols: [5, 5] },
        "trial",
        new Random("maze", 0, trial),
      );
      const onPhase = (phase: string) => phase === "observe" && (since ??= performance.now());
      const { outcome, steps } = await play({ start, body, policy, thinkAhead, onPhase });
      expect(outcome).toBe("success");
      time.totalMs += performance.now() - since!;
      time.steps += steps;
      since = undefined;
    }
    return {
      thinkAhead,
      steps: time.steps,
      motionPerStepS: time.busyMs / time.steps / 1000,
      idleShare: 1 - time.busyMs / time.totalMs,
    };
  };
  const results = await Promise.all([measure(false), measure(true)]);
  await model.close();
  console.table(results);
  expect(results[1].idleShare).toBeLessThan(0.05);
});
