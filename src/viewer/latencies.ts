/** The data of the latency charts, in bounded space. */
import { type StepRecord, stepMs } from "../core/rows.ts";
import type { Latencies, LatencyPoint, Timed } from "./view.ts";

const MAX_POINTS = 2000;
const BINS = 40;
/** A logarithmic axis has no 0, and the records hold nothing shorter. */
const LEAST_MS = 0.001;

export const rounded = (value: number, digits = 4): number => Number(value.toPrecision(digits));

/** Of all a step's calls. */
export function tokensOf(step: StepRecord, kind: "prompt" | "cached" | "reply"): number {
  return [step, ...(step.calls ?? [])].reduce((sum, { tokens }) => sum + (tokens?.[kind] ?? 0), 0);
}

export class LatencyLog {
  /** By their time to three digits. */
  readonly #alike = new Map<number, { count: number; slowest: LatencyPoint }>();
  #points: LatencyPoint[] = [];
  #stride = 1;
  #count = 0;

  add(step: StepRecord): void {
    const [written, { decide }] = [tokensOf(step, "reply"), step.latencyMs];
    const point = {
      index: this.#count++,
      episode: step.episode,
      step: step.step,
      ms: Math.max(LEAST_MS, rounded(stepMs(step))),
      tokensPerS: written > 0 && decide > 0 ? rounded((1000 * written) / decide) : null,
    };
    const key = rounded(point.ms, 3);
    const { count = 0, slowest = point } = this.#alike.get(key) ?? {};
    this.#alike.set(key, { count: count + 1, slowest: point.ms > slowest.ms ? point : slowest });
    if (point.index % this.#stride !== 0 || this.#points.push(point) < MAX_POINTS) return;
    this.#stride *= 2;
    this.#points = this.#points.filter(({ index }) => index % this.#stride === 0);
  }

  view(): Latencies {
    const groups = [...this.#alike.values()].sort((a, b) => a.slowest.ms - b.slowest.ms);
    const slowest = groups.at(-1)?.slowest;
    const least = groups[0]?.slowest.ms ?? LEAST_MS;
    const most = Math.max(slowest?.ms ?? 0, 1.1 * least);
    // One slow step must not squeeze all the others into a single bar.
    const scale = most > 20 * least ? "log" : "linear";
    const [along, back] = scale === "log" ? [Math.log, Math.exp] : [Number, Number];
    const width = (along(most) - along(least)) / BINS;
    const edge = (bin: number): number => back(along(least) + bin * width);
    const bins = new Map<number, { fromMs: number; toMs: number; count: number; slowest: Timed }>();
    for (const group of groups) {
      const bin = Math.min(BINS - 1, Math.floor((along(group.slowest.ms) - along(least)) / width));
      const count = group.count + (bins.get(bin)?.count ?? 0);
      bins.set(bin, { fromMs: edge(bin), toMs: edge(bin + 1), count, slowest: group.slowest });
    }
    return {
      points: [...new Set([...this.#points, ...(slowest ? [slowest] : [])])],
      stride: this.#stride,
      bins: [...bins.values()],
      scale,
    };
  }
}
