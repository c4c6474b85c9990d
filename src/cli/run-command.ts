import type { Command as Program } from "commander";
import { Fault } from "../errors.ts";
import { summaryFigures } from "../runs/figures.ts";
import { settingHelp } from "../runs/setting.ts";
import type { Command } from "../tasks/command.ts";
import type { Launch } from "../tasks/launch.ts";
import { addFlags, type Flags, FROM_FLAGS } from "./flags.ts";
import { TerminalOperator } from "./operator.ts";
import { stopOnSignals } from "./signals.ts";
import { figureTable, Progress, printable } from "./terminal.ts";

export const JSON_HELP = "standard output is the summary as JSON and nothing else";

/** Runs with progress on standard error, and prints the summary. */
export async function runInTerminal(
  { command, settings, origin }: Launch,
  json: unknown,
  resume = false,
): Promise<void> {
  const progress = new Progress();
  const operator = new TerminalOperator();
  const summary = await command
    .run(
      settings,
      origin,
      {
        signal: stopOnSignals(),
        onEvent: (event) => progress.show(event),
        confirm: operator.confirm,
      },
      resume,
    )
    .finally(() => operator.close());
  if (summary.status === "aborted") process.exitCode ??= 130;
  if (json) console.log(JSON.stringify(summary, null, 2));
  else {
    const title = `${summary.episodes} of ${summary.plannedEpisodes} episodes in ${summary.elapsedS.toFixed(1)} s (${summary.status}). Brackets are 95% intervals.`;
    console.log(
      printable(`${title}\n${figureTable(summaryFigures(summary, command.figures(summary)))}`),
    );
  }
  if (summary.fault !== undefined) throw new Fault(summary.fault);
}

export function addRunCommand(parent: Program, name: string, command: Command): void {
  const { schema, argument, description } = command;
  const program = parent.command(name).description(description);
  if (argument) {
    const { value, text } = settingHelp.get(schema.shape[argument]) ?? {};
    program.argument(`<${value}>`, text);
  }
  addFlags(program, schema, argument)
    .option("--json", JSON_HELP)
    .action(() => {
      const { json, ...flags } = program.opts<Flags>();
      const settings = argument ? { ...flags, [argument]: program.args[0] } : flags;
      return runInTerminal({ command, settings, origin: FROM_FLAGS }, json);
    });
}
