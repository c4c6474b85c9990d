import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { simulatedRig } from "../../src/robot/rigs/open.ts";
import { Workcell } from "../../src/robot/workcell.ts";
import { ROOT, scratchFile } from "./files.ts";

export const FAST = {
  toolSpeedMPerS: 1,
  jointSpeedRadPerS: 3,
  jointAccelerationRadPerS2: 40,
  gripperS: 0.02,
};

/** A copy of a bundled robot file, with the given sections changed. */
export function robotFile(name: string, changes: Record<string, any> = {}) {
  const robot = parse(readFileSync(join(ROOT, `robots/${name}.yaml`), "utf8"));
  for (const [key, value] of Object.entries(changes))
    robot[key] =
      typeof value === "object" && !Array.isArray(value) ? { ...robot[key], ...value } : value;
  return scratchFile("robot.yaml", stringify(robot));
}

/** The UR5e's joint origins as its URDF has them: x, y, z, roll, pitch, yaw. */
export const NOMINAL_ORIGINS = {
  shoulder: [0, 0, 0.1625, 0, 0, 0],
  upper_arm: [0, 0, 0, Math.PI / 2, 0, 0],
  forearm: [-0.425, 0, 0, 0, 0, 0],
  wrist_1: [-0.3922, 0, 0.1333, 0, 0, 0],
  wrist_2: [0, -0.0997, 0, Math.PI / 2, 0, 0],
  wrist_3: [0, 0.0996, 0, Math.PI / 2, Math.PI, Math.PI],
};

/** Origins up to 2 mm and 2 mrad from nominal, as a real arm's are. */
export const BENT_ORIGINS = Object.fromEntries(
  Object.entries(NOMINAL_ORIGINS).map(([name, values], link) => [
    name,
    values.map((value, i) => value + 0.002 * Math.sin(1 + 7 * link + 3 * i)),
  ]),
);

export function calibrationFile(origins: Record<string, number[]>) {
  const links = Object.entries(origins).map(([name, [x, y, z, roll, pitch, yaw]]) => [
    name,
    { x, y, z, roll, pitch, yaw },
  ]);
  return scratchFile(
    "calibration.yaml",
    stringify({ kinematics: { ...Object.fromEntries(links), hash: "calib_1" } }),
  );
}

/** Two wrists are a whole turn from home. A plain swing from here drives the gripper into the arm. */
export const LOOKS_LIKE_HOME = [-1.57, -1.57, 1.57, 4.71, 4.71, 0];
export const URSIM_START = [-1.6007, -1.7271, -2.203, -0.808, 1.5951, -0.031];

/** The ideal simulator, with its arm found at the given angles. */
export function rigAt({ robot, table, kinematics }: Workcell, startRad: number[]) {
  return simulatedRig(new Workcell({ robot: { ...robot, startRad }, table, kinematics }), false);
}
