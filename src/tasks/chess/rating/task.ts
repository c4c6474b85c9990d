import type { z } from "zod";
import { defineTask } from "../../../runs/plugins/task.ts";
import { BUNDLED_MODEL } from "../model.ts";
import { chessPicture } from "../picture.ts";
import { chessReplay, chessStateOf } from "../replay.ts";
import { COMPLETED, chessRules } from "../rules/world.ts";
import { leaderboard, rateFigures, rateHeadline } from "./report.ts";
import { RateScorer } from "./score.ts";
import { rateSettings } from "./settings.ts";
import type { RatedState } from "./station.ts";

/** Chess against a ladder of rated opponents. */
export const rateTask = defineTask<
  RatedState,
  string,
  z.output<typeof rateSettings>,
  z.input<typeof rateSettings>
>({
  ...chessRules,
  name: "rate",
  variantOf: chessRules.name,
  command: "rate",
  description: "give a model a chess rating, against a ladder of opponents",
  settings: rateSettings,
  countedBy: "games",
  defaults: { model: BUNDLED_MODEL },
  successes: COMPLETED,
  prepare: async (settings, { recorded }) =>
    (await import("./plan.ts")).ratePlan(settings, recorded),
  restore: chessStateOf,
  stepLimit: () => Infinity,
  regretUnit: "centipawns",
  picture: chessPicture,
  scorer: () => new RateScorer(),
  summarize: rateFigures,
  headline: rateHeadline,
  successLabel: () => "Completion",
  tables: leaderboard,
  replay: ({ settings }) => chessReplay(settings),
  openCorrector: async (settings) => (await import("../corrector.ts")).chessCorrector(settings),
});
