import { expect, test } from "vitest";
import { Random } from "../../src/core/random.ts";
import { flangeOf, largestGap } from "../../src/robot/kinematics.ts";
import { readCalibration } from "../../src/robot/ur/calibration.ts";
import { urKinematics } from "../../src/robot/ur/kinematics.ts";
import { UR_MODELS } from "../../src/robot/ur/models.ts";
import { BENT_ORIGINS, calibrationFile, NOMINAL_ORIGINS } from "../support/robot.ts";

const close = (values: readonly number[], digits: number) =>
  values.map((value) => expect.closeTo(value, digits));
const H = Math.PI / 2;

// Measured with MuJoCo on the joint origins of Universal Robots' URDF.
test.each([
  [
    [0, 0, 0, 0, 0, 0],
    [-0.8172, -0.2329, 0.0628],
    [1, 0, 0],
    [0, -1, 0],
  ],
  [
    [-H, -H, H, -H, -H, 0],
    [-0.1333, 0.4919, 0.4879],
    [1, 0, 0],
    [0, 0, -1],
  ],
  [
    [0.3, -1.2, 1.5, -0.7, 0.9, -2],
    [-0.553125, -0.37544, 0.381266],
    [-0.662235, 0.136366, -0.736783],
    [-0.505569, -0.807062, 0.305042],
  ],
])("forward kinematics of %j", (joints, position, x, z) => {
  expect(flangeOf(urKinematics(UR_MODELS.ur5e), joints)).toMatchObject({
    position: close(position, 5),
    x: close(x, 5),
    z: close(z, 5),
  });
});

test.each(Object.keys(UR_MODELS))("the %s's inverse recovers all eight postures", (name) => {
  const kinematics = urKinematics(UR_MODELS[name]);
  const seen = new Set<string>();
  const random = new Random("joints");
  let worstRad = 0;
  for (let i = 0; i < 200; i++) {
    const joints = Array.from({ length: 6 }, () => (random.float() * 2 - 1) * 3.1);
    if (kinematics.isNearSingular?.(joints)) continue;
    const [x, y] = kinematics.framesOf(joints)[4].position;
    const ahead = x * Math.cos(joints[0]) + y * Math.sin(joints[0]);
    seen.add([ahead, joints[2], joints[4]].map(Math.sign).join());
    const solved = kinematics.solve(flangeOf(kinematics, joints), joints) ?? [];
    worstRad = Math.max(worstRad, largestGap(joints, solved));
  }
  expect([seen.size, worstRad]).toEqual([8, expect.closeTo(0, 6)]);
});

test("a calibration file is taken by its own model, and any other model names that one", () => {
  const ur5e = calibrationFile(BENT_ORIGINS);
  for (const [name, model] of Object.entries(UR_MODELS)) {
    if (["ur5e", "ur7e"].includes(name)) expect(readCalibration(ur5e, model)).toHaveLength(6);
    else expect(() => readCalibration(ur5e, model)).toThrow("the calibration of a UR5e or UR7e");
  }
  const ur3 = calibrationFile({
    ...NOMINAL_ORIGINS,
    shoulder: [0, 0, 0.1519, 0, 0, 0],
    forearm: [-0.24365, 0, 0, 0, 0, 0],
    wrist_1: [-0.21325, 0, 0.11235, 0, 0, 0],
    wrist_2: [0, -0.08535, 0, H, 0, 0],
    wrist_3: [0, 0.0819, 0, H, Math.PI, Math.PI],
  });
  expect(() => readCalibration(ur3, UR_MODELS.ur3e)).toThrow(/from a UR3e's; .* of a UR3$/);
});
