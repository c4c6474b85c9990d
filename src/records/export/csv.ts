import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { stringify } from "csv-stringify";
import { readEpisodes } from "../read-episodes.ts";

type Row = Record<string, unknown>;

/** The byte order mark makes Excel read UTF-8. A quote before `=`, `+`, `-` or `@` keeps it text. */
function write(rows: AsyncIterable<Row>, columns: string[], file: string): Promise<void> {
  const csv = stringify({
    columns,
    header: true,
    bom: true,
    escape_formulas: true,
    quoted_match: /[\r\n;\t]/,
    record_delimiter: "windows",
  });
  return pipeline(rows, csv, createWriteStream(file));
}

export async function writeEpisodesCsv(folder: string, file: string): Promise<void> {
  async function* rows(): AsyncGenerator<Row> {
    for await (const { record } of readEpisodes(folder)) {
      if (!record) continue;
      const { figures = {}, ...row } = record;
      yield {
        ...row,
        ...Object.fromEntries(
          Object.entries(figures).map(([name, value]) => [`figures_${name}`, Number(value)]),
        ),
      };
    }
  }
  const columns = new Set(["episode", "outcome", "reason", "message", "steps", "durationMs"]);
  for await (const row of rows()) for (const key of Object.keys(row)) columns.add(key);
  await write(rows(), [...columns], file);
}

export function writeStepsCsv(folder: string, file: string): Promise<void> {
  async function* rows(): AsyncGenerator<Row> {
    for await (const { steps } of readEpisodes(folder))
      for (const step of steps) yield { ...step, laterCalls: step.calls?.length ?? 0 };
  }
  const columns = [
    ..."episode step action attempted rejection.reason firstRejection.reason regret".split(" "),
    ...["observe", "orient", "decide", "act"].map((phase) => `latencyMs.${phase}`),
    ..."timeToFirstTokenMs tokens.prompt tokens.cached tokens.reply laterCalls state reply".split(
      " ",
    ),
  ];
  return write(rows(), columns, file);
}
