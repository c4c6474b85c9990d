import { Random } from "../../core/random.ts";
import { type City, MAX_SIZE, type Poi, type Point } from "./city.ts";

export type Pair = readonly [from: Poi, to: Poi];

/** Whether training routes join the held-out POIs to the others. */
export type Exposure = "bridged" | "none";

export interface SplitPlan {
  /** Training to test pairs, in tenths, such as `8:2`. */
  readonly split: string;
  readonly heldOut: number;
  readonly exposure: Exposure;
  readonly citySeed: number;
}

/** A pair stands once and counts both ways, so its reciprocal is always on the same side. */
export interface Split {
  readonly exposure: Exposure;
  readonly heldOut: readonly Poi[];
  /** Their distances and azimuths are taught. */
  readonly train: readonly Pair[];
  /** Those of `train` whose routes are taught too. */
  readonly trainRoutes: readonly Pair[];
  readonly test: readonly Pair[];
  /** Two held-out POIs. No training row of any kind names both. */
  readonly heldOutPairs: readonly Pair[];
}

export function bothWays(pairs: readonly Pair[]): Pair[] {
  return pairs.flatMap(([a, b]): Pair[] => [
    [a, b],
    [b, a],
  ]);
}

const pairsAmong = (pois: readonly Poi[]): Pair[] =>
  pois.flatMap((a, i) => pois.slice(i + 1).map((b): Pair => [a, b]));

/** The pairs that name none of `pois`. */
export function avoiding(pairs: readonly Pair[], pois: readonly Poi[]): Pair[] {
  const avoided = new Set(pois);
  return pairs.filter(([a, b]) => !avoided.has(a) && !avoided.has(b));
}

export function splitOf(
  heldOut: readonly Poi[],
  train: readonly Pair[],
  test: readonly Pair[],
  exposure: Exposure,
): Split {
  const trainRoutes = exposure === "bridged" ? train : avoiding(train, heldOut);
  return { exposure, heldOut, train, trainRoutes, test, heldOutPairs: pairsAmong(heldOut) };
}

export function makeSplit({ pois }: City, plan: SplitPlan): Split {
  const random = new Random("city split", plan.citySeed);
  const heldOut = new Set(random.sample(pois, plan.heldOut));
  const open = pairsAmong(pois).filter(([a, b]) => !heldOut.has(a) || !heldOut.has(b));
  const shuffled = random.sample(open, open.length);
  const cut = Math.round((open.length * Number.parseInt(plan.split, 10)) / 10);
  return splitOf([...heldOut], shuffled.slice(0, cut), shuffled.slice(cut), plan.exposure);
}

/** Tells whether a route from a crossing to a POI is that of one of `pairs`, either way round. */
export function pairLookup(pairs: readonly Pair[]): (from: Point, to: Poi) => boolean {
  const key = ({ x, y }: Point): number => x * (MAX_SIZE + 1) + y;
  const starts = new Map<string, Set<number>>();
  for (const [from, { name }] of bothWays(pairs))
    starts.set(name, (starts.get(name) ?? new Set<number>()).add(key(from)));
  return (from, to) => starts.get(to.name)?.has(key(from)) ?? false;
}
