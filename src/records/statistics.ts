/** Running statistics with 95% intervals. A figure with no data behind it is null, never 0. */
import jStat from "jstat";

export type Interval = readonly [low: number, high: number];

export const Z_95 = 1.959963984540054;

/** Wilson's score interval, which stays honest at 0% and 100%. */
export function wilson(hits: number, trials: number): Interval | null {
  if (trials === 0) return null;
  const z2 = Z_95 ** 2;
  const centre = (hits + z2 / 2) / (trials + z2);
  const half = (Z_95 * Math.sqrt((hits * (trials - hits)) / trials + z2 / 4)) / (trials + z2);
  return [hits === 0 ? 0 : centre - half, hits === trials ? 1 : centre + half];
}

export interface RateSummary {
  readonly count: number;
  readonly of: number;
  readonly rate: number | null;
  readonly ci95: Interval | null;
}

export function rateOf(count: number, of: number): RateSummary {
  return { count, of, rate: of === 0 ? null : count / of, ci95: wilson(count, of) };
}

export interface SampleSummary {
  readonly count: number;
  readonly mean: number | null;
  readonly ci95: Interval | null;
  readonly min: number | null;
  readonly p50: number | null;
  readonly p95: number | null;
  readonly p99: number | null;
  readonly max: number | null;
}

/** Values are kept to this many significant digits, which bounds memory however long a run is. */
const DIGITS = 4;

/**
 * Values added an episode at a time. Steps of one episode are alike, so
 * the mean's interval treats episodes, not steps, as independent (a ratio estimator with Student's
 * t). With one value per episode that is the ordinary t interval.
 */
export class Sample {
  readonly #counts = new Map<number, number>();
  #groups = 0;
  #n = 0;
  #sum = 0;
  #nn = 0;
  #nSum = 0;
  #sumSum = 0;
  /** While no value is negative, neither is the interval. */
  #floor = 0;

  addGroup(values: readonly number[]): void {
    if (values.length === 0) return;
    let sum = 0;
    for (const value of values) {
      sum += value;
      if (value < 0) this.#floor = -Infinity;
      const key = Number(value.toPrecision(DIGITS));
      this.#counts.set(key, (this.#counts.get(key) ?? 0) + 1);
    }
    this.#groups += 1;
    this.#n += values.length;
    this.#sum += sum;
    this.#nn += values.length ** 2;
    this.#nSum += values.length * sum;
    this.#sumSum += sum ** 2;
  }

  summary(): SampleSummary {
    const sorted = [...this.#counts].sort(([a], [b]) => a - b);
    const nearestRank = (percent: number): number | null => {
      let left = Math.max(1, Math.ceil((percent * this.#n) / 100));
      return sorted.find(([, count]) => (left -= count) <= 0)?.[0] ?? null;
    };
    return {
      count: this.#n,
      mean: this.#n === 0 ? null : this.#sum / this.#n,
      ci95: this.#interval(),
      min: nearestRank(0),
      p50: nearestRank(50),
      p95: nearestRank(95),
      p99: nearestRank(99),
      max: nearestRank(100),
    };
  }

  #interval(): Interval | null {
    const groups = this.#groups;
    if (groups < 2) return null;
    const mean = this.#sum / this.#n;
    const residual = Math.max(0, this.#sumSum - 2 * mean * this.#nSum + mean ** 2 * this.#nn);
    const error = Math.sqrt((residual * groups) / (groups - 1)) / this.#n;
    const half = jStat.studentt.inv(0.975, groups - 1) * error;
    return [Math.max(this.#floor, mean - half), mean + half];
  }
}

export function increment<Key extends string>(
  counts: Partial<Record<Key, number>>,
  key: Key,
): void {
  counts[key] = (Object.hasOwn(counts, key) ? (counts[key] ?? 0) : 0) + 1;
}
