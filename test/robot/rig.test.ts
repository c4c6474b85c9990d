/** What SODA does around any rig, a plug-in's included. */

import { expect, test } from "vitest";
import { z } from "zod";
import { scriptedPolicy } from "../../src/core/policies/baselines.ts";
import { Random } from "../../src/core/random.ts";
import { add, compose, IDENTITY, poseFrom, turnedAboutZ } from "../../src/robot/geometry.ts";
import { largestGap } from "../../src/robot/kinematics.ts";
import { BUILT_IN_DRIVERS } from "../../src/robot/robot-file.ts";
import { isTimed } from "../../src/robot/settings.ts";
import { durationOf, endOf } from "../../src/robot/trajectory.ts";
import { armSettings } from "../../src/tasks/maze/arm/settings.ts";
import { mazeArm } from "../../src/tasks/maze/arm/setup.ts";
import { generateMaze } from "../../src/tasks/maze/rules/generate.ts";
import { bestActions } from "../../src/tasks/maze/rules/solver.ts";
import { mazeWorld } from "../../src/tasks/maze/rules/world.ts";
import { ROOT } from "../support/files.ts";
import { play, SAMPLE } from "../support/maze.ts";
import { FAST, robotFile, URSIM_START } from "../support/robot.ts";

const policy = scriptedPolicy(mazeWorld, ({ state }) => bestActions(state)[0]);

function armOf(given: any, drivers = {}, stored?: unknown) {
  const settings = { parallel: 1, seed: 0, ...given, ...z.object(armSettings).parse(given) };
  const all = new Map([...BUILT_IN_DRIVERS, ...Object.entries<any>(drivers)]);
  return { settings, ...(mazeArm(settings, [SAMPLE.grid], all, stored) as any) };
}

async function trials(arm: any, starts = [SAMPLE], isAttended = true) {
  const asked: string[] = [];
  const station = await arm.open({ isAttended, confirm: async (text: string) => asked.push(text) });
  const results = [];
  for (const start of starts) {
    const result = await play({ start, policy, body: station.bodyFor(start, 0) });
    results.push({ ...result, joints: station.takeMeasurements().logs["joints.jsonl"] });
  }
  await station.close();
  return { asked, results };
}

/** The least that a plug-in can give. */
function leastRig(seen: any = {}) {
  return {
    open({ robot, startRad }: any) {
      let [joints, isClosed] = [startRad, false];
      Object.assign(seen, { options: robot.options, motionS: 0 });
      const follow = async (trajectory: any) => {
        seen.motionS += durationOf(trajectory);
        joints = endOf(trajectory);
      };
      const grip = async (fingers: string) => void (isClosed = fingers === "closed");
      return {
        arm: { joints: () => joints, follow, halt: async () => {} },
        gripper: { grip, holding: () => isClosed },
      };
    },
  };
}

const labFile = (changes = {}) =>
  robotFile("ur5e-sim", { driver: "lab", grid: { taught: true }, ...changes });

test("a rig that is not simulated asks the operator, runs slowly and logs its joints", async () => {
  const [real, simulated]: any[] = [{}, {}];
  const robot = labFile({ options: { Host: "cell-1", port_number: 7 } });
  const arm = armOf({ robot }, { lab: leastRig(real) });
  const { asked, results } = await trials(arm);
  expect([arm.isPhysical, isTimed(arm.settings, arm.about), arm.logs]).toEqual([
    true,
    true,
    ["joints.jsonl"],
  ]);
  expect(asked).toEqual([expect.stringMatching(/^Lay out the table/)]);
  expect(results[0].outcome).toBe("success");
  expect(results[0].joints.at(-1).act).toBe(8);
  expect(real.options).toEqual({ Host: "cell-1", port_number: 7 });

  const twin = armOf(
    { robot, parallel: 2 },
    { lab: { ...leastRig(simulated), isSimulated: true } },
  );
  expect([(await trials(twin)).asked, twin.isPhysical]).toEqual([[], false]);
  expect(real.motionS / simulated.motionS).toBeCloseTo(4, 6);
});

test.each([
  [{ grid: { taught: false } }, {}, "has not been taught"],
  [{}, { parallel: 2 }, "there is one table"],
  [{ startRad: URSIM_START }, {}, "startRad: applies only to a simulated arm"],
  [{ driver: "lob" }, {}, /driver: expected one of sim, .*lab, got "lob"; .* --plugin/],
  [{ driver: "sim", options: { a: 1 } }, {}, "options: applies only to a plug-in's rig"],
  [{ driver: "sim", startRad: [0, 0, 4, 0, 0, 0] }, {}, "elbow_joint ranges from -3.142 to 3.142"],
  [{ driver: "sim", startRad: [0, 0] }, {}, "startRad: expected 6 joint angles"],
  [{ arm: "ur6" }, {}, /arm: expected one of ur3, .*got "ur6"/],
  [{ arm: "UR10", limits: FAST }, {}, "shoulder_pan_joint of a ur10 turns at 2.09 rad/s at most"],
])("a robot file with %j and the settings %j is refused", (changes, settings, message) => {
  expect(() => armOf({ robot: labFile(changes), ...settings }, { lab: leastRig() })).toThrow(
    message,
  );
});

test("a real rig is not opened with nobody there, and one that gives no angles is named", async () => {
  const withOpen = (open: unknown) => armOf({ robot: labFile() }, { lab: { open } });
  await expect(
    trials(
      withOpen(() => expect.unreachable()),
      [],
      false,
    ),
  ).rejects.toThrow("someone to confirm");
  const blind = (request: any) => {
    const rig = leastRig().open(request);
    return { ...rig, arm: { ...rig.arm, joints: () => [NaN] } };
  };
  expect((await trials(withOpen(blind))).results[0]).toMatchObject({
    outcome: "fault",
    message: "the rig lab did not give 6 joint angles",
  });
});

/** An arm that can reach only upright poses. */
function desktopArm() {
  const [height, length, hand] = [0.15, 0.5, 0.08];
  const origins = [
    poseFrom([0, 0, height], 0, 0, 0),
    poseFrom([0, 0, 0], Math.PI / 2, 0, 0),
    poseFrom([length, 0, 0], 0, 0, 0),
    poseFrom([length, 0, 0], 0, 0, 0),
    poseFrom([0, -hand, 0], Math.PI / 2, 0, 0),
  ];
  const rod = (name: string, toM: number[]) => ({
    name,
    cylinders: [{ fromM: [0, 0, 0], toM, radiusM: 0.02 }],
  });
  const tube = [length, 0, 0];
  return {
    joints: ["pan", "shoulder", "elbow", "pitch", "roll"].map((name) => ({
      name,
      minRad: -3,
      maxRad: 3,
    })),
    links: [
      rod("base", [0, 0, 0.1]),
      rod("turret", [0, 0, -0.04]),
      rod("boom", tube),
      rod("stick", tube),
      rod("wrist", [0, -0.04, 0]),
      rod("plate", [0, 0, -0.02]),
    ],
    framesOf(joints: number[]) {
      let frame = IDENTITY;
      return origins.map((origin, i) => (frame = turnedAboutZ(compose(frame, origin), joints[i])));
    },
    solve({ position, x, z }: any) {
      const [wx, wy, wz] = add(position, z, -hand);
      const [out, up] = [Math.hypot(wx, wy), wz - height];
      const half = Math.acos(Math.hypot(out, up) / (2 * length));
      const [pan, shoulder] = [Math.atan2(wy, wx), Math.atan2(up, out) + half];
      const joints = [pan, shoulder, -2 * half, 2 * half - shoulder, pan - Math.atan2(x[1], x[0])];
      return joints.every(Number.isFinite) ? joints : undefined;
    },
  };
}

test("a plug-in's rig brings an arm of its own, with five joints", async () => {
  const desktop = desktopArm();
  const homeRad = desktop.solve({ position: [0, 0.5, 0.4], x: [1, 0, 0], z: [0, 0, -1] }) ?? [];
  const drivers = { lab: { ...leastRig(), isSimulated: true, arms: { desktop } } };
  const from = (startRad: number[]) =>
    trials(armOf({ robot: labFile({ arm: "desktop", homeRad, startRad }) }, drivers));
  const [{ outcome, joints }] = (await from(homeRad.with(0, -1).with(4, 0))).results;
  expect([outcome, joints[0].positions.length]).toEqual(["success", 5]);
  expect((await from(homeRad.with(3, -2.9))).results[0].message).toMatch(
    /plate within 10 mm of the stick.* turn pitch by/,
  );
});

test.each(["ur3e-sim", "ur5e-sim", "ur10e-sim"])("%s solves 50 of 50 mazes", async (robot) => {
  const arm = armOf({ robot });
  const { rows, cols } = arm.about.grid;
  const starts = Array.from({ length: 50 }, (_, seed) =>
    generateMaze(
      { rows: [3, rows], cols: [3, cols], density: [0.1, 0.3] },
      "trial",
      new Random(seed),
    ),
  );
  const { results } = await trials(arm, starts);
  expect(results.map(({ outcome }) => outcome)).toEqual(Array(50).fill("success"));
  expect([arm.logs, results[0].joints]).toEqual([[], undefined]);
});

test("--record-joints logs each episode from time 0, the way home included, 20 or more a second", async () => {
  const robot = robotFile("ur5e-sim", { startRad: URSIM_START });
  const [first, second] = (await trials(armOf({ robot, recordJoints: true }), [SAMPLE, SAMPLE]))
    .results;
  expect(first.joints[0]).toEqual({ timeS: 0, act: 0, positions: URSIM_START });
  expect(second.joints[0]).toEqual({ ...first.joints.at(-1), timeS: 0, act: 0 });
  for (const { joints } of [first, second]) {
    const steps = joints
      .slice(1)
      .map((row: any, i: number) => [
        row.timeS - joints[i].timeS,
        largestGap(row.positions, joints[i].positions),
      ]);
    expect(steps.every(([s, rad]: number[]) => s > 0 && s <= 0.05 && rad <= s * 1.01)).toBe(true);
    expect(new Set(joints.map(({ act }: any) => act)).size).toBe(9);
  }
});

test("a resumed run keeps a bundled robot as it stored it, checked anew, and never a user's", () => {
  const stored = JSON.parse(JSON.stringify(armOf({ speed: 0.3 }).about));
  stored.obstacle.widthM = 0.02;
  expect(armOf({ speed: 0.3 }, {}, stored).about).toEqual(stored);
  expect(armOf({ speed: 0.3, robot: robotFile("ur5e-sim") }, {}, stored).about).not.toEqual(stored);
  expect(armOf({}, {}, { ...stored, driver: "ros2" }).about.driver).toBe("sim");
  stored.heights.travelM = 0.03;
  expect(() => armOf({ speed: 0.3 }, {}, stored)).toThrow("run.json's robot: heights.travelM");
});

test("a file with the finger width of release 0.1.0's sample is warned of, and today's is not", () => {
  const noticesOf = (robot: string) => armOf({ robot, dryRun: true }).notices.join();
  expect(noticesOf(`${ROOT}test/release/0.1.0/inputs/ur5e.yaml`)).toMatch(
    /0\.06, but .* about 0\.10/,
  );
  expect(noticesOf("ur5e")).not.toMatch("openWidthM");
});

test("another task's robot file is refused for the section that it lacks", () => {
  expect(() => armOf({ robot: "ur5e-chess" })).toThrow("has no `grid` section");
});
