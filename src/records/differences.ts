/** One sample's mean minus another's, with a 95% interval. */
import jStat from "jstat";
import { type Interval, wilson, Z_95 } from "./statistics.ts";

export interface Difference {
  readonly mean: number | null;
  readonly ci95: Interval | null;
}

const NO_DATA: Difference = { mean: null, ci95: null };

export const meanOf = (values: readonly number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / values.length;

function squaredErrorOf(values: readonly number[]): number {
  const mean = meanOf(values);
  return meanOf(values.map((value) => (value - mean) ** 2)) / (values.length - 1);
}

function byStudent(mean: number, squaredError: number, freedom: number): Difference {
  const half = squaredError && jStat.studentt.inv(0.975, freedom) * Math.sqrt(squaredError);
  return { mean, ci95: [mean - half, mean + half] };
}

/** Student's t on the pairs' differences. */
export function meanDifference(differences: readonly number[]): Difference {
  const n = differences.length;
  if (n < 2) return { mean: differences[0] ?? null, ci95: null };
  return byStudent(meanOf(differences), squaredErrorOf(differences), n - 1);
}

/** Bonett and Price's interval (2012), which keeps a width when no pair disagrees. */
export function rateDifference(differences: readonly number[]): Difference {
  const n = differences.length;
  if (n === 0) return NO_DATA;
  const share = (sign: number): number =>
    (differences.filter((value) => value === sign).length + 1) / (n + 2);
  const centre = share(1) - share(-1);
  const half = Z_95 * Math.sqrt((share(1) + share(-1) - centre ** 2) / (n + 2));
  return ofShares({ mean: meanOf(differences), ci95: [centre - half, centre + half] });
}

/** Welch's t. */
export function unpairedMeanDifference(
  first: readonly number[],
  second: readonly number[],
): Difference {
  if (first.length === 0 || second.length === 0) return NO_DATA;
  const mean = meanOf(second) - meanOf(first);
  if (first.length < 2 || second.length < 2) return { mean, ci95: null };
  const [a, b] = [squaredErrorOf(first), squaredErrorOf(second)];
  const freedom = (a + b) ** 2 / (a ** 2 / (first.length - 1) + b ** 2 / (second.length - 1));
  return byStudent(mean, a + b, freedom);
}

/** Newcombe's interval (1998), from the two Wilson intervals. Values are 0 or 1. */
export function unpairedRateDifference(
  first: readonly number[],
  second: readonly number[],
): Difference {
  const [before, after] = [first, second].map((values) =>
    wilson(values.filter(Boolean).length, values.length),
  );
  if (!before || !after) return NO_DATA;
  const [from, to] = [meanOf(first), meanOf(second)];
  const mean = to - from;
  const below = Math.hypot(to - after[0], before[1] - from);
  const above = Math.hypot(after[1] - to, from - before[0]);
  return { mean, ci95: [mean - below, mean + above] };
}

/** Two shares differ by at most 1. */
export function ofShares({ mean, ci95 }: Difference): Difference {
  return { mean, ci95: ci95 && [Math.max(-1, ci95[0]), Math.min(1, ci95[1])] };
}
