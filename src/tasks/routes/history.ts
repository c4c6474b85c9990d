import { at } from "../../core/errors.ts";

export type Path = readonly string[];
export type Edge = readonly [from: string, to: string];
/** Higher is more popular. */
export type Weights = ReadonlyMap<string, number>;
export type EdgeWeights = ReadonlyMap<string, Weights>;

export interface Query {
  readonly from: string;
  readonly to: string;
  readonly through: Path;
  readonly avoid: Path;
  /** POIs in the path, both ends included. */
  readonly stops?: number | undefined;
}

export const edgesOf = (path: Path): Edge[] => path.slice(1).map((to, i) => [at(path, i), to]);

/** Rows in a row at one place are one visit. */
export const withoutStays = (trip: Path): Path => trip.filter((poi, i) => poi !== trip[i - 1]);

export function meets(
  path: Path,
  { from, to, through, avoid, stops = path.length }: Query,
): boolean {
  return (
    path[0] === from &&
    path.at(-1) === to &&
    path.length === stops &&
    through.every((poi) => path.includes(poi)) &&
    !avoid.some((poi) => path.includes(poi))
  );
}

export function addWeight(
  edges: Map<string, Map<string, number>>,
  from: string,
  to: string,
  weight: number,
): void {
  const out = edges.get(from) ?? new Map<string, number>();
  edges.set(from, out.set(to, (out.get(to) ?? 0) + weight));
}

/** Past trips, and the directed network that they show. */
export class History {
  readonly visits = new Map<string, number>();
  readonly edges = new Map<string, Map<string, number>>();
  readonly #tripsAt = new Map<string, Path[]>();

  constructor(trips: readonly Path[]) {
    for (const trip of trips) {
      for (const [i, poi] of trip.entries()) {
        this.visits.set(poi, (this.visits.get(poi) ?? 0) + 1);
        if (i > 0) addWeight(this.edges, at(trip, i - 1), poi, 1);
        const passing = this.#tripsAt.get(poi) ?? [];
        if (passing.at(-1) !== trip) passing.push(trip);
        this.#tripsAt.set(poi, passing);
      }
    }
  }

  /** As if `trip`, one of its own, had never been made. What that trip did not touch is shared. */
  without(trip: Path): History {
    const rest = new History([]);
    const own = new History([trip]);
    const less = (all: Weights, taken: Weights | undefined): [string, number][] =>
      [...all].flatMap(([poi, count]) => {
        const left = count - (taken?.get(poi) ?? 0);
        return left > 0 ? [[poi, left]] : [];
      });
    for (const [poi, count] of less(this.visits, own.visits)) rest.visits.set(poi, count);
    for (const [poi, out] of this.edges)
      rest.edges.set(poi, own.edges.has(poi) ? new Map(less(out, own.edges.get(poi))) : out);
    for (const [poi, trips] of this.#tripsAt)
      rest.#tripsAt.set(poi, own.visits.has(poi) ? trips.filter((one) => one !== trip) : trips);
    return rest;
  }

  tripsAt(poi: string): readonly Path[] {
    return this.#tripsAt.get(poi) ?? [];
  }

  has([from, to]: Edge): boolean {
    return this.edges.get(from)?.has(to) === true;
  }

  connects({ from, to }: Query): boolean {
    const reached = new Set([from]);
    for (const poi of reached)
      for (const next of this.edges.get(poi)?.keys() ?? []) reached.add(next);
    return reached.has(to);
  }
}
