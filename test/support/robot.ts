import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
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
    robot[key] = typeof value === "object" ? { ...robot[key], ...value } : value;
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
