/** The arm and a Robotiq 2F-85 from the user's own copy of MuJoCo Menagerie. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { InputError, messageOf } from "../../../core/errors.ts";
import type { Machine } from "./machine.ts";
import type { PhysicsSettings } from "./settings.ts";

const SHUT_POSITION = 255;

export function readMenagerie(
  arm: string,
  { folder, openPosition }: NonNullable<PhysicsSettings["menagerie"]>,
): Machine {
  const assets = new Map<string, Uint8Array>();
  const read = (model: string, file: string): string => {
    try {
      const xml = readFileSync(join(folder, model, file), "utf8");
      for (const name of readdirSync(join(folder, model, "assets")))
        assets.set(`assets/${name}`, readFileSync(join(folder, model, "assets", name)));
      return xml;
    } catch (error) {
      throw new InputError(
        `physics.menagerie.folder: expected ${model}/${file} and its assets in ${folder}: ${messageOf(error)}`,
      );
    }
  };
  return {
    armXml: read(`universal_robots_${arm}`, `${arm}.xml`),
    gripperXml: read("robotiq_2f85", "2f85.xml"),
    assets,
    commands: { open: openPosition, closed: SHUT_POSITION },
  };
}
