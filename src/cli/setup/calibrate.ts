import { existsSync, writeFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { stringify } from "yaml";
import { at, InputError, inputErrorAt, messageOf } from "../../core/errors.ts";
import { length, type Vec3 } from "../../robot/geometry.ts";
import type { Joints } from "../../robot/kinematics.ts";
import { requestFor } from "../../robot/rigs/open.ts";
import type { Robot } from "../../robot/robot.ts";
import {
  type Drivers,
  type Furnishing,
  parseRobot,
  type TaughtSection,
  workcellOf,
} from "../../robot/robot-file.ts";
import { openLink } from "../../robot/ros/connect.ts";
import { RosArm } from "../../robot/ros/ros-arm.ts";
import { cornersOf, rounded, taughtWorkcell } from "../../robot/teaching.ts";
import type { Workcell } from "../../robot/workcell.ts";
import type { Registry } from "../../runs/plugins/registry.ts";
import type { Confirm } from "../../runs/supervisor.ts";
import { furnishingFor } from "./furnishing.ts";
import type { CalibrateSettings } from "./settings.ts";

/** Lends `use` a way to read a real arm's joints. Nothing is sent to the arm; a person moves it. */
async function listening<Result>(
  workcell: Workcell,
  drivers: Drivers,
  use: (read: () => Joints) => Promise<Result>,
): Promise<Result> {
  const { name, ros } = workcell.robot;
  const driver = drivers.get(workcell.robot.driver);
  if (!driver || driver.isSimulated)
    throw new InputError(`${name} is simulated, so give --top-left, --top-right and --bottom-left`);
  if (!ros) {
    const rig = await driver.open(requestFor(workcell, true));
    return use(() => [...rig.arm.joints()]).finally(() => rig.close?.());
  }
  // Its rig would wait for External Control, which cannot run beside freedrive.
  const link = await openLink(ros);
  try {
    const arm = await RosArm.find(link, ros);
    return await use(() => {
      const problem = arm.state.jointsProblem();
      if (problem !== undefined) throw new InputError(problem);
      return arm.joints();
    });
  } finally {
    link.close();
  }
}

/** The joints at three corners of each section. Undefined when called off. */
async function teach(
  sections: readonly TaughtSection[],
  read: () => Joints,
  confirm: Confirm,
): Promise<Joints[] | undefined> {
  const poses: Joints[] = [];
  for (const section of sections) {
    for (const cell of cornersOf(section.lattice)) {
      const asked = new AbortController();
      const request = `With freedrive, rest the closed fingertips on the table at the centre of ${section.nameOf(cell)}, the tool upright.`;
      if (!(await confirm(request, asked.signal).finally(() => asked.abort()))) return undefined;
      poses.push(read());
    }
  }
  return poses;
}

/** The robot file to start from, with any size that the flags give. */
function baseOf(
  { robot: name, rows, cols }: CalibrateSettings,
  furnishing: Furnishing<Robot>,
  drivers: Drivers,
): Robot {
  const { robot } = parseRobot(name, furnishing, drivers);
  const { section } = furnishing;
  const table = Reflect.get(robot, section);
  if ((rows ?? cols) && !("rows" in table))
    throw new InputError(`a ${section} has no --rows or --cols`);
  const data = { ...robot, [section]: { ...table, ...(rows && { rows }), ...(cols && { cols }) } };
  const sized = parseRobot(
    { data, placeOf: (path) => ({ file: `--${String(path.at(-1))}` }) },
    furnishing,
    drivers,
  ).robot;
  const size = furnishing.tableOf(sized);
  if (size.rows < 2 || size.cols < 2)
    throw new InputError("three corners need a table of at least 2x2");
  return sized;
}

/** Derives a table from its corner cells and writes a robot file. Undefined when called off. */
export async function calibrate(
  settings: CalibrateSettings,
  registry: Registry,
  confirm: Confirm,
): Promise<string | undefined> {
  const { out, topLeft, topRight, bottomLeft } = settings;
  if (existsSync(out)) throw inputErrorAt({ file: out }, "already exists; choose another --out");
  const [furnishing, drivers] = [await furnishingFor(settings.robot, registry), registry.rigs];
  const base = baseOf(settings, furnishing, drivers);
  const given = [topLeft, topRight, bottomLeft].filter((corner) => corner !== undefined);
  if (given.length % 3 !== 0)
    throw new InputError("give all of --top-left, --top-right and --bottom-left, or none");
  const before = workcellOf(base, furnishing, drivers);
  const poses =
    given.length > 0
      ? []
      : await listening(before, drivers, (read) => teach(furnishing.taughtOf(base), read, confirm));
  if (!poses) return undefined;

  const corners: Vec3[] = [...given, ...poses.map((joints) => before.tipOf(joints))];
  const { workcell, flaw } = taughtWorkcell(base, furnishing, drivers, {
    corners,
    heldRad: poses[0],
  });
  const flags = ["top-left", "top-right", "bottom-left"].map(
    (name, i) => `--${name}=${rounded(at(corners, i)).join()}`,
  );
  const again = `The corners were ${flags.join(" ")}`;
  if (flaw)
    throw new InputError(`this table cannot be used: ${flaw.key}: ${flaw.message}. ${again}`);

  const { robot, table, up } = workcell;
  const calibration = robot.calibration && relative(resolve(dirname(out)), robot.calibration);
  try {
    writeFileSync(
      out,
      `# Written by soda calibrate. docs/arm.md explains each key.\n${stringify({ ...robot, calibration })}`,
      { flag: "wx" },
    );
  } catch (error) {
    throw inputErrorAt({ file: out }, `${messageOf(error)}. ${again}`);
  }
  const [rowMm, colMm] = [table.rowStepM, table.colStepM].map((vector) =>
    (length(vector) * 1000).toFixed(1),
  );
  const tilt = (Math.acos(Math.min(1, up[2])) * 180) / Math.PI;
  return `Wrote ${out}: ${table.rows}x${table.cols} cells of ${rowMm} by ${colMm} mm, tilted ${tilt.toFixed(2)}°. Every cell is in reach. Check those sizes with a ruler.`;
}
