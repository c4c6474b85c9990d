import type { z } from "zod";
import type { RunSummary } from "../../records/format.ts";
import type { Study } from "../../runs/plugins/task.ts";
import {
  answerInWords,
  auditRoute,
  type RouteScore,
  routeFigures,
  routeScorer,
} from "./answers.ts";
import { ROUTE_PROMPT_VERSION } from "./model-agents.ts";
import { routeGallery, routeRecap } from "./report.ts";
import { routeSettings, tripDataSettings } from "./settings.ts";

async function* tripLines(settings: z.output<typeof tripDataSettings>): AsyncGenerator<string> {
  const { syntheticTrips } = await import("./synthetic.ts");
  for (const trip of syntheticTrips(settings)) yield trip.join(" -> ");
}

/** Popular paths from past trips, as in the CompassLLM paper. Its agents have a machine of their own. */
export const routeTask: Study<z.output<typeof routeSettings>, z.input<typeof routeSettings>> = {
  name: "route",
  command: "route",
  description: "find the most popular path from past trips",
  settings: routeSettings,
  argument: "file",
  defaults: { policy: "solver" },
  promptVersion: ROUTE_PROMPT_VERSION,
  prepare: async (settings, { recorded }) =>
    (await import("./plan.ts")).routePlan(settings, recorded),
  audit: () => auditRoute,
  scorer: ({ settings }) => routeScorer(settings),
  summarize: (summary: RunSummary & RouteScore) => routeFigures(summary),
  headline: (summary: RunSummary & RouteScore) =>
    routeFigures(summary).filter(([label]) => label === "F1"),
  successLabel: () => "Path found",
  answer: answerInWords,
  recap: routeRecap,
  report: async ({ folder }) => [await routeGallery(folder)],
  data: {
    name: "trips",
    description: "print synthetic trips for soda route",
    settings: tripDataSettings,
    rows: tripLines,
  },
};
