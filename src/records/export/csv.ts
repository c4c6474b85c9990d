import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { stringify } from "csv-stringify";
import { settingsApart } from "../compare.ts";
import { readEpisodes, type StoredEpisode } from "../read-episodes.ts";
import type { OpenRun } from "../stored-task.ts";

type Row = Record<string, unknown>;

/** Runs for one file, each with the columns that tell its rows from the others'. */
export type Labelled = readonly { readonly folder: string; readonly labels: Row }[];

export function labelled(runs: readonly OpenRun[]): Labelled {
  const apart = [...settingsApart(runs.map(({ run }) => run))];
  const hasTwins = new Set(runs.map(({ name }) => name)).size < runs.length;
  return runs.map(({ folder, name, run }, i) => {
    const labels: Row = {
      run: hasTwins ? folder : name,
      model: run.model?.name,
      policy: run.settings.policy,
      guard: run.settings.guard,
      seed: run.seed,
    };
    for (const [key, values] of apart) if (!(key in labels)) labels[key] = values[i];
    return { folder, labels };
  });
}

/** The byte order mark makes Excel read UTF-8. A quote before `=`, `+`, `-` or `@` keeps it text. */
async function write(
  runs: Labelled,
  rowsOf: (episode: StoredEpisode) => Row[],
  columns: readonly string[],
  file: string,
): Promise<void> {
  // A setting such as `obstacles` may share its name with a field of the rows.
  const headed = (key: string): string => (columns.includes(key) ? `setting_${key}` : key);
  async function* rows(): AsyncGenerator<Row> {
    for (const { folder, labels } of runs) {
      const named = Object.entries(labels).map(([key, value]) => [headed(key), value]);
      for await (const episode of readEpisodes(folder))
        for (const row of rowsOf(episode)) yield { ...row, ...Object.fromEntries(named) };
    }
  }
  const csv = stringify({
    columns: [...Object.keys(runs[0]?.labels ?? {}).map(headed), ...columns],
    header: true,
    bom: true,
    escape_formulas: true,
    quoted_match: /[\r\n;\t]/,
    record_delimiter: "windows",
  });
  await pipeline(rows(), csv, createWriteStream(file));
}

function episodeRows({ record }: StoredEpisode): Row[] {
  if (!record) return [];
  const { figures = {}, ...row } = record;
  const numbers = Object.entries(figures).map(([name, value]) => [
    `figures_${name}`,
    Number(value),
  ]);
  return [{ ...row, ...Object.fromEntries(numbers) }];
}

export async function writeEpisodesCsv(runs: Labelled, file: string): Promise<void> {
  const columns = new Set(["episode", "outcome", "reason", "message", "steps", "durationMs"]);
  for (const { folder } of runs)
    for await (const episode of readEpisodes(folder))
      for (const key of episodeRows(episode).flatMap(Object.keys)) columns.add(key);
  await write(runs, episodeRows, [...columns], file);
}

export function writeStepsCsv(runs: Labelled, file: string): Promise<void> {
  const rowsOf = ({ steps }: StoredEpisode): Row[] =>
    steps.map((step) => ({ ...step, laterCalls: step.calls?.length ?? 0 }));
  const columns = [
    ..."episode step action attempted rejection.reason firstRejection.reason regret".split(" "),
    ...["observe", "orient", "decide", "act"].map((phase) => `latencyMs.${phase}`),
    ..."timeToFirstTokenMs tokens.prompt tokens.cached tokens.reply laterCalls state reply".split(
      " ",
    ),
  ];
  return write(runs, rowsOf, columns, file);
}
