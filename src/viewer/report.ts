import type { Table } from "../core/picture.ts";
import {
  COMPARISON_HEADINGS,
  COMPARISON_NOTE,
  compare,
  comparisonCells,
  type Measures,
  measure,
  settingsApart,
} from "../records/compare.ts";
import { readEpisodes } from "../records/read-episodes.ts";
import type { OpenRun } from "../records/stored-task.ts";
import { shapeOf } from "../robot/cell.ts";
import { pageHtml } from "./html.ts";
import { MotionReader } from "./motion.ts";
import { RunViewBuilder, type ViewLimits } from "./run-view.ts";
import type { RunView } from "./view.ts";

const REPORT_CHARACTERS = 6_000_000;
const REPORT_ROWS = 50_000;

async function viewOf(open: OpenRun, limits: ViewLimits, measures: Measures): Promise<RunView> {
  const builder = await RunViewBuilder.of(open, limits);
  const cell = await open.task.openCell();
  const reader = cell && new MotionReader(open.folder, cell, limits.characters);
  let unreadable = 0;
  for await (const episode of readEpisodes(open.folder, () => (unreadable += 1))) {
    const row = builder.add(episode);
    await reader?.add(episode, row);
    measure(measures, episode, open);
  }
  await reader?.close();
  const view = await builder.view(
    unreadable > 0 ? [`Lines that could not be read, and are left out: ${unreadable}.`] : [],
  );
  const motions = reader?.motions ?? {};
  return cell && Object.keys(motions).length > 0
    ? { ...view, motions, cell: shapeOf(cell.workcell) }
    : view;
}

/** Runs after the first are compared with it. */
export async function reportHtml(opened: readonly OpenRun[]): Promise<string> {
  const limits = {
    characters: REPORT_CHARACTERS / opened.length,
    rows: REPORT_ROWS / opened.length,
    sample: 500,
  };
  const runs: RunView[] = [];
  const rows: string[][] = [];
  let first: Measures | undefined;
  for (const open of opened) {
    const measures: Measures = new Map();
    runs.push(await viewOf(open, limits, measures));
    if (first) rows.push([open.name, ...comparisonCells(compare(first, measures))]);
    first ??= measures;
  }
  if (rows.length === 0) return pageHtml({ runs });
  const apart = [...settingsApart(opened.map(({ run }) => run))];
  const comparisons: Table[] = [
    {
      title: "Settings that differ",
      head: ["", ...runs.map(({ name }) => name)],
      rows: apart.map(([key, values]) => [key, ...values.map((value) => value ?? "-")]),
      ...(apart.length === 0 && { note: "None: these runs have the same settings." }),
    },
    {
      title: `Each run minus ${runs[0]?.name}`,
      head: ["Run", ...COMPARISON_HEADINGS],
      rows,
      note: COMPARISON_NOTE,
    },
  ];
  return pageHtml({ runs, comparisons });
}
