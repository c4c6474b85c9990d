/** A summary in words. Brackets hold 95% intervals. */
import type { Tokens } from "../core/contracts.ts";
import type { RunSummary } from "./format.ts";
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
  if (rate === null || ci95 === null) return "no data";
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
  if (latency.mean === null) return "";
  const digits = latency.mean < 1 ? 3 : 2;
  const percentiles = (["p50", "p95", "p99"] as const).map(
    (p) => `${p} ${latency[p]?.toFixed(digits)}`,
  );
  return `${meanFigure(latency, "ms", digits)}; ${percentiles.join(", ")}`;
}

function tokensFigure({ prompt, cached, reply, reasoning }: Tokens, per: number): string {
  const count = (total: number): string => Math.round(total / per).toLocaleString("en-US");
  const thinking = reasoning ? ` (${count(reasoning)} reasoning)` : "";
  return `${count(prompt)} prompt (${count(cached)} cached), ${count(reply)} reply${thinking}`;
}

export function figureTable(figures: readonly Figure[]): string {
  const width = Math.max(...figures.map(([label]) => label.length)) + 2;
  return figures.map(([label, value]) => label.padEnd(width) + value).join("\n");
}

export function ownFigures({ figures = {} }: RunSummary): Figure[] {
  return Object.entries(figures).map(([name, figure]) => [
    name,
    "rate" in figure ? rateFigure(figure, "episodes") : meanFigure(figure, "per episode"),
  ]);
}

/** The shared lines, around a task's own. A line with nothing to say is left out. */
export function summaryFigures(
  summary: RunSummary,
  own: readonly Figure[],
  successLabel = "Success rate",
): Figure[] {
  const { unaided, tokens, timeToFirstTokenMs, stepLatencyMs, outcomes, policy } = summary;
  const canErr = policy !== "solver" && policy !== "random" && unaided.legalSteps.of > 0;
  const helped = canErr && summary.guard !== "strict";
  const figures: Figure[] = [
    [successLabel, rateFigure(successOf(summary), "episodes")],
    ["Without help", helped ? rateFigure(unaided.success, "episodes") : ""],
    ["Legal unaided", canErr ? rateFigure(unaided.legalSteps, "steps") : ""],
    ["Outcomes", countsFigure(outcomes)],
    ["Mistakes", countsFigure(summary.mistakes)],
    ...ownFigures(summary),
    ...own,
    ["Step latency", latencyFigure(stepLatencyMs)],
    ["First token", latencyFigure(timeToFirstTokenMs)],
    ["Tokens per call", tokens.calls > 0 ? tokensFigure(tokens, tokens.calls) : ""],
    ["Tokens used", tokens.calls > 0 ? tokensFigure(tokens, 1) : ""],
    ["Run folder", summary.folder],
  ];
  return figures.filter(([, value]) => value !== "");
}

export const fixed = (value: number | null, digits: number, scale = 1): string =>
  value === null ? "-" : (value * scale).toFixed(digits);

export const seconds = (ms: number | null): string =>
  ms === null ? "-" : (ms / 1000).toPrecision(3);

/** For a table whose heading gives the unit. */
export function meanCell(
  { mean, ci95 }: Pick<SampleSummary, "mean" | "ci95">,
  spell = (value: number | null): string => fixed(value, 2),
): string {
  return spell(mean) + (ci95 ? ` [${ci95.map((end) => spell(end)).join(", ")}]` : "");
}

/** In percent. */
export const rateCell = ({ rate, ci95 }: RateSummary): string =>
  meanCell({ mean: rate, ci95 }, (share) => fixed(share, 2, 100));
