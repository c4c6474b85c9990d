import type { Command as Program } from "commander";
import { z } from "zod";
import { Fault } from "../core/errors.ts";
import { settingHelp } from "../io/flag-help.ts";
import { summaryFigures } from "../records/figures.ts";
import type { RunSummary } from "../runs/events.ts";
import type { Launch } from "../runs/launch.ts";
import type { RunOptions } from "../runs/run.ts";
import type { Command } from "../tasks/command.ts";
import { addFlags, type Flags, FROM_FLAGS } from "./flags.ts";
import { TerminalOperator } from "./operator.ts";
import { stopOnSignals } from "./signals.ts";
import { figureTable, Progress, printable } from "./terminal.ts";

export const JSON_HELP = "standard output is the summary as JSON and nothing else";

/** Runs with progress on standard error, then prints the summary as JSON or in words. */
export async function inTerminal<Summary extends Pick<RunSummary, "status" | "fault">>(
  run: (options: RunOptions) => Promise<Summary>,
  inWords: (summary: Summary) => string,
  json: unknown,
): Promise<void> {
  const progress = new Progress();
  const operator = new TerminalOperator();
  const summary = await run({
    signal: stopOnSignals(),
    onEvent: (event) => progress.show(event),
    onDownload: (done, total) => progress.showDownload(done, total),
    confirm: operator.confirm,
  }).finally(() => operator.close());
  if (summary.status === "aborted") process.exitCode ??= 130;
  console.log(json ? JSON.stringify(summary, null, 2) : printable(inWords(summary)));
  if (summary.fault !== undefined) throw new Fault(summary.fault);
}

export function summaryInWords(command: Command, summary: RunSummary): string {
  const title = `${summary.episodes} of ${summary.plannedEpisodes} episodes in ${summary.elapsedS.toFixed(1)} s (${summary.status}). Brackets are 95% intervals.`;
  return `${title}\n${figureTable(summaryFigures(summary, command.figures(summary)))}`;
}

export function runInTerminal(
  { command, settings, origin }: Launch,
  json: unknown,
  resume = false,
): Promise<void> {
  return inTerminal(
    (options) => command.run(settings, origin, options, resume),
    (summary) => summaryInWords(command, summary),
    json,
  );
}

export function addRunCommand(program: Program, command: Command): void {
  const { name, description, schema, argument } = command;
  const flags = z.object(
    Object.fromEntries(Object.entries(schema.shape).filter(([key]) => key !== argument)),
  );
  const own = addFlags(program.command(name).description(description), flags).option(
    "--json",
    JSON_HELP,
  );
  if (argument !== undefined) {
    own.argument(`<${argument}>`, settingHelp.get(schema.shape[argument])?.text);
    // A flag with many values would swallow an argument that follows it.
    for (const option of own.options) option.variadic = false;
  }
  own.action(() => {
    const { json, ...given }: Flags = own.opts();
    const settings = argument === undefined ? given : { ...given, [argument]: own.args[0] };
    return runInTerminal({ command, settings, origin: FROM_FLAGS }, json);
  });
}
