import { type Figure, rateFigure } from "../../records/figures.ts";
import type { StoredWorld } from "../../records/stored-world.ts";
import { defineCommand } from "../command.ts";
import type { ControlScore } from "./score.ts";
import { controlSettings } from "./settings.ts";

function figures({ tasks }: ControlScore): Figure[] {
  return Object.entries(tasks).map(([name, { success, steps, teacherSteps, shortestPath }]) => {
    const solved = [
      `${steps.mean?.toFixed(2)} steps to the teacher's ${teacherSteps.mean?.toFixed(2)}`,
      ...(shortestPath ? [`${shortestPath.count} by a shortest path`] : []),
    ];
    return [name, [rateFigure(success, "solved"), ...(steps.count > 0 ? solved : [])].join("; ")];
  });
}

export const controlCommand = defineCommand({
  name: "control",
  description: "steer one agent or many across a grid, in eight directions",
  schema: controlSettings,
  prepare: async (settings) => (await import("./task.ts")).controlTask(settings),
  figures,
  stored: async () => (await import("./stored.ts")).storedControl as StoredWorld,
});
