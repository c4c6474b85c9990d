/** The arm and a Robotiq 2F-85 from the user's own copy of MuJoCo Menagerie. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { MainModule } from "@mujoco/mujoco";
import { InputError, messageOf } from "../../../core/errors.ts";
import { fingerprint } from "../../../core/random.ts";
import { assemble, type Mjcf } from "./assemble.ts";
import type { Machine } from "./machine.ts";
import type { PhysicsSettings } from "./settings.ts";

const SHUT_POSITION = 255;

/** The meshes go into the module's file system in memory. `MjVFS` takes half a second a megabyte. */
export function readMenagerie(
  mujoco: MainModule,
  arm: string,
  { folder, openPosition }: NonNullable<PhysicsSettings["menagerie"]>,
): Machine {
  const copy = `/${fingerprint(folder)}`;
  const read = (model: string, file: string): Mjcf => {
    const [from, to] = [join(folder, model), `${copy}/${model}/`];
    try {
      const xml = readFileSync(join(from, file), "utf8");
      mujoco.FS.mkdirTree(`${to}assets`, undefined);
      for (const name of readdirSync(join(from, "assets")))
        mujoco.FS.writeFile(`${to}assets/${name}`, readFileSync(join(from, "assets", name)));
      return { file: `${model}/${file}`, xml };
    } catch (error) {
      throw new InputError(
        `physics.menagerie.folder: expected ${model}/${file} and its assets in ${folder}: ${messageOf(error)}`,
      );
    }
  };
  const armModel = read(`universal_robots_${arm}`, `${arm}.xml`);
  return {
    file: assemble(mujoco, copy, armModel, read("robotiq_2f85", "2f85.xml")),
    commands: { open: openPosition, closed: SHUT_POSITION },
  };
}
