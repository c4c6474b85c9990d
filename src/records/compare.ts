/** How two runs differ: in their settings, and in their results. */

import { createHash } from "node:crypto";
import { isScored } from "../core/outcomes.ts";
import { stepMs } from "../core/rows.ts";
import {
  type Difference,
  meanDifference,
  meanOf,
  ofShares,
  rateDifference,
  unpairedMeanDifference,
  unpairedRateDifference,
} from "./differences.ts";
import type { RunFile } from "./format.ts";
import { readEpisodes, type StoredEpisode } from "./read-episodes.ts";
import type { OpenRun } from "./stored-task.ts";

/** The second run minus the first. */
export interface Comparison {
  /** Episodes that both runs scored, where all of them began alike. Otherwise 0: nothing is paired. */
  readonly pairs: number;
  /** Those that each run scored. */
  readonly episodes: readonly [first: number, second: number];
  readonly successRate: Difference;
  /** Actions carried out per episode. */
  readonly actions: Difference;
  /** Of each episode's mean. */
  readonly stepLatencyMs: Difference;
  /** For a benchmark of questions: over all turns, by task. */
  readonly accuracy?: Readonly<Record<string, Difference>>;
}

interface Measured {
  /** Equal for episodes that began alike. Undefined where no step shows how it began. */
  readonly start: string | undefined;
  readonly seed: number;
  readonly success: number;
  readonly actions: number;
  readonly latencyMs: number | undefined;
  readonly marks?: { readonly task: string; readonly turns: number; readonly share: number };
}

export type Measures = Map<number, Measured>;

export function measure(
  into: Measures,
  { episode, record, steps }: StoredEpisode,
  { run, task: { successes } }: OpenRun,
): void {
  if (!record || !isScored(record.outcome)) return;
  const { task, turns, correct } = record;
  const isMarked =
    typeof task === "string" && typeof turns === "number" && typeof correct === "number";
  const state = steps[0]?.isCall ? undefined : steps[0]?.state;
  into.set(episode, {
    ...(isMarked && { marks: { task, turns, share: correct / turns } }),
    start: state && createHash("sha1").update(JSON.stringify(state)).digest("base64"),
    seed: run.seed,
    success: Number(successes.includes(record.outcome)),
    actions: steps.filter(({ action }) => action !== null).length,
    latencyMs: steps.length > 0 ? meanOf(steps.map(stepMs)) : undefined,
  });
}

export async function readMeasures(open: OpenRun): Promise<Measures> {
  const measures: Measures = new Map();
  for await (const episode of readEpisodes(open.folder)) measure(measures, episode, open);
  return measures;
}

/** All or none: to keep just the episodes that happen to begin alike would bias the result. */
function pairsOf(first: Measures, second: Measures): (readonly [Measured, Measured])[] {
  const pairs = [...first].flatMap(([episode, before]) => {
    const after = second.get(episode);
    return after ? [[before, after] as const] : [];
  });
  const isAlike = ([a, b]: (typeof pairs)[number]): boolean =>
    a.start && b.start ? a.start === b.start : a.seed === b.seed;
  return pairs.every(isAlike) ? pairs : [];
}

export function compare(first: Measures, second: Measures): Comparison {
  const pairs = pairsOf(first, second);
  const difference = (
    valueOf: (one: Measured) => number | undefined,
    isRate = false,
  ): Difference => {
    const all = (run: Measures): number[] => [...run.values()].flatMap((one) => valueOf(one) ?? []);
    if (pairs.length === 0)
      return (isRate ? unpairedRateDifference : unpairedMeanDifference)(all(first), all(second));
    return (isRate ? rateDifference : meanDifference)(
      pairs.flatMap((pair) => {
        const [before, after] = pair.map(valueOf);
        return before === undefined || after === undefined ? [] : after - before;
      }),
    );
  };
  const turnsByTask = new Map(
    [...first.values()].flatMap(({ marks }) => (marks ? [[marks.task, marks.turns]] : [])),
  );
  // A dialogue is one value, since its turns are not independent.
  const accuracy = [...turnsByTask].map(([task, turns]) => [
    task,
    ofShares(
      difference(({ marks }) => (marks?.task === task ? marks.share : undefined), turns === 1),
    ),
  ]);
  return {
    pairs: pairs.length,
    episodes: [first.size, second.size],
    successRate: difference(({ success }) => success, true),
    actions: difference(({ actions }) => actions),
    stepLatencyMs: difference(({ latencyMs }) => latencyMs),
    ...(accuracy.length > 0 && { accuracy: Object.fromEntries(accuracy) }),
  };
}

export const COMPARISON_HEADINGS = [
  "Episodes",
  "Success, points",
  "Actions",
  "Step latency, ms",
  "Beyond noise",
];

export const COMPARISON_NOTE =
  "Runs are paired by episode where all their episodes began alike. Brackets are 95% intervals, and a difference is beyond noise where its interval leaves out 0.";

export function differenceFigure(
  { mean, ci95 }: Difference,
  scale: number,
  digits: number,
): string {
  const signed = (value: number): string =>
    (value > 0 ? "+" : "") + (value * scale).toFixed(digits);
  if (mean === null) return "no data";
  return signed(mean) + (ci95 ? ` [${ci95.map(signed).join(", ")}]` : "");
}

export function comparisonCells(comparison: Comparison): string[] {
  const { pairs, episodes, successRate, actions, stepLatencyMs } = comparison;
  const beyondNoise = Object.entries({ success: successRate, actions, latency: stepLatencyMs })
    .filter(([, { ci95 }]) => ci95 && (ci95[0] > 0 || ci95[1] < 0))
    .map(([name]) => name);
  return [
    pairs > 0 ? `${pairs} paired` : `${episodes[1]} and ${episodes[0]}, unpaired`,
    differenceFigure(successRate, 100, 1),
    differenceFigure(actions, 1, 2),
    differenceFigure(stepLatencyMs, 1, 2),
    beyondNoise.join(", ") || "none",
  ];
}

/** The task, the model and every setting that has a value, but for where the run was put. */
export function settingsInWords({ command, model, settings }: RunFile): Map<string, string> {
  const all = { command, ...settings, model: model?.name, out: undefined };
  const given = Object.entries<unknown>(all).filter(
    ([, value]) => (value ?? undefined) !== undefined,
  );
  return new Map(
    given.map(([key, value]) => [key, typeof value === "string" ? value : JSON.stringify(value)]),
  );
}

/** Each setting on which the runs do not all agree, with its value in each. */
export function settingsApart(runs: readonly RunFile[]): Map<string, (string | undefined)[]> {
  const all = runs.map(settingsInWords);
  const keys = new Set(all.flatMap((settings) => [...settings.keys()]));
  const values = [...keys].map((key) => [key, all.map((settings) => settings.get(key))] as const);
  return new Map(values.filter(([, each]) => new Set(each).size > 1));
}
