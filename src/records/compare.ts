/** Differences between two runs, paired by episode number. */

import jStat from "jstat";
import { isScored, type Outcome } from "../core/outcomes.ts";
import { stepMs } from "../core/rows.ts";
import { readEpisodes, type StoredEpisode } from "./read-episodes.ts";
import { type Interval, Z_95 } from "./statistics.ts";
import type { OpenRun } from "./stored-task.ts";

/** The second run's mean minus the first's. */
export interface Difference {
  readonly mean: number | null;
  readonly ci95: Interval | null;
}

export interface Comparison {
  /** Episodes that both runs scored. */
  readonly pairs: number;
  readonly successRate: Difference;
  /** Actions carried out per episode. */
  readonly actions: Difference;
  /** Of each episode's mean. */
  readonly stepLatencyMs: Difference;
  /** For a benchmark of questions: over all turns, by task. */
  readonly accuracy?: Readonly<Record<string, Difference>>;
}

interface Measured {
  readonly success: number;
  readonly actions: number;
  readonly latencyMs: number | undefined;
  readonly marks?: { readonly task: string; readonly turns: number; readonly share: number };
}

export type Measures = Map<number, Measured>;

const meanOf = (values: readonly number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / values.length;

export function measure(
  into: Measures,
  { episode, record, steps }: StoredEpisode,
  successes: readonly Outcome[],
): void {
  if (!record || !isScored(record.outcome)) return;
  const latencies = steps.map(stepMs);
  const { task, turns, correct } = record;
  const isMarked =
    typeof task === "string" && typeof turns === "number" && typeof correct === "number";
  into.set(episode, {
    ...(isMarked && { marks: { task, turns, share: correct / turns } }),
    success: Number(successes.includes(record.outcome)),
    actions: steps.filter(({ action }) => action !== null).length,
    latencyMs: steps.length > 0 ? meanOf(latencies) : undefined,
  });
}

export async function readMeasures({ folder, task }: OpenRun): Promise<Measures> {
  const measures: Measures = new Map();
  for await (const episode of readEpisodes(folder)) measure(measures, episode, task.successes);
  return measures;
}

/** Student's t on the pairs' differences. */
export function meanDifference(differences: readonly number[]): Difference {
  const n = differences.length;
  if (n < 2) return { mean: differences[0] ?? null, ci95: null };
  const mean = meanOf(differences);
  const error = Math.sqrt(meanOf(differences.map((value) => (value - mean) ** 2)) / (n - 1));
  const half = jStat.studentt.inv(0.975, n - 1) * error;
  return { mean, ci95: [mean - half, mean + half] };
}

/** Bonett and Price's interval (2012), which keeps a width when no pair disagrees. */
export function rateDifference(differences: readonly number[]): Difference {
  const n = differences.length;
  if (n === 0) return { mean: null, ci95: null };
  const share = (sign: number): number =>
    (differences.filter((value) => value === sign).length + 1) / (n + 2);
  const centre = share(1) - share(-1);
  const half = Z_95 * Math.sqrt((share(1) + share(-1) - centre ** 2) / (n + 2));
  return {
    mean: meanOf(differences),
    ci95: [Math.max(-1, centre - half), Math.min(1, centre + half)],
  };
}

/** A dialogue is one pair, since its turns are not independent. */
function accuracyDifferences(first: Measures, second: Measures): [string, Difference][] {
  const tasks = new Map<string, { turns: number; differences: number[] }>();
  for (const [episode, { marks: before }] of first) {
    const after = second.get(episode)?.marks;
    if (!before || after?.task !== before.task) continue;
    const task = tasks.get(before.task) ?? { turns: before.turns, differences: [] };
    tasks.set(before.task, task);
    task.differences.push(after.share - before.share);
  }
  return [...tasks].map(([name, { turns, differences }]) => [
    name,
    turns === 1 ? rateDifference(differences) : meanDifference(differences),
  ]);
}

export function compare(first: Measures, second: Measures): Comparison {
  const differences = (key: Exclude<keyof Measured, "marks">): number[] =>
    [...first].flatMap(([episode, { [key]: before }]) => {
      const after = second.get(episode)?.[key];
      return before === undefined || after === undefined ? [] : after - before;
    });
  const successes = differences("success");
  const accuracy = accuracyDifferences(first, second);
  return {
    pairs: successes.length,
    successRate: rateDifference(successes),
    actions: meanDifference(differences("actions")),
    stepLatencyMs: meanDifference(differences("latencyMs")),
    ...(accuracy.length > 0 && { accuracy: Object.fromEntries(accuracy) }),
  };
}

export const COMPARISON_HEADINGS = ["Pairs", "Success, points", "Actions", "Step latency, ms"];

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
  return [
    String(comparison.pairs),
    differenceFigure(comparison.successRate, 100, 1),
    differenceFigure(comparison.actions, 1, 2),
    differenceFigure(comparison.stepLatencyMs, 1, 2),
  ];
}
