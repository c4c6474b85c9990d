import { accuracyFigures } from "../../records/accuracy.ts";
import type { Figure } from "../../records/figures.ts";
import type { StoredWorld } from "../../records/stored-world.ts";
import { defineCommand } from "../command.ts";
import type { SpaceScore } from "./score.ts";
import { spaceSettings } from "./settings.ts";

function figures(score: SpaceScore): Figure[] {
  const { skipped, quotedNumbers } = score;
  return [
    ...accuracyFigures(score),
    ["Skipped", skipped > 0 ? `${skipped} with an image or a video` : ""],
    ["Quoted numbers", quotedNumbers > 0 ? `${quotedNumbers} wrong only by their quotes` : ""],
  ];
}

export const spaceCommand = defineCommand({
  name: "space",
  description: "score a model on your copy of the SPACE benchmark's text tasks",
  schema: spaceSettings,
  argument: "folder",
  prepare: async (settings) => (await import("./task.ts")).spaceTask(settings),
  figures,
  stored: async (run) => (await import("./stored.ts")).storedSpace(run) as StoredWorld,
});
