/** The generator of the CompassLLM paper's appendix B. */
import type { z } from "zod";
import { at } from "../../core/errors.ts";
import { Random } from "../../core/random.ts";
import type { tripDataSettings } from "./settings.ts";

type Roads = Set<number>[];

const PIVOTAL_SHARE = 0.3;
/** A highway costs this much of an ordinary road, so a shortcut is taken only when it saves much. */
const HIGHWAY_COST = 0.4;

/** From the nearest of `sources`. Undefined when no road leads there. */
function cheapest(
  roads: Roads,
  sources: Iterable<number>,
  goal: number,
  costOf: (a: number, b: number) => number,
): number[] | undefined {
  const open = new Map([...sources].map((poi) => [poi, { cost: 0, path: [poi] }]));
  const settled = new Set<number>();
  while (open.size > 0) {
    const [poi, { cost, path }] = [...open].reduce((a, b) => (b[1].cost < a[1].cost ? b : a));
    if (poi === goal) return path;
    open.delete(poi);
    settled.add(poi);
    for (const next of at(roads, poi)) {
      const further = cost + costOf(poi, next);
      if (!settled.has(next) && further < (open.get(next)?.cost ?? Infinity))
        open.set(next, { cost: further, path: [...path, next] });
    }
  }
  return undefined;
}

export function* syntheticTrips({
  pois,
  density,
  trips,
  seed,
}: z.output<typeof tripDataSettings>): Generator<number[]> {
  const random = new Random("trips", seed);
  const all = Array.from({ length: pois }, (_, poi) => poi);
  const places = all.map(() => ({ x: random.float(), y: random.float() }));
  const length = (a: number, b: number): number =>
    Math.hypot(at(places, a).x - at(places, b).x, at(places, a).y - at(places, b).y);

  // Reverse delete: the longest roads go first, unless that would split the network.
  const roads: Roads = all.map((poi) => new Set(all.filter((other) => other !== poi)));
  const pairs = all.flatMap((a) => all.slice(a + 1).map((b) => [a, b] as const));
  let left = pairs.length;
  for (const [a, b] of pairs.toSorted((p, q) => length(...q) - length(...p))) {
    if (left <= density * pairs.length) break;
    at(roads, a).delete(b);
    at(roads, b).delete(a);
    if (cheapest(roads, [a], b, length)) left -= 1;
    else {
      at(roads, a).add(b);
      at(roads, b).add(a);
    }
  }

  // A Steiner tree by shortest paths: each pivotal POI joins the tree so far.
  const pivotal = random.sample(all, Math.max(2, Math.round(PIVOTAL_SHARE * pois)));
  const tree = new Set(pivotal.slice(0, 1));
  const highways: Roads = all.map(() => new Set());
  for (const poi of pivotal) {
    const path = cheapest(roads, tree, poi, length) ?? [];
    for (const [i, next] of path.slice(1).entries()) {
      tree.add(next);
      at(highways, next).add(at(path, i));
      at(highways, at(path, i)).add(next);
    }
  }

  const ends = [...all, ...pivotal, ...pivotal];
  const costOf = (a: number, b: number): number =>
    length(a, b) * (at(highways, a).has(b) ? HIGHWAY_COST : 1) * (0.75 + 0.5 * random.float());
  for (let trip = 0; trip < trips; trip++) {
    const from = random.pick(ends);
    const to = random.pick(ends.filter((poi) => poi !== from));
    yield (cheapest(roads, [from], to, costOf) ?? []).map((poi) => poi + 1);
  }
}
