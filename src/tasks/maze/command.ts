import { type Figure, meanFigure, percent, rateFigure } from "../../records/figures.ts";
import type { StoredWorld } from "../../records/stored-world.ts";
import { defineCommand } from "../command.ts";
import type { MazeScore } from "./score.ts";
import { mazeDataSettings, mazeSettings } from "./settings.ts";

function figures({
  pathLength,
  optimalPathLength,
  shortestPath,
  idleShare,
  bodies,
}: MazeScore): Figure[] {
  const solver =
    optimalPathLength.mean === null
      ? ""
      : `; the solver needs ${optimalPathLength.mean.toFixed(2)}`;
  const ranOn = Object.entries(bodies).map(
    ([body, trials]) => `${body === "grid" ? "bare grid" : body} (${trials})`,
  );
  return [
    ["Path length", meanFigure(pathLength, "steps") + solver],
    ["Shortest path", rateFigure(shortestPath, "solved")],
    ["Arm idle", idleShare.mean === null ? "" : `${percent(idleShare.mean)} of a trial`],
    ["Ran on", ranOn.join(", ")],
  ];
}

export const mazeCommand = defineCommand({
  name: "maze",
  description: "run pick-and-place trials in mazes",
  schema: mazeSettings,
  prepare: async (settings) => (await import("./task.ts")).mazeTask(settings),
  figures,
  stored: async (run) => (await import("./stored.ts")).storedMaze(run) as StoredWorld,
  data: {
    description: "write solver-taught maze examples as chat JSONL",
    schema: mazeDataSettings,
    rows: async (settings) => (await import("./data.ts")).mazeRows(settings),
  },
});
