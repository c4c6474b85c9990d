/** What a city run stores: the city, the split and every reply. Scores come from these alone. */

import { join } from "node:path";
import { z } from "zod";
import { inputErrorAt } from "../../core/errors.ts";
import { isScored } from "../../core/outcomes.ts";
import { RUN_FORMAT } from "../../records/format.ts";
import { linesOf, readEpisodes, rowIn } from "../../records/read-episodes.ts";
import { readStoredRun, readVersioned } from "../../records/run-files.ts";
import type { Files } from "../../runs/plugins/plan.ts";
import { type City, MAX_POIS, MAX_SIZE, type Poi } from "./city.ts";
import { PERTURBATIONS } from "./detours.ts";
import { type Pair, type Split, splitOf } from "./split.ts";

const storedStep = z.object({
  episode: z.int(),
  /** `route` joins two held-out POIs, and `test_route` two others. */
  question: z.enum(["distance", "azimuth", "route", "test_route", "detour"]),
  state: z.object({ from: z.string(), to: z.string() }),
  prompt: z.array(z.object({ role: z.enum(["system", "user", "assistant"]), content: z.string() })),
  perturbation: z.enum(PERTURBATIONS).optional(),
  /** The model's own reply up to the critical step, then the detour. */
  prefill: z.string().optional(),
  reply: z.string(),
  truncated: z.boolean(),
});

/** One line of `steps.jsonl`, less its timings. */
export type CityStep = z.output<typeof storedStep>;
export type Asked = CityStep & { readonly pair: Pair };

export interface CityRecord {
  readonly city: City;
  readonly split: Split;
  readonly steps: readonly Asked[];
}

const coordinate = z.int().min(0).max(MAX_SIZE);
const storedCity = z
  .object({
    size: coordinate,
    roads: z.array(
      z.object({
        name: z.string(),
        axis: z.enum(["x", "y"]),
        at: coordinate,
        speed: z.number().positive(),
      }),
    ),
    pois: z.array(z.object({ name: z.string(), x: coordinate, y: coordinate })).max(MAX_POIS),
  })
  .refine(({ size, roads }) => roads.length === 2 * (size + 1), {
    path: ["roads"],
    error: "expected two for each coordinate",
  })
  .refine(({ size, pois }) => pois.every(({ x, y }) => x <= size && y <= size), {
    path: ["pois"],
    error: "one lies outside the city",
  });

/** By POI, the names of its partners. Each pair stands once. */
const partners = z.record(z.string(), z.string());
const storedSplit = z.object({
  exposure: z.enum(["bridged", "none"]),
  heldOut: z.array(z.string()),
  train: partners,
  test: partners,
});

function partnersIn(pairs: readonly Pair[]): Record<string, string> {
  const names: Record<string, string[]> = {};
  for (const [a, b] of pairs) (names[a.name] ??= []).push(b.name);
  return Object.fromEntries(Object.entries(names).map(([name, all]) => [name, all.join(" ")]));
}

export function cityFiles(city: City, split: Split): Files {
  return {
    "city.json": { format: RUN_FORMAT, ...city },
    "split.json": {
      format: RUN_FORMAT,
      exposure: split.exposure,
      heldOut: split.heldOut.map(({ name }) => name),
      train: partnersIn(split.train),
      test: partnersIn(split.test),
    },
  };
}

export interface StoredCity extends Omit<CityRecord, "steps"> {
  /** Throws for a row that is not a step of this city's run. */
  readonly askedIn: (row: unknown, line?: number) => Asked;
}

export function readCity(folder: string): StoredCity {
  const { command } = readStoredRun(folder);
  if (command !== "city") throw inputErrorAt({ file: folder }, `is a ${command} run, not a city's`);
  const city = readVersioned(join(folder, "city.json"), storedCity);
  const pois = new Map(city.pois.map((poi) => [poi.name, poi]));
  const poiIn = (file: string, name: string, line?: number): Poi => {
    const poi = pois.get(name);
    if (!poi) throw inputErrorAt({ file, line }, `the city has no POI ${name}`);
    return poi;
  };

  const splitFile = join(folder, "split.json");
  const stored = readVersioned(splitFile, storedSplit);
  const pairsIn = (lists: Record<string, string>): Pair[] =>
    Object.entries(lists).flatMap(([a, names]) =>
      names.split(" ").map((b): Pair => [poiIn(splitFile, a), poiIn(splitFile, b)]),
    );
  const heldOut = stored.heldOut.map((name) => poiIn(splitFile, name));
  const split = splitOf(heldOut, pairsIn(stored.train), pairsIn(stored.test), stored.exposure);

  const askedIn = (row: unknown, line?: number): Asked => {
    const file = join(folder, "steps.jsonl");
    const step = storedStep.safeParse(row).data;
    if (!step) throw inputErrorAt({ file, line }, "is not a step of a city run");
    return {
      ...step,
      pair: [poiIn(file, step.state.from, line), poiIn(file, step.state.to, line)],
    };
  };
  return { city, split, askedIn };
}

/** With the steps of the episodes that count. */
export async function readRecord(folder: string): Promise<CityRecord> {
  const { city, split, askedIn } = readCity(folder);
  const scored = new Set<number>();
  for await (const { episode, record } of readEpisodes(folder))
    if (record && isScored(record.outcome)) scored.add(episode);
  const steps: Asked[] = [];
  let line = 0;
  for await (const text of linesOf(join(folder, "steps.jsonl"))) {
    line += 1;
    // A torn line is of an episode that never ended.
    const row = rowIn(text.trim());
    if (row && scored.has(row.episode)) steps.push(askedIn(row, line));
  }
  return { city, split, steps };
}
