import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Command as Program } from "commander";
import { z } from "zod";
import { at, Fault, InputError } from "../core/errors.ts";
import type { Table } from "../core/picture.ts";
import { oneOf, parseFields, toggle, whole } from "../io/fields.ts";
import { setting, text } from "../io/flag-help.ts";
import { streamWhole, writeWhole, writing } from "../io/whole-file.ts";
import type { Labelled } from "../records/export/csv.ts";
import { latexTable } from "../records/export/latex.ts";
import { asMarkdown, paperTables } from "../records/export/tables.ts";
import { episodeInWords, findEpisode, replayRun } from "../records/replay.ts";
import { Registry } from "../runs/plugins/registry.ts";
import { openRun, openRuns } from "../runs/plugins/stored.ts";
import { commonSettings, MAX_EPISODES } from "../runs/settings.ts";
import { addFlags, type Flags, FROM_FLAGS } from "./flags.ts";
import { inTerminal, JSON_HELP, summaryInWords } from "./run-command.ts";
import { leaveOnSignals } from "./signals.ts";
import { printable, say } from "./terminal.ts";

const reportSettings = z.strictObject({
  out: setting(
    text()
      .regex(/\.html?$/i, "expected a .html file")
      .optional(),
    {
      value: "file",
      text: "the file to write (default: RUN/report.html for one run or sweep, else report.html)",
    },
  ),
});

const exportSettings = z.strictObject({
  format: setting(oneOf(["all", "csv", "mcap", "tables", "latex"]).default("all"), {
    value: "name",
    text: "what to write: csv, mcap, tables, latex or all",
  }),
  paper: setting(toggle().default(false), { text: "add the SODA paper's rows to the tables" }),
  out: setting(text().optional(), {
    value: "folder",
    text: "the folder for the tables and the CSV files of all runs (default: that of the run or sweep, else the current one)",
  }),
});

const replaySettings = z.strictObject({
  episode: setting(whole(0, MAX_EPISODES).optional(), {
    value: "n",
    text: "show each step of this episode",
  }),
  fromStep: setting(whole(0, 1e9).optional(), {
    value: "k",
    text: "play that episode on from this step, as a new run",
  }),
  model: commonSettings.model,
  guard: setting(commonSettings.guard.unwrap().optional(), {
    value: "name",
    text: "the guard of the new run",
  }),
  out: commonSettings.out,
});

/** One run or sweep keeps what is made from it. Several leave it in the current folder. */
const homeOf = (folders: readonly string[]): string =>
  folders.length === 1 ? at(folders, 0) : ".";

async function report(registry: Registry, folders: string[], flags: Flags): Promise<void> {
  const { out = join(homeOf(folders), "report.html") } = parseFields(
    reportSettings,
    flags,
    FROM_FLAGS,
  );
  const { reportHtml } = await import("../viewer/report.ts");
  const html = await reportHtml(await openRuns(folders, registry));
  writing(out, () => mkdirSync(dirname(out), { recursive: true }));
  writeWhole(out, html);
  console.log(printable(out));
}

async function exportRuns(registry: Registry, folders: string[], flags: Flags): Promise<void> {
  const { format, paper, out = homeOf(folders) } = parseFields(exportSettings, flags, FROM_FLAGS);
  const runs = await openRuns(folders, registry);
  const isInRun = runs.some(({ folder }) => resolve(folder) === resolve(out));
  if (isInRun && runs.length > 1)
    throw new InputError(`--out: ${out} is one of the runs, whose own files would be replaced`);
  leaveOnSignals();
  writing(out, () => mkdirSync(out, { recursive: true }));
  const write = async (
    kind: typeof format,
    file: string,
    make: (file: string) => Promise<void>,
  ): Promise<void> => {
    if (format !== "all" && format !== kind) return;
    await streamWhole(file, make);
    console.log(printable(file));
  };
  const csv = await import("../records/export/csv.ts");
  const writeCsv = async (folder: string, of: Labelled): Promise<void> => {
    await write("csv", join(folder, "episodes.csv"), (file) => csv.writeEpisodesCsv(of, file));
    await write("csv", join(folder, "steps.csv"), (file) => csv.writeStepsCsv(of, file));
  };
  for (const open of runs) {
    const { folder } = open;
    await writeCsv(folder, [{ folder, labels: {} }]);
    await write("mcap", join(folder, "run.mcap"), async (file) =>
      (await import("../records/export/mcap.ts")).writeMcap(open, file),
    );
  }
  if (!isInRun) await writeCsv(out, csv.labelled(runs));
  let tables: Table[] | undefined;
  const spelledBy =
    (spell: (table: Table) => string) =>
    async (file: string): Promise<void> => {
      tables ??= await paperTables(runs, paper);
      writeFileSync(file, tables.map((table) => `${spell(table)}\n\n`).join(""));
    };
  await write("tables", join(out, "tables.md"), spelledBy(asMarkdown));
  await write("latex", join(out, "tables.tex"), spelledBy(latexTable));
}

async function replay(
  registry: Registry,
  folder: string,
  { json, ...flags }: Flags,
): Promise<void> {
  const { episode, fromStep, ...forNewRun } = parseFields(replaySettings, flags, FROM_FLAGS);
  const open = await openRun(folder, registry);
  const [stray] = Object.keys(forNewRun);
  if (fromStep === undefined && stray) throw new InputError(`--${stray} needs --from-step`);
  if (fromStep !== undefined) {
    if (episode === undefined && open.run.plannedEpisodes > 1)
      throw new InputError("--from-step needs --episode");
    const from = await findEpisode(open, episode ?? 0);
    const { continueFrom } = await import("../runs/continue.ts");
    return inTerminal(
      registry,
      (options, runtime) =>
        continueFrom(runtime, open, from, fromStep, forNewRun, FROM_FLAGS, options),
      (summary) => summaryInWords(registry, summary),
      json,
    );
  }
  const only = episode === undefined ? undefined : await findEpisode(open, episode);
  const result = await replayRun(open, only);
  for (const notice of open.task.notices) say(`warning: ${notice}`);
  for (const place of result.unreadable) say(`warning: ${place} is not a record`);
  for (const { episode: number, step, message } of result.mismatches)
    say(`episode ${number}${step === undefined ? "" : `, step ${step}`}: ${message}`);
  for (const { episode: number, step, message } of result.correctedReadings)
    say(`episode ${number}, step ${step}: corrected reading: ${message}`);
  if (only && !json) console.log(printable(episodeInWords(open, only)));
  const corrected = result.correctedReadingCount;
  const counts =
    `Episodes: ${result.episodes}. Steps: ${result.steps}. Mismatches: ${result.mismatchCount}.` +
    (corrected > 0
      ? ` Corrected readings, where an older reader read otherwise: ${corrected}.`
      : "");
  console.log(json ? JSON.stringify(result, null, 2) : counts);
  if (result.mismatchCount > 0) throw new Fault("the record does not match the rules");
}

export function addRecordCommands(program: Program, registry: Registry): void {
  const command = (name: string, description: string, runs: string): Program =>
    program.command(name).description(description).argument(runs, "the folder of a run");
  addFlags(command("report", "write runs as one HTML file", "<run...>"), reportSettings).action(
    report.bind(undefined, registry),
  );
  addFlags(
    command("export", "write runs as CSV, MCAP and tables", "<run...>"),
    exportSettings,
  ).action(exportRuns.bind(undefined, registry));
  addFlags(
    command("replay", "judge a run again, show an episode, or go on from a step", "<run>"),
    replaySettings,
  )
    .option("--json", JSON_HELP)
    .action(replay.bind(undefined, registry));
}
