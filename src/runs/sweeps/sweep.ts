import { join, resolve } from "node:path";
import { inputErrorAt } from "../../core/errors.ts";
import type { Origin } from "../../io/fields.ts";
import { markdownTable } from "../../io/markdown.ts";
import { identifyModel } from "../../llm/open.ts";
import { type AccuracyScore, accuracyTable } from "../../records/accuracy.ts";
import {
  COMPARISON_HEADINGS,
  type Comparison,
  compare,
  comparisonCells,
  differenceFigure,
  readMeasures,
} from "../../records/compare.ts";
import { meanFigure, rateFigure } from "../../records/figures.ts";
import { holdsRun } from "../../records/run-files.ts";
import { RunFolder, refuseExistingRun } from "../../records/run-folder.ts";
import { successOf } from "../../records/tally.ts";
import { commandNamed } from "../../tasks/registry.ts";
import type { RunSummary } from "../events.ts";
import { withInputsFrom } from "../launch.ts";
import type { RunOptions } from "../run.ts";
import { storable, usesModel } from "../settings.ts";
import {
  contrastsOf,
  readSweep,
  runsOf,
  SWEEP_FILE,
  type SweepPlan,
  type SweepRun,
} from "./plan.ts";

/** A sweep's `summary.json`. */
export interface SweepSummary {
  readonly status: RunSummary["status"];
  readonly fault?: string;
  readonly folder: string;
  readonly runs: readonly (SweepRun & { readonly summary: RunSummary })[];
  /** The run `to` minus the run `from`. They differ in `key` only. */
  readonly differences: readonly (Comparison & {
    readonly key: string;
    readonly from: string;
    readonly to: string;
  })[];
}

/** Every run is checked before the first starts. With `resumed`, that folder is finished. */
export async function runSweep(
  plan: SweepPlan,
  origin: Origin,
  options: RunOptions = {},
  resumed?: string,
): Promise<SweepSummary> {
  const command = commandNamed(plan.command, origin.placeOf(["command"]));
  const settingsOf = ({ varies }: SweepRun): object => {
    const settings = { ...plan.shared, ...varies };
    return resumed === undefined
      ? settings
      : Object.fromEntries(withInputsFrom(plan.workingFolder, command, settings));
  };
  let out = resumed;
  const checked = new Set<string | undefined>([undefined]);
  for (const run of runsOf(plan)) {
    const { settings, task } = await command.prepare(settingsOf(run), origin);
    out ??= settings.out;
    if (!usesModel(settings) || checked.has(settings.model)) continue;
    await identifyModel(settings, task.longestPrompt, options);
    checked.add(settings.model);
  }
  if (resumed === undefined && out !== undefined) refuseExistingRun(out);
  const folder = new RunFolder(out, "sweep", []);
  try {
    if (resumed === undefined)
      folder.writeJson(SWEEP_FILE, { ...plan, shared: storable(plan.shared) });
    const runs: SweepSummary["runs"][number][] = [];
    for (const run of runsOf(plan)) {
      const settings = { ...settingsOf(run), out: join(folder.path, run.name) };
      const summary = await command.run(settings, origin, options, holdsRun(settings.out));
      runs.push({ ...run, summary });
      if (summary.status !== "finished") break;
    }
    const differences: SweepSummary["differences"][number][] = [];
    for (const { key, from, to } of contrastsOf(plan)) {
      if (!runs.some(({ name }) => name === to.name)) continue;
      const first = await readMeasures(join(folder.path, from.name));
      const second = await readMeasures(join(folder.path, to.name));
      differences.push({ key, from: from.name, to: to.name, ...compare(first, second) });
    }
    const { status = "finished", fault } = runs.at(-1)?.summary ?? {};
    const path = resolve(folder.path);
    const summary = { status, ...(fault && { fault }), folder: path, runs, differences };
    folder.writeJson("summary.json", summary);
    return summary;
  } finally {
    folder.close();
  }
}

export function resumeSweep(folder: string, options?: RunOptions): Promise<SweepSummary> {
  const file = join(folder, SWEEP_FILE);
  const origin: Origin = { placeOf: (path) => ({ file: `${file}, ${path.join(".")}` }) };
  return runSweep(readSweep(folder), origin, options, folder);
}

export function requireSweep(plan: SweepPlan | undefined, file: string): SweepPlan {
  if (plan) return plan;
  throw inputErrorAt({ file }, "lists no values to sweep");
}

/** For a benchmark of questions. Over `policy: [model, chain]`, it is the SODA paper's table 1. */
function accuracyTables({ runs, differences }: SweepSummary): string[] {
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

export function sweepTables(sweep: SweepSummary): string {
  const { runs, differences, folder } = sweep;
  const scores = runs.map(({ name, summary }) => [
    name,
    rateFigure(successOf(summary.outcomes, summary.scoredEpisodes), "episodes"),
    meanFigure(summary.stepLatencyMs, "ms"),
  ]);
  const contrasts = differences.map((row) => [row.to, row.from, ...comparisonCells(row)]);
  return [
    markdownTable(["Run", "Success", "Step latency"], scores),
    "Differences, paired by episode. Brackets are 95% intervals.",
    markdownTable(["Run", "Minus", ...COMPARISON_HEADINGS], contrasts),
    ...accuracyTables(sweep),
    `Sweep folder: ${folder}`,
  ].join("\n\n");
}
