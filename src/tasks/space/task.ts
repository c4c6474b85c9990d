import type { z } from "zod";
import { questionPicture } from "../../core/picture.ts";
import { accuracyTables } from "../../records/accuracy.ts";
import type { RunSummary } from "../../records/format.ts";
import { defineTask } from "../../runs/plugins/task.ts";
import { besidePaper, spaceFigures, spaceReplay } from "./report.ts";
import { isRight, type SpaceAnswer, type SpaceState, spaceWorld } from "./rules/world.ts";
import { type SpaceScore, SpaceScorer } from "./score.ts";
import { spaceSettings } from "./settings.ts";

/** The text questions of a user's copy of the SPACE benchmark. */
export const spaceTask = defineTask<
  SpaceState,
  SpaceAnswer,
  z.output<typeof spaceSettings>,
  z.input<typeof spaceSettings>
>({
  ...spaceWorld,
  command: "space",
  description: "score a model on your copy of the SPACE benchmark's text tasks",
  settings: spaceSettings,
  argument: "folder",
  prepare: async (settings, { recorded }) =>
    (await import("./plan.ts")).spacePlan(settings, recorded),
  restore: (recorded) => recorded as SpaceState,
  withheld: ["key"],
  regret: (state, action) => Number(!isRight(state, action)),
  regretUnit: "marks",
  picture: ({ question, key }, { action }) =>
    questionPicture(question, spaceWorld.spell({ answer: key }), action),
  scorer: (run) => new SpaceScorer(Reflect.get(run, "skippedByTask")),
  summarize: (summary: RunSummary & SpaceScore) => spaceFigures(summary),
  report: ({ summary }) => [besidePaper(summary as RunSummary & SpaceScore)],
  tables: (runs) => accuracyTables("Table 3: SPACE", runs),
  replay: () => spaceReplay,
});
