import { z } from "zod";
import { decimal, oneOf, toggle, whole } from "../../io/fields.ts";
import { setting, text } from "../../io/flag-help.ts";
import { dataSettings } from "../../runs/data.ts";
import type { CommonSettings } from "../../runs/settings.ts";

const kind = oneOf(["exact", "model", "off"]);
const agent = (job: string): z.ZodOptional<typeof kind> =>
  setting(kind.optional(), { value: "kind", text: `the agent that ${job}: exact, model or off` });
const pois = (most: number, help: string): z.ZodOptional<z.ZodArray<z.ZodString>> =>
  setting(z.array(text()).max(most, `takes at most ${most}`).optional(), {
    value: "poi",
    text: help,
    many: true,
  });

export const routeSettings = z.strictObject({
  file: setting(text(), {
    value: "file",
    text: "past trips: a table of visits, lines of A -> B -> C, or a maze run's folder",
    input: true,
  }),
  from: setting(text().optional(), {
    value: "poi",
    text: "the place to start from, by id or name",
  }),
  to: setting(text().optional(), { value: "poi", text: "the place to end at, by id or name" }),
  through: pois(8, "places that the path must pass, in any order"),
  avoid: pois(1000, "places that the path must stay away from"),
  stops: setting(whole(2, 100).optional(), {
    value: "n",
    text: "the exact number of places on the path, both ends included",
  }),
  objective: setting(oneOf(["popularity", "frequency"]).default("popularity"), {
    value: "name",
    text: "which path is best: popularity (its places have most visits) or frequency (it was walked most)",
  }),
  pois: setting(text().optional(), {
    value: "file",
    text: "a table of the places' names and coordinates",
    input: true,
  }),
  fileOrder: setting(toggle().default(false), {
    text: "take the visits in the order of the table's rows, so that no times are needed",
  }),
  evaluate: setting(toggle().default(false), {
    text: "score the answers: leave out one trip at a time, and ask for a path between its ends",
  }),
  share: setting(decimal(0.01, 1).optional(), {
    value: "share",
    text: "with --evaluate: show this share of the trips, and score against the best path by all of them",
  }),
  pairs: setting(whole(1, 100_000).default(1000), {
    value: "n",
    text: "with --evaluate: the most queries to ask",
  }),
  discovery: agent("finds paths in trips"),
  ranking: agent("ranks places and the steps between them"),
  synthesis: agent("builds new paths"),
  selection: agent("picks the answer"),
});

export type RouteSettings = z.output<typeof routeSettings> & CommonSettings;
export type Pipeline = Pick<RouteSettings, "objective"> &
  Readonly<Record<"discovery" | "ranking" | "synthesis" | "selection", z.output<typeof kind>>>;

export function pipelineOf(settings: RouteSettings): Pipeline {
  const usual = settings.policy === "model" ? "model" : "exact";
  const {
    objective,
    discovery = usual,
    ranking = usual,
    synthesis = usual,
    selection = usual,
  } = settings;
  return { objective, discovery, ranking, synthesis, selection };
}

export const tripDataSettings = z.strictObject({
  pois: setting(whole(3, 100).default(20), {
    value: "n",
    text: "how many places the network of roads has",
  }),
  density: setting(decimal(0, 1).default(0.2), {
    value: "share",
    text: "the share of all pairs of places that a road joins",
  }),
  trips: setting(whole(1, 5_000_000).default(300), { value: "n", text: "how many trips to write" }),
  seed: dataSettings.seed,
  out: dataSettings.out,
});
