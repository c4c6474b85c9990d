/** Runs as the rows of tables: each task's own tables, or else one of the usual figures. */

import { at } from "../../core/errors.ts";
import type { Table } from "../../core/picture.ts";
import { markdownTable } from "../../io/markdown.ts";
import { meanFigure, ownFigures, rateFigure } from "../figures.ts";
import type { RunSummary } from "../format.ts";
import { readEpisodes } from "../read-episodes.ts";
import { recount } from "../scoreboard.ts";
import type { OpenRun, StoredTask, TableRun } from "../stored-task.ts";
import { successOf } from "../tally.ts";

function usualTable(runs: readonly TableRun[]): Table[] {
  const names = [...new Set(runs.flatMap(({ summary }) => Object.keys(summary.figures ?? {})))];
  const row = (summary: RunSummary): string[] => {
    const own = new Map(ownFigures(summary));
    return [
      rateFigure(successOf(summary), "episodes"),
      ...names.map((name) => own.get(name) ?? "-"),
      meanFigure(summary.stepLatencyMs, "ms"),
    ];
  };
  return [
    {
      title: `${at(runs, 0).summary.command}, with 95% intervals`,
      head: ["Player", "Success", ...names, "Step latency"],
      rows: runs.map(({ name, summary }) => [name, ...row(summary)]),
    },
  ];
}

function playerOf({ run: { model, settings } }: OpenRun): string {
  if (!model) return settings.policy;
  const policy = settings.policy === "model" ? [] : [settings.policy];
  return [model.name, settings.guard ?? [], policy].flat().join(", ");
}

export const asMarkdown = ({ title, head, rows, note }: Table): string =>
  [`## ${title}`, markdownTable(head, rows), note ?? []].flat().join("\n\n");

const PAPER_NOTE =
  "The paper's rows come from other models, items and hardware, and have no intervals.";

export async function paperTables(runs: readonly OpenRun[], withPaper: boolean): Promise<Table[]> {
  const byTask = new Map<string, { task: StoredTask; rows: TableRun[] }>();
  for (const open of runs) {
    const group = byTask.get(open.run.command) ?? { task: open.task, rows: [] };
    byTask.set(open.run.command, group);
    const summary = await recount(open);
    const { status, scoredEpisodes, plannedEpisodes } = summary;
    const name = runs.length > 1 ? `${playerOf(open)} (${open.name})` : playerOf(open);
    group.rows.push({
      name: status === "finished" ? name : `${name}, only ${scoredEpisodes} of ${plannedEpisodes}`,
      summary,
      episodes: () => readEpisodes(open.folder),
    });
  }
  const tables: Table[] = [];
  for (const { task, rows: players } of byTask.values())
    tables.push(...(await (task.tables ?? usualTable)(players)));
  return tables
    .filter(({ rows }) => rows.length > 0)
    .map(({ paperRows, ...table }) =>
      withPaper && paperRows
        ? { ...table, rows: [...table.rows, ...paperRows], note: PAPER_NOTE }
        : table,
    );
}
