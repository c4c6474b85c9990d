import { z } from "zod";
import { InputError } from "../../core/errors.ts";
import { decimal, kebabCase, oneOf, toggle, whole } from "../../io/fields.ts";
import { setting, text } from "../../io/flag-help.ts";
import { dataSettings } from "../../runs/data.ts";
import type { CommonSettings } from "../../runs/settings.ts";
import { MAX_POIS, MAX_SIZE } from "./city.ts";

/** The defaults are the city that soda-nano-city knows. */
export const cityFields = {
  size: setting(whole(2, MAX_SIZE).default(20), { value: "km", text: "the side of the city" }),
  pois: setting(whole(8, MAX_POIS).default(128), {
    value: "n",
    text: "how many points of interest (POIs) it has",
  }),
  minSpeed: setting(decimal(0.01, 100).default(0.8), {
    value: "v",
    text: "the speed of the slowest road",
  }),
  maxSpeed: setting(decimal(0.01, 100).default(1.2), {
    value: "v",
    text: "the speed of the fastest road",
  }),
  citySeed: setting(whole(0, Number.MAX_SAFE_INTEGER).default(0), {
    value: "n",
    text: "the seed of the city and its split",
  }),
  split: setting(oneOf(["8:2", "6:4", "4:6"]).default("8:2"), {
    value: "ratio",
    text: "the ratio of training pairs to test pairs: 8:2, 6:4 or 4:6",
  }),
  heldOut: setting(whole(2, MAX_POIS).default(25), {
    value: "n",
    text: "how many POIs are never paired with each other in training",
  }),
  exposure: setting(oneOf(["bridged", "none"]).default("bridged"), {
    value: "name",
    text: "how training routes treat held-out POIs: bridged joins them to the others, none never names them",
  }),
};

export type CitySettings = z.output<z.ZodObject<typeof cityFields>>;

/** A model's `soda.city` key holds this, so that it is never scored on pairs that it was taught. */
export function cityFlags(settings: CitySettings): string {
  const keys = Object.keys(cityFields) as (keyof CitySettings)[];
  return keys.map((key) => `--${kebabCase(key)} ${settings[key]}`).join(" ");
}

const MIN_OTHER_POIS = 4;

export function checkCity({ size, pois, minSpeed, maxSpeed, heldOut }: CitySettings): void {
  const crossings = (size + 1) ** 2;
  if (pois > crossings)
    throw new InputError(`--pois: a city of size ${size} has only ${crossings} crossings`);
  if (heldOut > pois - MIN_OTHER_POIS)
    throw new InputError(`--held-out: at most ${pois - MIN_OTHER_POIS} of ${pois} POIs`);
  // Roads of one speed would give most pairs many quickest routes, and only one would count.
  if (minSpeed >= maxSpeed) throw new InputError("--min-speed must be below --max-speed");
}

export const cityDataSettings = z.strictObject({
  set: setting(oneOf(["relations", "routes"]).default("routes"), {
    value: "name",
    text: "what to describe: relations (distance and azimuth) or routes",
  }),
  format: setting(oneOf(["chat", "text"]).default("chat"), {
    value: "name",
    text: "the form of an example: chat (a question and its reply) or text (a statement)",
  }),
  trace: setting(oneOf(["plain", "ooda"]).default("plain"), {
    value: "name",
    text: "a route's reply: plain, or ooda to work out each crossing first",
  }),
  detours: setting(decimal(0, 1).default(0), {
    value: "share",
    text: "the chance that a leg is replaced by a detour",
  }),
  ...cityFields,
  examples: dataSettings.examples,
  vocabulary: dataSettings.vocabulary,
  names: setting(toggle().default(false), { text: "write only the words for POIs and roads" }),
  seed: dataSettings.seed,
  out: dataSettings.out,
});

export type CityDataSettings = z.output<typeof cityDataSettings>;

export function checkData({ set, format, trace, detours }: CityDataSettings): void {
  const stray = (trace === "ooda" && "--trace ooda") || (detours > 0 && "--detours");
  if (stray && (set !== "routes" || format !== "chat"))
    throw new InputError(`${stray} needs --set routes and --format chat`);
}

export const CITY_MODEL = "soda-nano-city";

export const cityEvalSettings = z.strictObject({
  ...cityFields,
  pairs: setting(whole(1, 100_000).default(600), {
    value: "n",
    text: "the most pairs to ask for each kind of question",
  }),
});

export type CityEvalSettings = z.output<typeof cityEvalSettings> & CommonSettings;

export const cityScoreSettings = z.strictObject({
  run: setting(text(), { value: "folder", text: "the folder of a run of soda city eval" }),
  json: setting(toggle().default(false), {
    text: "standard output is the scores as JSON and nothing else",
  }),
});
