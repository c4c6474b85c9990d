import { inputErrorAt } from "../../errors.ts";
import { readDocument } from "../../files/document.ts";
import { knownKeys, parseFields } from "../../files/fields.ts";
import { type Robot, robotSchema } from "./robot.ts";
import { workcellFlaw } from "./workcell-check.ts";

/** Reads a robot file and proves its table safe to work on, before anything moves. */
export function readRobot(file: string): Robot {
  const document = readDocument(file, (path) => knownKeys(robotSchema, path));
  const robot = parseFields(robotSchema, document.data, document);
  const flaw = workcellFlaw(robot);
  if (flaw)
    throw inputErrorAt(document.placeOf(flaw.path), `${flaw.path.join(".")}: ${flaw.message}`);
  return robot;
}
