import { dirname, resolve } from "node:path";
import { inputErrorAt } from "../core/errors.ts";
import { type Document, readDocument } from "../io/document.ts";
import { knownKeys, parseFields } from "../io/fields.ts";
import { packagePath } from "../io/package.ts";
import { readCalibration } from "./calibration.ts";
import { type Robot, robotSchema } from "./robot.ts";
import { Workcell } from "./workcell.ts";
import { workcellFlaw } from "./workcell-check.ts";

const BUNDLED = ["ur5e-sim", "ur5e-mock", "ur5e"];

/** `name` is a bundled name or a path. The table is not checked. */
export function parseRobot(name: string): { robot: Robot; document: Document } {
  const file = BUNDLED.includes(name) ? packagePath(`robots/${name}.yaml`) : name;
  const document = readDocument(file, (path) => knownKeys(robotSchema, path));
  const robot = parseFields(robotSchema, document.data, document);
  if (robot.calibration) robot.calibration = resolve(dirname(file), robot.calibration);
  return { robot, document };
}

export function workcellOf(robot: Robot): Workcell {
  return new Workcell(robot, robot.calibration ? readCalibration(robot.calibration) : undefined);
}

/** Reads a robot file and proves its table safe to work on, before anything moves. */
export function readWorkcell(name: string): Workcell {
  const { robot, document } = parseRobot(name);
  const workcell = workcellOf(robot);
  const flaw = workcellFlaw(workcell);
  if (flaw)
    throw inputErrorAt(document.placeOf(flaw.path), `${flaw.path.join(".")}: ${flaw.message}`);
  return workcell;
}
