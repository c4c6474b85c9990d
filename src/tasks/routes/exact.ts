/** The agents' exact counterparts. */
import TinyQueue from "tinyqueue";
import { InputError } from "../../core/errors.ts";
import type { EdgeWeights, History, Path, Query, Weights } from "./history.ts";

export interface Candidate {
  readonly path: Path;
  readonly timesWalked: number;
}

export type Objective = "popularity" | "frequency";

const MAX_CANDIDATE_POIS = 20_000_000;
const MAX_STATES = 2_000_000;
/** Makes the shorter of two equally likely paths win. */
const STEP_COST = 1e-9;

export const keyOf = (path: Path): string => path.join("\n");

/** Every distinct part of a trip that runs from the source to the destination. */
export function subPaths(history: History, { from, to }: Query): Candidate[] {
  const found = new Map<string, Candidate>();
  let budget = MAX_CANDIDATE_POIS;
  for (const trip of history.tripsAt(from)) {
    const starts: number[] = [];
    for (const [end, poi] of trip.entries()) {
      if (poi === from) starts.push(end);
      if (poi !== to) continue;
      for (const start of starts) {
        if ((budget -= end - start) < 0)
          throw new InputError(
            `the paths from ${from} to ${to} hold over ${MAX_CANDIDATE_POIS} visits; split the trips that loop`,
          );
        const path = trip.slice(start, end + 1);
        const key = keyOf(path);
        found.set(key, { path, timesWalked: (found.get(key)?.timesWalked ?? 0) + 1 });
      }
    }
  }
  return [...found.values()];
}

export const popularityOf = (path: Path, pois: Weights): number =>
  path.reduce((sum, poi) => sum + (pois.get(poi) ?? 0), 0);

/** Ties go to the shorter path and then to the ids' order as text, never to the file's order. */
export function best(
  candidates: readonly Candidate[],
  pois: Weights,
  objective: Objective,
): Path | undefined {
  const scored = candidates.map((one) => ({ ...one, score: popularityOf(one.path, pois) }));
  return scored.sort(
    (a, b) =>
      (objective === "frequency" ? b.timesWalked - a.timesWalked : 0) ||
      b.score - a.score ||
      a.path.length - b.path.length ||
      (keyOf(a.path) < keyOf(b.path) ? -1 : 1),
  )[0]?.path;
}

interface Reached {
  readonly poi: string;
  readonly before: Reached | undefined;
  readonly cost: number;
  readonly length: number;
  /** A bit for each `through` POI not yet passed. */
  readonly owed: number;
}

/** The walk that meets the query and has the largest product of its edges' shares of the traffic leaving each POI. */
export function likeliestWalk(edges: EdgeWeights, query: Query): Path | undefined {
  const { from, to, through, avoid, stops } = query;
  const less = (owed: number, poi: string): number =>
    through.reduce((left, wanted, i) => (wanted === poi ? left & ~(1 << i) : left), owed);
  const start = {
    poi: from,
    before: undefined,
    cost: 0,
    length: 1,
    owed: less(2 ** through.length - 1, from),
  };
  const open = new TinyQueue<Reached>(
    [start],
    (a, b) => a.cost - b.cost || (a.poi < b.poi ? -1 : 1),
  );
  const settled = new Set<string>();
  let states = 0;
  for (let here = open.pop(); here; here = open.pop()) {
    const { poi, cost, length, owed } = here;
    const key = `${owed} ${stops && length} ${poi}`;
    if (settled.has(key)) continue;
    settled.add(key);
    if (poi === to && owed === 0 && length === (stops ?? length)) {
      const path: string[] = [];
      for (let step: Reached | undefined = here; step; step = step.before) path.push(step.poi);
      return path.reverse();
    }
    if (length === stops) continue;
    const out = [...(edges.get(poi) ?? [])].filter(([next]) => next !== poi);
    const total = out.reduce((sum, [, weight]) => sum + weight, 0);
    if ((states += out.length) > MAX_STATES)
      throw new InputError(
        `the search passed ${MAX_STATES} states; use fewer --through or --stops`,
      );
    for (const [next, weight] of out) {
      if (avoid.includes(next)) continue;
      const further = cost + Math.log(total / weight) + STEP_COST;
      open.push({
        poi: next,
        before: here,
        cost: further,
        length: length + 1,
        owed: less(owed, next),
      });
    }
  }
  return undefined;
}

/** The paper's stand-in for a dropped synthesis agent. Where it gets stuck, it jumps to the destination. */
export function greedyWalk(edges: EdgeWeights, { from, to, avoid }: Query): Path {
  const path = new Set([from]);
  for (let poi = from; poi !== to; path.add(poi)) {
    const out = [...(edges.get(poi) ?? [])].filter(
      ([next]) => !path.has(next) && !avoid.includes(next),
    );
    poi = out.sort((a, b) => b[1] - a[1])[0]?.[0] ?? to;
  }
  return [...path];
}
