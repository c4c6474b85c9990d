/** Times compare only if the sides wrote the same replies, but for rounding. */
import { type RateSummary, rateOf } from "../../records/statistics.ts";
import type { Parting, Referee } from "./referee.ts";
import type { Exchange } from "./side.ts";

export const MIN_AGREEMENT = 0.99;

/**
 * Two tokens nearly tie where each has at least this share of the likeliest one's probability. At
 * Q8_0, flash attention alone can double the odds between SmolLM2-135M's two likeliest tokens.
 */
const NEAR_TIE = 0.25;

export interface Difference extends Parting {
  readonly episode: number;
  readonly step: number;
  readonly sides: readonly string[];
}

/** The rate is of steps with no real difference. */
export interface Agreement extends RateSummary {
  /** Steps at which every side wrote the same. */
  readonly identical: number;
  readonly nearTies: readonly Difference[];
  readonly differences: readonly Difference[];
}

const keyOf = ({ episode, step }: Pick<Exchange, "episode" | "step">): string =>
  `${episode} ${step}`;

/** Each step's replies are held against that of the first side that played it. */
export async function agreementOf(
  sides: Readonly<Record<string, readonly Exchange[]>>,
  referee: Pick<Referee, "partingOf">,
  signal?: AbortSignal,
): Promise<Agreement> {
  const steps = new Map<string, (Exchange & { side: string })[]>();
  for (const [side, exchanges] of Object.entries(sides))
    for (const exchange of exchanges)
      steps.set(keyOf(exchange), [...(steps.get(keyOf(exchange)) ?? []), { ...exchange, side }]);

  const partings: Difference[] = [];
  for (const [first, ...others] of steps.values()) {
    signal?.throwIfAborted();
    for (const other of new Map(others.map((reply) => [reply.text, reply])).values()) {
      const parting = first && (await referee.partingOf(first.prompt, first, other));
      const { episode, step } = other;
      if (parting) partings.push({ episode, step, sides: [first.side, other.side], ...parting });
    }
  }
  const isTie = ({ odds }: Parting): boolean => Math.min(...odds) >= NEAR_TIE;
  const differences = partings.filter((parting) => !isTie(parting));
  const stepsWithout = (some: readonly Difference[]): number =>
    steps.size - new Set(some.map(keyOf)).size;
  return {
    ...rateOf(stepsWithout(differences), steps.size),
    identical: stepsWithout(partings),
    nearTies: partings.filter(isTie),
    differences,
  };
}
