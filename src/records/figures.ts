/** A summary in words. Brackets hold 95% intervals. */
import type { RunSummary } from "../runs/events.ts";
import type { Interval, RateSummary, SampleSummary } from "./statistics.ts";
import { successOf } from "./tally.ts";

export type Figure = readonly [label: string, value: string];

/** Never rounds a miss up to 100%, or a hit down to 0%. */
export function percent(share: number): string {
  let digits = 1;
  while (
    share > 0 &&
    share < 1 &&
    /^(100|0)\.0+$/.test((share * 100).toFixed(digits)) &&
    digits < 8
  )
    digits++;
  return `${(share * 100).toFixed(digits)}%`;
}

export function shareFigure(share: number, interval: Interval | null): string {
  return percent(share) + (interval ? ` [${interval.map(percent).join(", ")}]` : "");
}

export function rateFigure({ count, of, rate, ci95 }: RateSummary, unit: string): string {
  if (rate === null || ci95 === null) return `none ${unit}`;
  return `${shareFigure(rate, ci95)}, ${count} of ${of} ${unit}`;
}

export function meanFigure({ mean, ci95 }: SampleSummary, unit: string, digits = 2): string {
  if (mean === null) return "no data";
  const interval = ci95 ? ` [${ci95.map((end) => end.toFixed(digits)).join(", ")}]` : "";
  return `${mean.toFixed(digits)} ${unit}${interval}`;
}

export function countsFigure(counts: Partial<Record<string, number>>): string {
  const sorted = Object.entries(counts).sort(([, a = 0], [, b = 0]) => b - a);
  return sorted.map(([name, count]) => `${name} ${count}`).join(", ");
}

function latencyFigure(latency: SampleSummary): string {
  if (latency.mean === null) return "no data";
  const digits = latency.mean < 1 ? 3 : 2;
  const percentiles = (["p50", "p95", "p99"] as const).map(
    (p) => `${p} ${latency[p]?.toFixed(digits)}`,
  );
  return `${meanFigure(latency, "ms", digits)}; ${percentiles.join(", ")}`;
}

/** The shared lines, around a world's own. A line with nothing to say is left out. */
export function summaryFigures(
  summary: RunSummary & { readonly match?: unknown },
  own: readonly Figure[],
): Figure[] {
  const { unaided, tokens, timeToFirstTokenMs, outcomes, scoredEpisodes } = summary;
  const hasModel = summary.model !== null;
  const helped = hasModel && summary.guard !== "strict";
  const perCall = (total: number): string => (total / tokens.calls).toFixed(0);
  const figures: Figure[] = [
    [
      summary.match === undefined ? "Success rate" : "Completion",
      rateFigure(successOf(outcomes, scoredEpisodes), "episodes"),
    ],
    ["Without help", helped ? rateFigure(unaided.success, "episodes") : ""],
    ["Legal unaided", hasModel ? rateFigure(unaided.legalSteps, "steps") : ""],
    ["Outcomes", countsFigure(outcomes)],
    ["Mistakes", countsFigure(summary.mistakes)],
    ...own,
    ["Step latency", latencyFigure(summary.stepLatencyMs)],
    ["First token", timeToFirstTokenMs.count > 0 ? latencyFigure(timeToFirstTokenMs) : ""],
    [
      "Tokens per call",
      tokens.calls > 0
        ? `${perCall(tokens.prompt)} prompt (${perCall(tokens.cached)} cached), ${perCall(tokens.reply)} reply`
        : "",
    ],
    ["Run folder", summary.folder],
  ];
  return figures.filter(([, value]) => value !== "");
}
