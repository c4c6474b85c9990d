import { Command as Program } from "commander";
import { z } from "zod";
import { InputError } from "../core/errors.ts";
import { parseFields } from "../io/fields.ts";
import { PACKAGE_VERSION } from "../io/package.ts";
import { readLaunch } from "../runs/launch.ts";
import { readResume } from "../runs/resume.ts";
import { commonSettings } from "../runs/settings.ts";
import { holdsSweep, sweepOf } from "../runs/sweeps/plan.ts";
import { resumeSweep, runSweep, sweepTables } from "../runs/sweeps/sweep.ts";
import { uciSettings } from "../tasks/chess/settings.ts";
import { COMMANDS } from "../tasks/registry.ts";
import { addBatchCommands } from "./batch-commands.ts";
import { addCityCommands } from "./city-commands.ts";
import { addDataCommands } from "./data-commands.ts";
import { addFlags, type Flags, FROM_FLAGS } from "./flags.ts";
import { addRecordCommands } from "./record-commands.ts";
import { addRouteCommands } from "./route-commands.ts";
import { addRunCommand, inTerminal, JSON_HELP, runInTerminal } from "./run-command.ts";
import { addSetupCommands } from "./setup-commands.ts";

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
      "A local language model controls a robot arm, plays chess or answers spatial questions, through an Observe-Orient-Decide-Act loop.",
    )
    .version(PACKAGE_VERSION)
    .option("--verbose", "show the stack trace of an error")
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();

  for (const command of COMMANDS.values()) addRunCommand(program, command);

  const launch: Program = program
    .command("launch")
    .description("run a launch file, or the sweep that its lists make")
    .argument("<file>", "a YAML or JSON file, or the name of a ready one")
    .argument("[key:=value...]", "settings that replace the file's")
    .option("--json", JSON_HELP)
    .action((file: string, words: string[], { json, ...flags }: Flags) => {
      // A --no- flag is true unless it is given, which must not replace the file's value.
      const given = Object.entries(flags).filter(
        ([key]) => launch.getOptionValueSource(key) !== "default",
      );
      const read = readLaunch(file, { ...overridesOf(words), ...Object.fromEntries(given) });
      const plan = sweepOf(read);
      return plan
        ? inTerminal((options) => runSweep(plan, read.origin, options), sweepTables, json)
        : runInTerminal(read, json);
    });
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
    .description("finish an interrupted run or sweep")
    .argument("<run>", "its folder")
    .option("--json", JSON_HELP)
    .action((folder: string, { json }: Flags) =>
      holdsSweep(folder)
        ? inTerminal((options) => resumeSweep(folder, options), sweepTables, json)
        : runInTerminal(readResume(folder), json, true),
    );

  addRecordCommands(program);
  const data = program.command("data").description("write training data");
  addDataCommands(data);
  addRouteCommands(program, data);
  addCityCommands(program, data);
  addBatchCommands(program);
  addSetupCommands(program);
  return program;
}
