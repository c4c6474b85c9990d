import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { judge } from "../../src/core/judged.ts";
import { scriptedPolicy } from "../../src/core/policies/baselines.ts";
import { Random } from "../../src/core/random.ts";
import { VirtualBody } from "../../src/core/virtual-body.ts";
import { add, cross, length, separation, unit } from "../../src/robot/geometry.ts";
import { flangeOf } from "../../src/robot/kinematics.ts";
import type { Trajectory } from "../../src/robot/rig.ts";
import { simulatedRig } from "../../src/robot/rigs/open.ts";
import { durationOf, sample } from "../../src/robot/trajectory.ts";
import { ArmBody } from "../../src/tasks/maze/arm/body.ts";
import { readMazeWorkcell } from "../../src/tasks/maze/arm/table.ts";
import { generateMaze } from "../../src/tasks/maze/rules/generate.ts";
import { bestActions } from "../../src/tasks/maze/rules/solver.ts";
import { mazeWorld } from "../../src/tasks/maze/rules/world.ts";
import { ROOT, scratchFile } from "../support/files.ts";
import { play, SAMPLE } from "../support/maze.ts";

const FILE = join(ROOT, "robots/ur5e-sim.yaml");
const workcell = readMazeWorkcell(FILE);
const robot = workcell.robot;
const solver = scriptedPolicy(mazeWorld, ({ state }) => bestActions(state)[0]);
const newRig = (realTime = false) => simulatedRig(workcell, realTime);
const close = (values: readonly number[], digits: number) =>
  values.map((value) => expect.closeTo(value, digits));
const flangePose = (joints: readonly number[]) => flangeOf(workcell.kinematics, joints);

test("a point out of reach has no solution", () => {
  expect([workcell.jointsFor([0, 1.2, 0]), workcell.jointsFor([0, 0, 0.3])]).toEqual([
    undefined,
    undefined,
  ]);
});

test("cells map to the table and back", () => {
  expect(workcell.pointAbove([2, 5], 0.1)).toEqual(close([0.06, 0.61, 0.1], 9));
  const [index, offset] = [
    fc.integer({ min: 0, max: 8 }),
    fc.double({ min: -0.029, max: 0.029, noNaN: true }),
  ];
  fc.assert(
    fc.property(index, index, offset, offset, (row, col, dx, dy) => {
      expect(workcell.cellUnder(add(workcell.pointAbove([row, col], 0.03), [dx, dy, 0]))).toEqual([
        row,
        col,
      ]);
    }),
  );
});

test("over 60 trials the tool goes straight, within limits, and clear of every obstacle", async () => {
  const rig = newRig();
  const follow = rig.arm.follow.bind(rig.arm);
  const body = new ArmBody(workcell, rig);
  const worst = {
    offLineM: 0,
    tilt: 0,
    speed: 0,
    acceleration: 0,
    toolSpeed: 0,
    carriedTopM: 0,
    gapM: Infinity,
    liftM: Infinity,
  };
  let start = SAMPLE;
  const inspect = (trajectory: Trajectory) => {
    const [from, to] = [0, Infinity].map((timeS) => workcell.tipOf(sample(trajectory, timeS)));
    const dt = durationOf(trajectory) / 40;
    expect(trajectory.every((point, i) => i === 0 || point.timeS > trajectory[i - 1].timeS)).toBe(
      true,
    );
    expect([trajectory[0].velocities, trajectory.at(-1)?.velocities].flat()).toEqual(
      Array(12).fill(0),
    );
    for (let i = 1; i < 40; i++) {
      const [before, now, next] = [i - 1, i, i + 1].map((k) => sample(trajectory, k * dt));
      const tip = workcell.tipOf(now);
      const max = (key: keyof typeof worst, ...values: number[]) =>
        (worst[key] = Math.max(worst[key], ...values));
      max("offLineM", length(cross(add(tip, from, -1), unit(add(to, from, -1)))));
      max("tilt", separation(flangePose(now).z, [0, 0, -1]));
      max("speed", ...now.map((q, j) => Math.abs(next[j] - q) / dt));
      max("acceleration", ...now.map((q, j) => Math.abs(next[j] - 2 * q + before[j]) / dt ** 2));
      max("toolSpeed", separation(workcell.tipOf(next), tip) / dt);
      if (rig.gripper.holding())
        max("carriedTopM", tip[2] - robot.heights.graspM + robot.object.heightM);
      if (rig.gripper.holding() && Math.abs(to[2] - from[2]) < 1e-6)
        worst.liftM = Math.min(worst.liftM, tip[2] - robot.heights.graspM);
      // Only the rise from the last trial's target happens in the last trial's layout.
      if (tip[2] > robot.obstacle.heightM || to[2] > robot.obstacle.heightM) continue;
      for (const cell of start.grid.obstacles) {
        const [dx, dy] = add(tip, workcell.pointAbove(cell, 0), -1).map(Math.abs);
        worst.gapM = Math.min(
          worst.gapM,
          Math.max(dx, dy) - (robot.obstacle.widthM + robot.tool.openWidthM) / 2,
        );
      }
    }
  };
  rig.arm.follow = (trajectory, signal) => (inspect(trajectory), follow(trajectory, signal));
  for (let seed = 0; seed < 60; seed++) {
    start = generateMaze(
      { rows: [9, 9], cols: [9, 9], density: [0.2, 0.4] },
      "trial",
      new Random(seed),
    );
    expect(await play({ start, body, policy: solver, limits: { maxSteps: 200 } })).toMatchObject({
      outcome: "success",
    });
  }
  expect(worst.offLineM).toBeLessThan(2e-5);
  expect(worst.tilt).toBeLessThan(1e-4);
  expect(worst.speed).toBeLessThanOrEqual(robot.limits.jointSpeedRadPerS);
  expect(worst.acceleration).toBeLessThanOrEqual(robot.limits.jointAccelerationRadPerS2);
  expect(worst.toolSpeed).toBeLessThanOrEqual(robot.limits.toolSpeedMPerS * 1.001);
  expect(worst.gapM).toBeCloseTo(0.003, 4);
  expect(worst.liftM).toBeCloseTo(0.02, 4);
  expect(worst.carriedTopM).toBeCloseTo(0.04, 4);
  expect(worst.carriedTopM).toBeLessThan(robot.obstacle.heightM);
});

test("an empty grasp is a fault, not a pick", async () => {
  const rig = newRig();
  rig.layOut = () => {};
  const result = await play({ body: new ArmBody(workcell, rig), policy: solver });
  expect(result).toMatchObject({
    outcome: "fault",
    message: "the gripper closed on nothing",
    steps: 5,
  });
});

test("an arm that stops short is a fault", async () => {
  const rig = newRig();
  const follow = rig.arm.follow.bind(rig.arm);
  rig.arm.follow = (trajectory, signal) => follow(trajectory.slice(0, 6), signal);
  const result = await play({ body: new ArmBody(workcell, rig), policy: solver });
  expect(result).toMatchObject({
    outcome: "fault",
    message: expect.stringMatching(/stopped [\d.]+ mm from/),
  });
});

test("in real time a stop leaves the arm part of the way there", async () => {
  const rig = newRig(true);
  const result = await play({
    body: new ArmBody(workcell, rig),
    policy: solver,
    signal: AbortSignal.timeout(1200),
  });
  const tip = workcell.tipOf(rig.arm.joints());
  expect(result.outcome).toBe("aborted");
  expect(separation(tip, workcell.tipOf(robot.homeRad))).toBeGreaterThan(0.001);
  expect(separation(tip, workcell.pointAbove([0, 0], robot.heights.travelM))).toBeGreaterThan(
    0.001,
  );
  await new Promise((resolve) => setTimeout(resolve, 30));
  expect(workcell.tipOf(rig.arm.joints())).toEqual(tip);
});

describe.each([
  ["the bare grid", () => new VirtualBody(mazeWorld)],
  ["the simulated arm", () => new ArmBody(workcell, newRig())],
])("%s", (_, create) => {
  const { signal } = new AbortController();

  test("starts afresh after an episode that ended with the object in hand", async () => {
    const body = create();
    expect((await play({ body, policy: solver, limits: { maxSteps: 6 } })).state).toMatchObject({
      holding: true,
    });
    expect(await play({ body, policy: solver })).toMatchObject({ outcome: "success", steps: 8 });
  });

  test("refuses an action that was judged on an earlier state", async () => {
    const body = create();
    await body.reset(SAMPLE, signal);
    const judged: any = judge(mazeWorld, SAMPLE, { kind: "move", cell: [0, 1] });
    await body.act(judged, signal);
    await expect(body.act(judged, signal)).rejects.toThrow("judged on another state");
    expect((await body.observe()).arm).toEqual([0, 1]);
  });
});

test.each([
  ["rows: 9", "rows: 14", /:8:1: grid: cell \(\d+,\d+\).* too near the arm's base/],
  ["0.73, 0]", "0.95, 0]", /grid: cell \(0,0\).* out of the arm's reach/],
  ["[0.06, 0, 0]", "[-0.06, 0, 0]", /:13:3: grid.colStepM: the grid is mirrored/],
  ["[0.06, 0, 0]", "[0, 0, 0]", /grid.colStepM: must be at a right angle/],
  ["openWidthM: 0.084", "openWidthM: 0.09", /do not fit between two obstacles/],
  ["carryM: 0.027", "carryM: 0.06", /must stay below the obstacles' tops/],
  ["carryM: 0.027", "carryM: 0.015", /would hit the object/],
  [
    "jointSpeedRadPerS: 1",
    "jointSpeedRadPerS: 4",
    /limits.jointSpeedRadPerS: expected a number from/,
  ],
  ["-1.5708, 0]", "-1.5708, 1]", /homeRad: the tool must point at the table/],
  ["gripperS", "griperS", /unknown key griperS; did you mean gripperS\?/],
  ["  travelM: 0.1\n", "", /heights.travelM: is missing/],
])("a robot file with %j changed to %j is refused", (before, after, message) => {
  expect(() =>
    readMazeWorkcell(scratchFile("robot.yaml", readFileSync(FILE, "utf8").replace(before, after))),
  ).toThrow(message);
});
