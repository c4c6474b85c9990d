/** A launch file with a list where one value belongs stands for every combination of its lists. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { at, inputErrorAt } from "../../core/errors.ts";
import { RUN_FORMAT } from "../../records/format.ts";
import { pluginList, readVersioned } from "../../records/run-files.ts";
import type { LaunchFile } from "../launch.ts";
import { taskFields } from "../plugins/settings.ts";

export const SWEEP_FILE = "sweep.json";
const MAX_RUNS = 256;
const NEVER_SWEPT = new Map([
  ["seed", "a sweep's runs share one seed, so that their episodes pair up"],
  ["out", "a sweep has one folder"],
  ["mqtt", "a sweep has one broker"],
  ["queue", "a sweep has one queue"],
]);

const values = z.record(z.string(), z.unknown());
const planSchema = z.object({
  format: z.int(),
  command: z.string(),
  workingFolder: z.string(),
  plugins: pluginList,
  shared: values,
  axes: z.record(z.string(), z.array(z.unknown()).min(1)),
});

/** `sweep.json`. */
export type SweepPlan = z.output<typeof planSchema>;

export interface SweepRun {
  /** The name of its folder inside the sweep's. */
  readonly name: string;
  readonly varies: Readonly<Record<string, unknown>>;
}

const textOf = (value: unknown): string =>
  typeof value === "object" && value !== null
    ? (JSON.stringify(value)
        .match(/[\w.-]+/g)
        ?.join("_") ?? "none")
    : String(value);

/** Undefined for a launch of one run. */
export function sweepOf({
  task,
  settings,
  origin,
  registry: { plugins },
}: LaunchFile): SweepPlan | undefined {
  const { byKey } = taskFields(task);
  const axes = Object.entries(settings).filter((entry): entry is [string, unknown[]] => {
    const [key, value] = entry;
    if (!Array.isArray(value) || !byKey.has(key)) return false;
    // One value of a repeated flag is a list of texts, so it is swept by a list of lists or mappings.
    const many = byKey.get(key)?.many;
    return !many || (many === "repeated" && value.some((item) => typeof item === "object"));
  });
  if (axes.length === 0) return undefined;
  let runs = 1;
  for (const [key, list] of axes) {
    const refuse = (cause: string): Error =>
      inputErrorAt(origin.placeOf([key]), `${key}: ${cause}`);
    const reason = NEVER_SWEPT.get(key);
    if (reason) throw refuse(`cannot be a list: ${reason}`);
    if (list.length === 0) throw refuse("the list is empty");
    if (new Set(list.map(textOf)).size < list.length) throw refuse("lists a value twice");
    if ((runs *= list.length) > MAX_RUNS) throw refuse(`a sweep has at most ${MAX_RUNS} runs`);
  }
  const swept = Object.fromEntries(axes);
  return {
    format: RUN_FORMAT,
    command: task.name,
    ...(plugins.length > 0 && { plugins }),
    workingFolder: process.cwd(),
    shared: Object.fromEntries(
      Object.entries(settings).filter(([key]) => !Object.hasOwn(swept, key)),
    ),
    axes: swept,
  };
}

export function runsOf({ axes }: SweepPlan): SweepRun[] {
  const combinations = Object.entries(axes).reduce<SweepRun["varies"][]>(
    (partial, [key, list]) =>
      partial.flatMap((chosen) => list.map((value) => ({ ...chosen, [key]: value }))),
    [{}],
  );
  const word = (value: unknown): string =>
    textOf(value)
      .replace(/^.*[\\/](?=.)|\.gguf$/g, "")
      .replace(/[^\w.-]+/g, "_");
  return combinations.map((varies, i) => ({
    name: [i + 1, ...Object.values(varies).map(word)].join("-").slice(0, 100),
    varies,
  }));
}

/** Each run against the one that differs in one key only, where it has that key's first value. */
export function contrastsOf(plan: SweepPlan): { key: string; from: SweepRun; to: SweepRun }[] {
  const runs = runsOf(plan);
  let stride = runs.length;
  return Object.entries(plan.axes).flatMap(([key, { length }]) => {
    stride /= length;
    return runs.flatMap((to, i) => {
      const place = Math.floor(i / stride) % length;
      return place === 0 ? [] : { key, from: at(runs, i - place * stride), to };
    });
  });
}

export const holdsSweep = (folder: string): boolean => existsSync(join(folder, SWEEP_FILE));

export const readSweep = (folder: string): SweepPlan =>
  readVersioned(join(folder, SWEEP_FILE), planSchema);
