/** A sweep's summary in words. */
import { markdownTable } from "../../io/markdown.ts";
import { type AccuracyScore, accuracyTable } from "../../records/accuracy.ts";
import {
  COMPARISON_HEADINGS,
  COMPARISON_NOTE,
  comparisonCells,
  differenceFigure,
} from "../../records/compare.ts";
import { meanFigure, ownFigures, rateFigure } from "../../records/figures.ts";
import type { RunSummary } from "../../records/format.ts";
import { successOf } from "../../records/tally.ts";
import type { AnyTask } from "../plugins/task.ts";
import type { SweepSummary } from "./sweep.ts";

/** For a benchmark of questions. Over `policy: [model, chain]`, it is the SODA paper's table 1. */
function accuracyGains({ runs, differences }: SweepSummary): string[] {
  const scored = runs.filter(({ summary }) => "meanAccuracy" in summary);
  if (scored.length === 0) return [];
  const { tasks, rows } = accuracyTable(
    scored.map(({ name, summary }) => [name, summary as RunSummary & AccuracyScore]),
  );
  const gains = differences.map(({ from, to, accuracy = {} }) => [
    `${to} minus ${from}`,
    ...tasks.map((task) => (accuracy[task] ? differenceFigure(accuracy[task], 100, 1) : "-")),
  ]);
  return [
    "Accuracy over all turns, in percent.",
    markdownTable(["Run", ...tasks], [...rows, ...gains]),
  ];
}

export function sweepTables(sweep: SweepSummary, task: AnyTask): string {
  const { runs, differences, folder } = sweep;
  const ownOf = (summary: RunSummary): Map<string, string> =>
    new Map([...ownFigures(summary), ...(task.headline?.(summary) ?? [])]);
  const labels = [...new Set(runs.flatMap(({ summary }) => [...ownOf(summary).keys()]))];
  const scores = runs.map(({ name, summary }) => [
    name,
    rateFigure(successOf(summary), "episodes"),
    ...labels.map((label) => ownOf(summary).get(label) ?? ""),
    meanFigure(summary.stepLatencyMs, "ms"),
  ]);
  const contrasts = differences.map((row) => [row.to, row.from, ...comparisonCells(row)]);
  return [
    markdownTable(["Run", "Success", ...labels, "Step latency"], scores),
    `Differences. ${COMPARISON_NOTE}`,
    markdownTable(["Run", "Minus", ...COMPARISON_HEADINGS], contrasts),
    ...accuracyGains(sweep),
    `Sweep folder: ${folder}`,
  ].join("\n\n");
}
