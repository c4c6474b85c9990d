import type { RouteAnswer } from "./answers.ts";
import type { History } from "./history.ts";
import type { Poi } from "./input.ts";

export interface Network {
  readonly pois: readonly { id: string; name: string; x: number; y: number; visits: number }[];
  readonly edges: readonly { from: string; to: string; count: number }[];
}

const DRAWN_POIS = 200;
const DRAWN_EDGES = 1500;

/** `network.json`: the answers' POIs and the busiest others. Without coordinates they stand on a circle. */
export function networkOf(
  history: History,
  table: ReadonlyMap<string, Poi>,
  answers: readonly RouteAnswer[],
): Network {
  const busiest = [...history.visits].sort((a, b) => b[1] - a[1]).slice(0, DRAWN_POIS);
  const ids = new Set([...busiest.map(([id]) => id), ...answers.flatMap(({ path }) => path ?? [])]);
  const isMap = [...ids].every(
    (id) => Number.isFinite(table.get(id)?.x) && Number.isFinite(table.get(id)?.y),
  );
  const pois = [...ids].map((id, i) => {
    const angle = (2 * Math.PI * i) / ids.size;
    const { name = id, x, y } = table.get(id) ?? {};
    const place = isMap ? { x: x ?? 0, y: y ?? 0 } : { x: Math.sin(angle), y: Math.cos(angle) };
    return { id, name, ...place, visits: history.visits.get(id) ?? 0 };
  });
  const edges = [...ids].flatMap((from) =>
    [...(history.edges.get(from) ?? [])]
      .filter(([to]) => ids.has(to))
      .map(([to, count]) => ({ from, to, count })),
  );
  return { pois, edges: edges.sort((a, b) => b.count - a.count).slice(0, DRAWN_EDGES) };
}
