import type { z } from "zod";
import { figureTable } from "../../records/figures.ts";
import type { RunSummary } from "../../records/format.ts";
import type { Study } from "../../runs/plugins/task.ts";
import { cityFigures } from "./figures.ts";
import type { CityScore } from "./score.ts";
import {
  CITY_MODEL,
  type CityDataSettings,
  cityDataSettings,
  cityEvalSettings,
  cityScoreSettings,
} from "./settings.ts";
import { CITY_PROMPT_VERSION } from "./wording.ts";

/** Whether a model has learned a city's map from local descriptions. */
export const cityTask: Study<
  z.output<typeof cityEvalSettings>,
  z.input<typeof cityEvalSettings>
> = {
  name: "city",
  command: "city eval",
  description: "ask about pairs of a city's POIs that training left out",
  settings: cityEvalSettings,
  defaults: { model: CITY_MODEL, maxTokens: 512 },
  promptVersion: CITY_PROMPT_VERSION,
  // A distance and an azimuth are estimates, so such an episode can do no more than give both.
  successes: ["success", "answered"],
  successLabel: () => "Exact or answered",
  prepare: async (settings) => (await import("./plan.ts")).cityPlan(settings),
  audit: async (_, folder) => (await import("./episodes.ts")).cityAudit(folder),
  scorer: async (_, folder) => (await import("./score.ts")).cityScorer(folder),
  summarize: (summary: RunSummary & CityScore) => cityFigures(summary),
  headline: (summary: RunSummary & CityScore) => cityFigures(summary).slice(0, 1),
  report: async ({ folder, summary }) =>
    (await import("./report.ts")).cityPanels(folder, summary as RunSummary & CityScore),
  data: {
    description: "write descriptions of a city for soda city",
    settings: cityDataSettings,
    rows: async (settings: CityDataSettings) => (await import("./data.ts")).cityRows(settings),
  },
  tools: [
    {
      command: "city score",
      description: "score a run again from its city, split and replies",
      settings: cityScoreSettings,
      argument: "run",
      async run({ run, json }: z.output<typeof cityScoreSettings>) {
        const score = await (await import("./score.ts")).scoreFolder(run);
        return json ? JSON.stringify(score, null, 2) : figureTable(cityFigures(score));
      },
    },
  ],
};
