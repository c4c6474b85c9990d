import { at } from "../../core/errors.ts";
import { type City, crossingIndex } from "./city.ts";
import { waypoints } from "./legs.ts";
import type { Navigator } from "./navigator.ts";
import type { Pair } from "./split.ts";

/** By `crossingIndex`: how many of these pairs' quickest routes turn there. */
export function turnCounts(city: City, navigator: Navigator, pairs: readonly Pair[]): number[] {
  const counts = Array<number>((city.size + 1) ** 2).fill(0);
  for (const [from, to] of pairs)
    for (const turn of waypoints(from, navigator.route(from, to)).slice(1, -1)) {
      const index = crossingIndex(city, turn);
      counts[index] = at(counts, index) + 1;
    }
  return counts;
}

const QUANTILES = [0.25, 0.5, 0.75, 0.9];

/** 0, then the counts that leave about 75%, 50%, 25% and 10% of the crossings with any turn. */
export function turnThresholds(counts: readonly number[]): number[] {
  const sorted = counts.filter((count) => count > 0).sort((a, b) => a - b);
  return [
    ...new Set([0, ...QUANTILES.flatMap((q) => sorted[Math.floor(q * sorted.length)] ?? [])]),
  ];
}
