import { Command as Program } from "commander";
import { z } from "zod";
import { Fault, InputError } from "../errors.ts";
import { parseFields } from "../files/fields.ts";
import { PACKAGE_VERSION } from "../files/package.ts";
import { summaryFigures } from "../runs/figures.ts";
import { commonSettings } from "../runs/settings.ts";
import { uciSettings } from "../tasks/chess/settings.ts";
import { type Launch, readLaunch } from "../tasks/launch.ts";
import { COMMANDS } from "../tasks/registry.ts";
import { readResume } from "../tasks/resume.ts";
import { addFlags, type Flags, FROM_FLAGS } from "./flags.ts";
import { TerminalOperator } from "./operator.ts";
import { addSetupCommands } from "./setup-commands.ts";
import { stopOnSignals } from "./signals.ts";
import { figureTable, Progress, printable } from "./terminal.ts";

const JSON_HELP = "standard output is the summary as JSON and nothing else";

async function run(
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

/** A key given more than once makes a list. */
function overridesOf(words: readonly string[]): Flags {
  const values = new Map<string, string[]>();
  for (const word of words) {
    const [, key, value = ""] = /^(.+?):=(.*)$/s.exec(word) ?? [];
    if (key === undefined) throw new InputError(`${word}: expected key:=value`);
    values.set(key, [...(values.get(key) ?? []), value]);
  }
  return Object.fromEntries(
    [...values].map(([key, list]) => [key, list.length > 1 ? list : list[0]]),
  );
}

export function createProgram(): Program {
  const program = new Program("soda")
    .description(
      "A local language model controls a robot arm, or plays chess, through an Observe-Orient-Decide-Act loop.",
    )
    .version(PACKAGE_VERSION)
    .option("--verbose", "show the stack trace of an error")
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();

  for (const [name, command] of COMMANDS) {
    addFlags(program.command(name).description(command.description), command.schema)
      .option("--json", JSON_HELP)
      .action(({ json, ...settings }: Flags) =>
        run({ command, settings, origin: FROM_FLAGS }, json),
      );
  }

  const launch = program
    .command("launch")
    .description("run a launch file")
    .argument("<file>", "a YAML or JSON file, or the name of a ready one")
    .argument("[key:=value...]", "settings that replace the file's")
    .option("--json", JSON_HELP)
    .action((file: string, words: string[], { json, ...flags }: Flags) =>
      run(readLaunch(file, { ...overridesOf(words), ...flags }), json),
    );
  addFlags(launch, z.object(commonSettings));

  addFlags(
    program.command("uci").description("play chess for a GUI or match runner, as a UCI engine"),
    uciSettings,
  ).action(async (flags: Flags) => {
    const settings = parseFields(uciSettings, flags, FROM_FLAGS);
    const { serveUci } = await import("../tasks/chess/uci/server.ts");
    await serveUci(settings, process.stdin, console.log);
  });

  program
    .command("resume")
    .description("finish an interrupted run")
    .argument("<run>", "its folder")
    .option("--json", JSON_HELP)
    .action((folder: string, { json }: Flags) => run(readResume(folder), json, true));

  const data = program.command("data").description("write training data");
  for (const [name, command] of COMMANDS) {
    addFlags(data.command(name).description(command.data.description), command.data.schema).action(
      (settings: Flags) => command.data.write(settings, FROM_FLAGS, stopOnSignals()),
    );
  }
  addSetupCommands(program);
  return program;
}
