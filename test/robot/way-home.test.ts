import { expect, test } from "vitest";
import { scriptedPolicy } from "../../src/core/policies/baselines.ts";
import { Random } from "../../src/core/random.ts";
import { add, poseFrom } from "../../src/robot/geometry.ts";
import { Manipulator } from "../../src/robot/manipulator.ts";
import { pathOf } from "../../src/robot/trajectory.ts";
import { planWayHome } from "../../src/robot/way-home.ts";
import { ArmBody } from "../../src/tasks/maze/arm/body.ts";
import { readMazeWorkcell } from "../../src/tasks/maze/arm/table.ts";
import { generateMaze } from "../../src/tasks/maze/rules/generate.ts";
import { bestActions } from "../../src/tasks/maze/rules/solver.ts";
import { mazeWorld } from "../../src/tasks/maze/rules/world.ts";
import { play } from "../support/maze.ts";
import { LOOKS_LIKE_HOME, rigAt, URSIM_START } from "../support/robot.ts";

const { PI } = Math;
const workcell = readMazeWorkcell("ur5e-sim");
const home = [...workcell.homeRad];
const policy = scriptedPolicy(mazeWorld, ({ state }) => bestActions(state)[0]);

/** Plays two large mazes from a start, and gives how far each joint ranged, in degrees. */
async function playFrom(startRad: number[]) {
  const rig = rigAt(workcell, startRad);
  const [asked, path]: [string[], (readonly number[])[]] = [[], [startRad]];
  const follow = rig.arm.follow.bind(rig.arm);
  rig.confirm = async (request) => void asked.push(request);
  rig.arm.follow = (trajectory, signal) => (
    path.push(...pathOf(trajectory)), follow(trajectory, signal)
  );
  const body = new ArmBody(workcell, rig);
  const results = [];
  for (const seed of [0, 1]) {
    const start = generateMaze(
      { rows: [9, 9], cols: [9, 9], density: [0.2, 0.3] },
      "trial",
      new Random(seed),
    );
    results.push(await play({ start, body, policy, limits: { maxSteps: 200 } }));
  }
  const anglesOf = (j: number) => path.map((joints) => (joints[j] * 180) / PI);
  const ranged = home.map((_, j) => Math.max(...anglesOf(j)) - Math.min(...anglesOf(j)));
  return {
    asked,
    path,
    ranged,
    outcomes: results.map(({ outcome, message }) => message ?? outcome),
  };
}

test.each([[LOOKS_LIKE_HOME], [home.with(0, home[0] + 2 * PI)], [home.with(1, home[1] + 2 * PI)]])(
  "from %j the arm works on without unwinding",
  async (start) => {
    const { outcomes, ranged, asked } = await playFrom(start);
    expect(outcomes).toEqual(["success", "success"]);
    expect(Math.max(...ranged)).toBeLessThan(100);
    expect(asked[0]).toMatch(/^Lay out/);
  },
);

test("the last wrist at its limit turns half a turn, since the fingers are alike", async () => {
  const { outcomes, asked, path } = await playFrom(home.with(5, 6.28));
  expect(outcomes).toEqual(["success", "success"]);
  expect(asked[0]).toContain("wrist_2_joint 0°, wrist_3_joint -180°.");
  expect(Math.min(...path.map((joints) => joints[5]))).toBeGreaterThan(PI / 2);
});

test("URSim's start gets home, and the operator is told each joint's turn", async () => {
  const { outcomes, asked } = await playFrom(URSIM_START);
  expect(outcomes).toEqual(["success", "success"]);
  expect(asked[0]).toContain(
    "shoulder_pan_joint +2°, shoulder_lift_joint +9°, elbow_joint +216°, wrist_1_joint -44°, wrist_2_joint +179°, wrist_3_joint +2°",
  );
});

test("where the plain swing would touch, it goes by a waypoint and tells of the detour", async () => {
  const start = home.with(3, PI / 2 - 0.1);
  expect(workcell.clearance.touchOn([start, home], "free")).toMatch("forearm");
  const { outcomes, asked } = await playFrom(start);
  expect(outcomes).toEqual(["success", "success"]);
  expect(asked[0]).toMatch(/in \d moves.*\n.*wrist_1_joint -174°.*° in all\)/);
});

test("fingertips left on the table, askew, go straight up first", async () => {
  const pose = poseFrom(workcell.pointAbove([8, 0], 0), PI + 0.05, 0, 0.4);
  const flange = { ...pose, position: add(pose.position, pose.z, -workcell.robot.tool.lengthM) };
  const { outcomes, asked, path } = await playFrom([
    ...(workcell.kinematics.solve(flange, home) ?? []),
  ]);
  expect(outcomes).toEqual(["success", "success"]);
  expect(asked[0]).toMatch(/will rise 10\d mm, then swing/);
  const low = path.slice(0, 12).map((joints) => workcell.cellUnder(workcell.tipOf(joints)).join());
  expect(new Set(low)).toEqual(new Set(["8,0"]));
});

test.each([
  [home.with(0, -6), /would wind shoulder_pan_joint .* turn shoulder_pan_joint by \+254° to -90°;/],
  [
    home.with(3, 0.3),
    /this pose has the .* of the forearm\. .* turn \w+ by [+-]\d+° to [+-]?\d+°;/,
  ],
  [home.with(1, -0.3), /this pose has the .* of the table.* turn \w+ by [+-]\d+° to [+-]?\d+°;/],
])(
  "from %j nothing moves, and the turn by hand that is advised leads home",
  async (start, advice) => {
    const { outcomes, asked, path } = await playFrom(start);
    expect([outcomes[0], asked, path]).toEqual([expect.stringMatching(advice), [], [start]]);
    const [, name, degrees] = outcomes[0].match(/turn (\w+) by ([+-]\d+)°/);
    const j = workcell.kinematics.joints.findIndex((joint) => joint.name === name);
    const turned = start.with(j, start[j] + (Number(degrees) * PI) / 180);
    expect(planWayHome(workcell, turned).motions.length).toBeGreaterThan(0);
  },
);

test("an arm that is moved while the operator reads the question stays still", async () => {
  const rig = rigAt(workcell, URSIM_START);
  rig.confirm = async () => void (rig.arm.joints = () => URSIM_START.with(3, -0.8));
  rig.arm.follow = () => expect.unreachable();
  const hand = new Manipulator(workcell, rig);
  await expect(hand.goHome(new AbortController().signal, () => {})).rejects.toThrow("was moved");
  await hand.halt();
});
