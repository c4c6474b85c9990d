import type { Robot } from "../../robot/robot.ts";
import { type Furnishing, furnishingOf } from "../../robot/robot-file.ts";
import type { Registry } from "../../runs/plugins/registry.ts";

/** That of the task whose table a robot file describes. */
export async function furnishingFor(name: string, { tasks }: Registry): Promise<Furnishing<Robot>> {
  const known = [...tasks.values()].flatMap((task) => task.furnishing?.() ?? []);
  return furnishingOf(name, await Promise.all(known));
}
