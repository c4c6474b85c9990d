import type { z } from "zod";
import { type AccuracyScore, AccuracyScorer } from "../../records/accuracy.ts";
import type { RunSummary } from "../../records/format.ts";
import { defineTask } from "../../runs/plugins/task.ts";
import { spodReplay, spodStateOf } from "./marks.ts";
import { besidePaper, spodFigures, spodHeadline, spodPicture, spodTables } from "./report.ts";
import { SPOD_CATEGORIES } from "./rules/names.ts";
import { type SpodAction, type SpodState, spodWorld, turnOf } from "./rules/world.ts";
import { spodDataSettings, spodSettings } from "./settings.ts";

/** SPOD-Bench, regenerated: multiple-choice questions and dialogues. */
export const spodTask = defineTask<
  SpodState,
  SpodAction,
  z.output<typeof spodSettings>,
  z.input<typeof spodSettings>
>({
  ...spodWorld,
  command: "spod",
  description: "score a model on SPOD-Bench, 13 generated tasks of spatial reasoning",
  settings: spodSettings,
  prepare: async (settings) => (await import("./plan.ts")).spodPlan(settings),
  restore: spodStateOf,
  isDialogue: true,
  withheld: ["key", "past"],
  regret: (state, { answer }) => Number(answer !== turnOf(state).key),
  regretUnit: "marks",
  picture: spodPicture,
  scorer: () => new AccuracyScorer(SPOD_CATEGORIES),
  summarize: (summary: RunSummary & AccuracyScore) => spodFigures(summary),
  headline: (summary: RunSummary & AccuracyScore) => spodHeadline(summary),
  report: ({ summary }) => [besidePaper(summary as RunSummary & AccuracyScore)],
  tables: spodTables,
  replay: () => spodReplay,
  data: {
    description: "write SPOD questions with worked answers as chat JSONL",
    settings: spodDataSettings,
    rows: async (settings: z.output<typeof spodDataSettings>) =>
      (await import("./data.ts")).spodRows(settings),
  },
});
