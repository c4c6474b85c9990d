import { accuracyFigures } from "../../records/accuracy.ts";
import type { StoredWorld } from "../../records/stored-world.ts";
import { defineCommand } from "../command.ts";
import { spodDataSettings, spodSettings } from "./settings.ts";

export const spodCommand = defineCommand({
  name: "spod",
  description: "score a model on SPOD-Bench, 13 generated tasks of spatial reasoning",
  schema: spodSettings,
  prepare: async (settings) => (await import("./task.ts")).spodTask(settings),
  figures: accuracyFigures,
  stored: async () => (await import("./stored.ts")).storedSpod as StoredWorld,
  data: {
    description: "write SPOD examples with gold OODA chains as chat JSONL",
    schema: spodDataSettings,
    rows: async (settings) => (await import("./data.ts")).spodRows(settings),
  },
});
