/** The arm against others' work. STARTS sets how many seeded starts of each kind go home. */
import { expect, test } from "vitest";
import { scriptedPolicy } from "../../src/core/policies/baselines.ts";
import { Random } from "../../src/core/random.ts";
import { add, dot, poseFrom, separation, unit } from "../../src/robot/geometry.ts";
import { flangeOf } from "../../src/robot/kinematics.ts";
import { Manipulator } from "../../src/robot/manipulator.ts";
import { simulatedRig } from "../../src/robot/rigs/open.ts";
import { cellsOf } from "../../src/robot/table.ts";
import { planJointMove } from "../../src/robot/trajectory.ts";
import { urKinematics } from "../../src/robot/ur/kinematics.ts";
import { UR_MODELS } from "../../src/robot/ur/models.ts";
import { ArmBody } from "../../src/tasks/maze/arm/body.ts";
import { readMazeWorkcell } from "../../src/tasks/maze/arm/table.ts";
import { generateMaze } from "../../src/tasks/maze/rules/generate.ts";
import { bestActions } from "../../src/tasks/maze/rules/solver.ts";
import { mazeWorld } from "../../src/tasks/maze/rules/world.ts";
import { ROOT } from "../support/files.ts";
import { play } from "../support/maze.ts";
import { menagerieReferee, python } from "../support/referee.ts";
import { LOOKS_LIKE_HOME, rigAt, URSIM_START } from "../support/robot.ts";

const STARTS = Number(process.env.STARTS ?? 15);
const { PI } = Math;

test.each(Object.keys(UR_MODELS))("the %s's kinematics agree with ur-analytic-ik", (name) => {
  const cases = JSON.parse(
    python(`
import json, numpy as np, ur_analytic_ik
arm = ur_analytic_ik.${name}
poses = [(q, np.array(arm.forward_kinematics(*q))) for q in np.random.default_rng(0).uniform(-3, 3, (50, 6))]
print(json.dumps([[q.tolist(), pose.T.tolist(), [np.ravel(s).tolist() for s in arm.inverse_kinematics(pose)]] for q, pose in poses]))`),
  );
  const kinematics = urKinematics(UR_MODELS[name]);
  let solutions = 0;
  for (const [joints, [x, y, z, position], theirs] of cases) {
    const flange = flangeOf(kinematics, joints);
    for (const [key, vector] of Object.entries({ x, y, z, position }))
      expect(separation((flange as any)[key], vector)).toBeLessThan(1e-9);
    for (const solution of theirs) {
      const wrapped = solution.map((angle: number) => Math.atan2(Math.sin(angle), Math.cos(angle)));
      expect(kinematics.solve(flange, wrapped)).toEqual(
        wrapped.map((angle: number) => expect.closeTo(angle, 6)),
      );
      solutions += 1;
    }
  }
  expect(solutions).toBeGreaterThan(300);
});

const workcell = readMazeWorkcell("ur5e-sim");
const { robot, kinematics, homeRad } = workcell;
const referee = await menagerieReferee(robot.obstacle);
const everyCell = cellsOf(robot.grid).map((cell) => workcell.pointAbove(cell, 0));
const between = (random: Random, low: number, high: number) => low + (high - low) * random.float();

test("the referee's gripper stands where ours does, and sees a plain swing hit the forearm", () => {
  referee.setObstacles([]);
  referee.setFingers(0);
  const joints = [0.3, -1.2, 1.5, -0.7, 0.9, -2];
  const [[left, right], { x, z, position }]: any = [
    referee.padsAt(joints),
    flangeOf(kinematics, joints),
  ];
  expect(Math.abs(dot(unit(add(left, right, -1)), x))).toBeGreaterThan(0.9999);
  const middle = add(add(left, add(right, left, -1), 0.5), position, -1);
  expect(separation(middle, add([0, 0, 0], z, dot(middle, z)))).toBeLessThan(0.002);
  expect(referee.touchesOn(planJointMove(workcell, LOOKS_LIKE_HOME, homeRad))).toBe(true);
});

/** What became of a start, with an obstacle on every cell of the table. */
async function goHome(start: number[]) {
  const rig = rigAt(workcell, start);
  const follow = rig.arm.follow.bind(rig.arm);
  let [motions, touched] = [0, false];
  rig.arm.follow = (trajectory, signal) => {
    motions += 1;
    touched ||= referee.touchesOn(trajectory);
    return follow(trajectory, signal);
  };
  try {
    await new Manipulator(workcell, rig).goHome(new AbortController().signal, () => {});
  } catch (error: any) {
    expect([motions, error.message]).toEqual([0, expect.stringMatching(/turn \w+ by [+-]\d+°/)]);
    return error.message.includes("would wind")
      ? "refused: wound"
      : error.message.includes("this pose")
        ? "refused: starts too near"
        : "refused: no way";
  }
  expect(separation(workcell.tipOf(rig.arm.joints()), workcell.tipOf(homeRad))).toBeLessThan(0.002);
  return touched ? "touched" : "home";
}

test.each([[LOOKS_LIKE_HOME], [URSIM_START]])("%j gets home untouched", async (start) => {
  referee.setObstacles(everyCell);
  referee.setFingers(0);
  expect(await goHome(start)).toBe("home");
});

const anywhere = (random: Random) =>
  kinematics.joints.map(({ minRad, maxRad }) => between(random, minRad, maxRad));

const STARTS_OF = {
  "anywhere in the joints' ranges": anywhere,
  "within half a turn of home": (random: Random) =>
    homeRad.map((angle, j) => (j === 2 ? 0 : angle) + between(random, -PI, PI)),
  "with the tool down near the table, in any posture": (random: Random) => {
    const tip: any = [
      between(random, -0.45, 0.45),
      between(random, 0.2, 0.8),
      between(random, 0, 0.3),
    ];
    const pose = poseFrom(
      tip,
      PI + between(random, -0.3, 0.3),
      between(random, -0.3, 0.3),
      between(random, -PI, PI),
    );
    return kinematics.solve(
      { ...pose, position: add(tip, pose.z, -robot.tool.lengthM) },
      anywhere(random),
    );
  },
};

test.each(Object.entries(STARTS_OF))(
  "no way home from %s touches anything",
  { timeout: 0 },
  async (kind, draw) => {
    const counts: Record<string, number> = { touched: 0 };
    referee.setObstacles(everyCell);
    referee.poses = 0;
    for (let seed = 0; seed < STARTS; seed++) {
      const random = new Random("start", kind, seed);
      referee.setFingers(random.pick([0, 160, 255]));
      // No arm is ever found inside itself or its table.
      let start = draw(random);
      while (!start || referee.touches(start)) start = draw(random);
      const result = await goHome([...start]);
      counts[result] = (counts[result] ?? 0) + 1;
    }
    console.log(kind, counts, `${referee.poses} poses judged`);
    expect(counts.touched).toBe(0);
    expect(counts.home).toBeGreaterThan(STARTS / 5);
  },
);

async function touchesInMazes(file: string) {
  const table = readMazeWorkcell(file);
  const judge = await menagerieReferee(table.robot.obstacle);
  judge.setFingers(readMazeWorkcell(file.replace("-sim", "")).robot.gripper?.openPosition ?? NaN);
  const rig = simulatedRig(table, false);
  const [follow, layOut] = [rig.arm.follow.bind(rig.arm), rig.layOut?.bind(rig)];
  let touches = 0;
  rig.layOut = (solids, random) => {
    judge.setObstacles(solids.filter(({ loose }) => !loose).map(({ baseM }) => baseM));
    layOut?.(solids, random);
  };
  rig.arm.follow = (trajectory, signal) => {
    touches += Number(judge.touchesOn(trajectory));
    return follow(trajectory, signal);
  };
  const body = new ArmBody(table, rig);
  const policy = scriptedPolicy(mazeWorld, ({ state }) => bestActions(state)[0]);
  for (let seed = 0; seed < Math.max(2, STARTS / 20); seed++) {
    const start = generateMaze(
      { rows: [9, 9], cols: [9, 9], density: [0.3, 0.4] },
      "trial",
      new Random(seed),
    );
    expect((await play({ start, body, policy, limits: { maxSteps: 200 } })).outcome).toBe(
      "success",
    );
  }
  return touches;
}

test("a 2F-85 fits between the sample's obstacles, as it did not in release 0.1.0", {
  timeout: 0,
}, async () => {
  expect(await touchesInMazes("ur5e-sim")).toBe(0);
  expect(await touchesInMazes(`${ROOT}test/release/0.1.0/inputs/ur5e-sim.yaml`)).toBeGreaterThan(0);
});
