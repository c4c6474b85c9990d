import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { z } from "zod";
import { InputError, inputErrorAt } from "../core/errors.ts";
import { type Document, readDocument } from "../io/document.ts";
import { type KeyPath, knownKeys, parseFields } from "../io/fields.ts";
import { type Format, readAs } from "../io/kinds.ts";
import { packagePath } from "../io/package.ts";
import type { RigDriver } from "./rig.ts";
import { BUILT_IN_RIGS } from "./rigs/open.ts";
import type { Flaw, Robot } from "./robot.ts";
import { rosFlaw } from "./ros/settings.ts";
import type { Lattice, Table, TableCell } from "./table.ts";
import { readCalibration } from "./ur/calibration.ts";
import { type JointOrigins, urKinematics } from "./ur/kinematics.ts";
import { UR_MODELS } from "./ur/models.ts";
import { Workcell } from "./workcell.ts";
import { armFlaw } from "./workcell-check.ts";

type RobotDocument = Pick<Document, "data" | "placeOf">;

export type Drivers = ReadonlyMap<string, RigDriver>;

export const BUILT_IN_DRIVERS: Drivers = new Map(Object.entries(BUILT_IN_RIGS));

/** A section of a robot file that has `latticeFields`. */
export interface TaughtSection {
  readonly key: string;
  readonly lattice: Lattice;
  /** What the operator is told, such as "square a1". */
  nameOf(cell: TableCell): string;
}

/** A task's part of a robot file: a maze's grid and blocks, or a board and its pieces. */
export interface Furnishing<R extends Robot> {
  /** The key that marks a robot file as this task's. */
  readonly section: string;
  /** A strict object of `robotFields` and the task's own sections. */
  readonly schema: z.ZodType<R>;
  tableOf(robot: R): Table;
  /** What `soda calibrate` teaches: the table's own cells first. */
  taughtOf(robot: R): readonly TaughtSection[];
  /** Why the table is not safe to work on. `workcell-check.ts` has the rules that tables share. */
  flawOf(workcell: Workcell<R>): Flaw | undefined;
}

const ROBOT_FILE: Format = {
  expected: "a robot file: YAML or JSON with `arm`, `driver`, `tool` and a table",
  kinds: ["a robot file"],
};

/** `name` is that of a file in `robots/`, or a path. */
export function robotPath(name: string): string {
  const bundled = packagePath(`robots/${name}.yaml`);
  return /^[\w-]+$/.test(name) && existsSync(bundled) ? bundled : name;
}

/** The one whose section a robot file has. */
export function furnishingOf(name: string, known: readonly Furnishing<Robot>[]): Furnishing<Robot> {
  const sections = known.map(({ section }) => section);
  const file = robotPath(name);
  return readAs(file, ROBOT_FILE, () => {
    const { data, placeOf } = readDocument(file, () => sections);
    const furnishing = known.find(({ section }) => Object.hasOwn(data as object, section));
    if (!furnishing)
      throw inputErrorAt(placeOf([]), `expected a section named ${sections.join(" or ")}`);
    return furnishing;
  });
}

/** Names are read whatever their case. */
function spelled(name: string, known: readonly string[]): string {
  return (
    known.find((other) => other === name) ??
    known.find((other) => other.toLowerCase() === name.toLowerCase()) ??
    name
  );
}

function armNames(driver: RigDriver | undefined): string[] {
  return [...Object.keys(driver?.arms ?? {}), ...Object.keys(UR_MODELS)];
}

function driverFlaw(robot: Robot, drivers: Drivers): Flaw | undefined {
  const driver = drivers.get(robot.driver);
  const expected = (key: "driver" | "arm", names: readonly string[], advice = ""): Flaw => ({
    key,
    message: `expected one of ${names.join(", ")}, got ${JSON.stringify(robot[key])}${advice}`,
  });
  if (!driver) return expected("driver", [...drivers.keys()], "; a plug-in's rig needs --plugin");
  if (!armNames(driver).includes(robot.arm)) return expected("arm", armNames(driver));
  const own = driver.arms?.[robot.arm];
  if (own && robot.calibration)
    return { key: "calibration", message: "applies only to Universal Robots' arms" };
  const count = own?.joints.length ?? 6;
  for (const key of ["homeRad", "startRad"] as const)
    if (robot[key] && robot[key].length !== count)
      return { key, message: `expected ${count} joint angles` };
  if (robot.startRad && !driver.isSimulated)
    return { key: "startRad", message: "applies only to a simulated arm" };
  if (robot.options && Object.hasOwn(BUILT_IN_RIGS, robot.driver))
    return { key: "options", message: "applies only to a plug-in's rig" };
  if (robot.physics && robot.driver !== "mujoco")
    return { key: "physics", message: "applies only with driver: mujoco" };
  if ((robot.physics?.openGapM ?? 0) >= robot.tool.openWidthM)
    return { key: "physics.openGapM", message: "must be less than tool.openWidthM" };
  const [key, message] = rosFlaw(robot) ?? [];
  return key && message ? { key, message } : undefined;
}

/**
 * The table is not checked. `refuse` throws a flaw with its place in the file. `source` is a bundled
 * name, a path, or a file's contents.
 */
export function parseRobot<R extends Robot>(
  source: string | RobotDocument,
  furnishing: Furnishing<R>,
  drivers: Drivers,
): { robot: R; refuse: (flaw: Flaw | undefined) => void } {
  const { schema, section } = furnishing;
  if (typeof source === "string") {
    const file = robotPath(source);
    const keysAt = (path: KeyPath): string[] => knownKeys(schema, path);
    return readAs(file, ROBOT_FILE, () =>
      parseRobot(readDocument(file, keysAt), furnishing, drivers),
    );
  }
  const { file } = source.placeOf([]);
  const refuse = (flaw: Flaw | undefined): void => {
    if (flaw)
      throw inputErrorAt(source.placeOf(flaw.key.split(".")), `${flaw.key}: ${flaw.message}`);
  };
  if (!Object.hasOwn(source.data as object, section))
    throw inputErrorAt({ file }, `has no \`${section}\` section, which this task needs`);
  const robot = parseFields(schema, source.data, source);
  robot.driver = spelled(robot.driver, [...drivers.keys()]);
  robot.arm = spelled(robot.arm, armNames(drivers.get(robot.driver)));
  if (robot.calibration) robot.calibration = resolve(dirname(file), robot.calibration);
  const menagerie = robot.physics?.menagerie;
  if (menagerie) menagerie.folder = resolve(dirname(file), menagerie.folder);
  refuse(driverFlaw(robot, drivers));
  return { robot, refuse };
}

/** `jointOrigins`, as a run stores them, stand in for the calibration file. */
export function workcellOf<R extends Robot>(
  robot: R,
  furnishing: Furnishing<R>,
  drivers: Drivers,
  jointOrigins?: JointOrigins,
): Workcell<R> {
  const table = furnishing.tableOf(robot);
  const own = drivers.get(robot.driver)?.arms?.[robot.arm];
  if (own) return new Workcell({ robot, table, kinematics: own });
  const model = UR_MODELS[robot.arm];
  if (!model) throw new InputError(`nothing provides the arm ${robot.arm}`);
  const calibration =
    jointOrigins ?? (robot.calibration ? readCalibration(robot.calibration, model) : undefined);
  return new Workcell({ robot, table, kinematics: urKinematics(model, calibration), calibration });
}

/** Reads a robot file and proves its table safe to work on, before anything moves. */
export function readWorkcell<R extends Robot>(
  source: string | RobotDocument,
  furnishing: Furnishing<R>,
  drivers: Drivers,
): Workcell<R> {
  const { robot, refuse } = parseRobot(source, furnishing, drivers);
  const workcell = workcellOf(robot, furnishing, drivers);
  refuse(armFlaw(workcell) ?? furnishing.flawOf(workcell));
  return workcell;
}
