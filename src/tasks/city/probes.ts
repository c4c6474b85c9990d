/** The rows that `soda-trainer probe` fits, and the results that it gives back. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { at } from "../../core/errors.ts";
import { Random } from "../../core/random.ts";
import { readVersioned } from "../../records/run-files.ts";
import { azimuthDeg, distanceKm } from "./city.ts";
import { waypoints } from "./legs.ts";
import { cutAtLeg, parseLegs } from "./parse.ts";
import type { Asked, CityRecord } from "./record.ts";
import { avoiding, bothWays, type Pair } from "./split.ts";

export interface ProbeRow {
  readonly probe: "coordinates" | "pairs" | "position";
  /** Asks for the row's prediction in the results. */
  readonly id?: string;
  /** Their last hidden states, side by side, are the features. */
  readonly prompts: readonly object[];
  readonly targets: Readonly<Record<string, number>>;
  /** Each fold is predicted by a fit to all other rows. A row with none is only ever fitted. */
  readonly fold?: number;
}

const FOLDS = 10;
const MAX_ROWS = 3000;
/** A model that writes fewer legs than this has no position to probe. */
const MIN_LEGS = 30;

function positionRows({ prompt, reply, pair }: Asked): ProbeRow[] {
  const legs = parseLegs(reply);
  const points = waypoints(pair[0], legs);
  return legs.map((leg, i) => ({
    probe: "position",
    prompts: [{ messages: prompt, prefill: cutAtLeg(reply, i, leg) }],
    targets: { ...at(points, i + 1) },
  }));
}

/** The pair and position probes are fitted on the other POIs, and scored on the held-out ones. */
export function probeRows({ city, split, steps }: CityRecord, seed: number): ProbeRow[] {
  const random = new Random("city probes", seed);
  const some = <Item>(items: readonly Item[], most: number): Item[] =>
    random.sample(items, Math.min(most, items.length));
  const scored = (rows: ProbeRow[]): ProbeRow[] => rows.map((row) => ({ ...row, fold: 0 }));
  const pairRows = (pairs: readonly Pair[]): ProbeRow[] =>
    some(bothWays(pairs), MAX_ROWS).map((pair) => ({
      probe: "pairs",
      prompts: pair.map(({ name }) => ({ text: name })),
      targets: { distance: distanceKm(...pair), azimuth: azimuthDeg(...pair) },
    }));
  const legRows = (kind: Asked["question"]): ProbeRow[] => {
    const routes = steps.filter(({ question, truncated }) => question === kind && !truncated);
    routes.sort((a, b) => a.episode - b.episode);
    return routes.slice(0, MAX_ROWS).flatMap(positionRows).slice(0, MAX_ROWS);
  };
  const [fitted, tried] = [legRows("test_route"), legRows("route")];
  return [
    ...some(city.pois, city.pois.length).map(
      ({ name, x, y }, i): ProbeRow => ({
        probe: "coordinates",
        id: name,
        prompts: [{ text: name }],
        targets: { x, y },
        fold: i % FOLDS,
      }),
    ),
    ...pairRows(avoiding(split.train, split.heldOut)),
    ...scored(pairRows(split.heldOutPairs)),
    ...(Math.min(fitted.length, tried.length) >= MIN_LEGS ? [...fitted, ...scored(tried)] : []),
  ];
}

const figure = z.number().nullable();
const fit = z.object({
  targets: z.record(z.string(), z.object({ mae: figure, r2: figure })),
  predictions: z.record(z.string(), z.array(z.number())),
});
const correlations = z.object({ pearson: figure, spearman: figure });
const side = z.object({
  linear: fit,
  mlp: fit,
  consistency: z.object({ distance: correlations, angle: correlations }).optional(),
});
const results = z.object({
  checkpoint: z.string(),
  probes: z.record(z.string(), z.object({ model: side, control: side })),
});

export type ProbeResults = z.output<typeof results>;

export function readProbes(folder: string): ProbeResults | undefined {
  const file = join(folder, "probes.json");
  return existsSync(file) ? readVersioned(file, results) : undefined;
}
