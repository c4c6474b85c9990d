/** MuJoCo, built from UR's joint origins and not from our kinematics, replays every trajectory. */
import loadMujoco from "@mujoco/mujoco";
import { expect, test } from "vitest";
import { scriptedPolicy } from "../../src/core/policies/baselines.ts";
import { Random } from "../../src/core/random.ts";
import { simulatedRig } from "../../src/robot/rigs/open.ts";
import { BUILT_IN_DRIVERS, workcellOf } from "../../src/robot/robot-file.ts";
import { durationOf, sample } from "../../src/robot/trajectory.ts";
import { ArmBody } from "../../src/tasks/maze/arm/body.ts";
import { MAZE_TABLE, readMazeWorkcell } from "../../src/tasks/maze/arm/table.ts";
import { generateMaze } from "../../src/tasks/maze/rules/generate.ts";
import { bestActions, stepsToGo } from "../../src/tasks/maze/rules/solver.ts";
import { mazeWorld } from "../../src/tasks/maze/rules/world.ts";
import { play } from "../support/maze.ts";
import { BENT_ORIGINS, calibrationFile, NOMINAL_ORIGINS, robotFile } from "../support/robot.ts";

const mujoco = await loadMujoco();
const SAMPLE_S = 0.02;
const centreOf = ([row, col]: readonly number[]) => [-0.24 + 0.06 * col, 0.73 - 0.06 * row];

/** The sizes of robots/ur5e-sim.yaml, as solids: fingers, gripper body, links, object, obstacles. */
function scene(origins: Record<string, number[]>) {
  const moving = 'contype="1" conaffinity="0"';
  const tool = `<site name="tip" pos="0 0 0.174"/>
    <geom type="box" size="0.042 0.015 0.0185" pos="0 0 0.1555" ${moving}/>
    <geom type="box" size="0.075 0.04 0.0685" pos="0 0 0.0685" ${moving}/>`;
  const arm = Object.values(origins).reduceRight(
    (inner, [x, y, z, ...angles], link) =>
      `<body pos="${x} ${y} ${z}" euler="${angles.join(" ")}"><joint axis="0 0 1"/>
      <geom size="0.06" ${link > 1 ? moving : 'contype="0" conaffinity="0"'}/>${inner}</body>`,
    tool,
  );
  const obstacle =
    '<body mocap="true"><geom type="box" size="0.015 0.015 0.0205" contype="0" conaffinity="1"/></body>';
  return mujoco.MjModel.from_xml_string(`<mujoco><compiler angle="radian" eulerseq="XYZ"/><worldbody>
    <geom type="plane" size="2 2 1" pos="0 0 -0.0005" contype="0" conaffinity="1"/>${arm}
    <body><freejoint/><geom type="box" size="0.01 0.01 0.01" ${moving}/></body>${obstacle.repeat(32)}
    </worldbody></mujoco>`);
}

async function refereed(workcell: any, origins: Record<string, number[]>, trials: number) {
  const model = scene(origins);
  const data = new mujoco.MjData(model);
  const seen = { contacts: 0, worstMissM: 0, poses: 0, recoveries: 0, outcomes: new Set<string>() };
  const rig = simulatedRig(workcell, false);
  const follow = rig.arm.follow.bind(rig.arm);
  let start: any;
  // The table changes when the operator is asked to lay it out, and at no other time.
  rig.confirm = async (request) => {
    if (request.includes("put the object down")) seen.recoveries += 1;
    if (!request.startsWith("Lay out")) return;
    for (let i = 0; i < 32; i++) {
      const cell = start.grid.obstacles[i];
      data.mocap_pos.set(cell ? [...centreOf(cell), 0.0205] : [5 + i, 5, 1], 3 * i);
    }
  };
  rig.arm.follow = (trajectory, signal) => {
    for (let timeS = 0; timeS < durationOf(trajectory) + SAMPLE_S; timeS += SAMPLE_S) {
      data.qpos.set(sample(trajectory, timeS));
      mujoco.mj_kinematics(model, data);
      const [x, y, z] = data.site_xpos;
      data.qpos.set(rig.gripper.holding() ? [x, y, z + 0.003] : [9, 9, 9], 6);
      mujoco.mj_kinematics(model, data);
      mujoco.mj_collision(model, data);
      seen.contacts += data.ncon;
      seen.poses += 1;
    }
    return follow(trajectory, signal);
  };
  const onStep = ({ action }: any) => {
    const [x, y] = centreOf(action.match(/\d+/g).map(Number));
    const tip = data.site_xpos;
    seen.worstMissM = Math.max(seen.worstMissM, Math.hypot(tip[0] - x, tip[1] - y, tip[2] - 0.027));
  };
  const body = new ArmBody(workcell, rig);
  const policy = scriptedPolicy(mazeWorld, ({ state }) => bestActions(state)[0]);
  for (let seed = 0; seed < trials; seed++) {
    start = generateMaze(
      { rows: [5, 9], cols: [5, 9], density: [0.1, 0.4] },
      "trial",
      new Random("referee", seed),
    );
    // Every fifth trial ends with the object in hand.
    const maxSteps = seed % 5 === 2 ? stepsToGo(start) - 1 : 999;
    seen.outcomes.add((await play({ start, body, policy, onStep, limits: { maxSteps } })).outcome);
  }
  data.delete();
  model.delete();
  return seen;
}

const table = readMazeWorkcell("ur5e-sim");

test("over 250 trials and the travel between them nothing is touched, and each cell is reached within 1 mm", async () => {
  const seen = await refereed(table, NOMINAL_ORIGINS, 250);
  expect(seen).toMatchObject({
    contacts: 0,
    recoveries: 50,
    outcomes: new Set(["success", "step_limit"]),
  });
  expect(seen.worstMissM).toBeLessThan(0.001);
  expect(seen.poses).toBeGreaterThan(100_000);
});

test("an arm that differs from nominal is exact only with its calibration file", async () => {
  const calibrated = readMazeWorkcell(
    robotFile("ur5e-sim", { calibration: calibrationFile(BENT_ORIGINS) }),
  );
  const seen = await refereed(calibrated, BENT_ORIGINS, 10);
  expect(seen.contacts).toBe(0);
  expect(seen.worstMissM).toBeLessThan(1e-6);
  expect((await refereed(table, BENT_ORIGINS, 2)).worstMissM).toBeGreaterThan(0.001);
});

test("an arm that travels too low stops short of the obstacles, and hits those that it was not told of", async () => {
  const lowOver = (heightM: number) => {
    const { robot } = table;
    const changes = {
      heights: { ...robot.heights, travelM: 0.03 },
      obstacle: { ...robot.obstacle, heightM },
    };
    return workcellOf({ ...robot, ...changes }, MAZE_TABLE, BUILT_IN_DRIVERS);
  };
  expect((await refereed(lowOver(0.001), NOMINAL_ORIGINS, 30)).contacts).toBeGreaterThan(0);
  const told = await refereed(lowOver(table.robot.obstacle.heightM), NOMINAL_ORIGINS, 30);
  expect([told.contacts, told.outcomes.has("fault")]).toEqual([0, true]);
});
