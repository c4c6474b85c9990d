/** How well numbers match the truth. A figure with too little behind it is null. */
import { at } from "../../core/errors.ts";
import { type RateSummary, rateOf } from "../../records/statistics.ts";

export interface Estimate {
  readonly truth: number;
  /** Undefined where the reply held no number. */
  readonly value: number | undefined;
}

export interface EstimateScore {
  /** The other figures cover only these. */
  readonly answered: RateSummary;
  /** The mean of error over truth, as a share. It leaves out a truth of 0. */
  readonly mrpe: number | null;
  readonly meanError: number | null;
  readonly r2: number | null;
  readonly spearman: number | null;
}

const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

export function mean(values: readonly number[]): number | null {
  return values.length === 0 ? null : sum(values) / values.length;
}

function centred(values: readonly number[]): number[] {
  const middle = mean(values) ?? 0;
  return values.map((value) => value - middle);
}

const dot = (a: readonly number[], b: readonly number[]): number =>
  sum(a.map((value, i) => value * at(b, i)));

/** Equal values share the mean of their places. */
function ranks(values: readonly number[]): number[] {
  const [first, last] = [new Map<number, number>(), new Map<number, number>()];
  for (const [place, value] of values.toSorted((a, b) => a - b).entries()) {
    if (!first.has(value)) first.set(value, place);
    last.set(value, place);
  }
  return values.map((value) => ((first.get(value) ?? 0) + (last.get(value) ?? 0)) / 2);
}

/** `wrap` takes a difference the short way round, for angles. */
export function scoreEstimates(
  estimates: readonly Estimate[],
  wrap = (difference: number): number => difference,
): EstimateScore {
  const given = estimates.flatMap(({ truth, value }) =>
    value === undefined ? [] : { truth, value, error: Math.abs(wrap(value - truth)) },
  );
  const errors = given.map(({ error }) => error);
  const truths = given.map(({ truth }) => truth);
  const spread = dot(centred(truths), centred(truths));
  const [a, b] = [centred(ranks(truths)), centred(ranks(given.map(({ value }) => value)))];
  const norms = Math.sqrt(dot(a, a) * dot(b, b));
  return {
    answered: rateOf(given.length, estimates.length),
    mrpe: mean(given.flatMap(({ truth, error }) => (truth === 0 ? [] : error / Math.abs(truth)))),
    meanError: mean(errors),
    r2: spread === 0 ? null : 1 - dot(errors, errors) / spread,
    spearman: norms === 0 ? null : dot(a, b) / norms,
  };
}
