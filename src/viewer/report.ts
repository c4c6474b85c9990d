import {
  COMPARISON_HEADINGS,
  compare,
  comparisonCells,
  type Measures,
  measure,
} from "../records/compare.ts";
import { readEpisodes } from "../records/read-episodes.ts";
import type { OpenRun } from "../records/stored-task.ts";
import { pageHtml } from "./html.ts";
import { RunViewBuilder } from "./run-view.ts";
import type { RunView } from "./view.ts";

const REPORT_CHARACTERS = 6_000_000;
const REPORT_ROWS = 50_000;

/** Runs after the first are compared with it, over the episodes that began alike. */
export async function reportHtml(opened: readonly OpenRun[]): Promise<string> {
  const limits = {
    characters: REPORT_CHARACTERS / opened.length,
    rows: REPORT_ROWS / opened.length,
    sample: 500,
  };
  const runs: RunView[] = [];
  const rows: string[][] = [];
  const starts = new Map<number, string>();
  let first: Measures | undefined;
  for (const open of opened) {
    const builder = await RunViewBuilder.of(open, limits);
    const measures: Measures = new Map();
    let unreadable = 0;
    for await (const episode of readEpisodes(open.folder, () => (unreadable += 1))) {
      builder.add(episode);
      const start = JSON.stringify(episode.steps[0]?.state);
      if (!first) starts.set(episode.episode, start);
      if (starts.get(episode.episode) === start) measure(measures, episode, open.task.successes);
    }
    const view = await builder.view(
      unreadable > 0 ? [`Lines that could not be read, and are left out: ${unreadable}.`] : [],
    );
    runs.push(view);
    if (first) rows.push([view.name, ...comparisonCells(compare(first, measures))]);
    first ??= measures;
  }
  const comparison = {
    title: `Each run minus ${runs[0]?.name}`,
    head: ["Run", ...COMPARISON_HEADINGS],
    rows,
    note: "A pair is two episodes with the same number and the same start.",
  };
  return pageHtml({ runs, comparison: rows.length > 0 ? comparison : undefined });
}
