import { Command as Program } from "commander";
import { z } from "zod";
import { InputError } from "../core/errors.ts";
import { PACKAGE_VERSION } from "../io/package.ts";
import { readLaunch } from "../runs/launch.ts";
import { Registry } from "../runs/plugins/registry.ts";
import { resumeRun } from "../runs/resume.ts";
import { commonSettings } from "../runs/settings.ts";
import { holdsSweep, readSweep, sweepOf } from "../runs/sweeps/plan.ts";
import { resumeSweep, runSweep, type SweepSummary } from "../runs/sweeps/sweep.ts";
import { sweepTables } from "../runs/sweeps/tables.ts";
import { addBatchCommands } from "./batch-commands.ts";
import { addDataCommands } from "./data-commands.ts";
import { addFlags, collect, type Flags } from "./flags.ts";
import { addRecordCommands } from "./record-commands.ts";
import { inTerminal, JSON_HELP, runInTerminal, summaryInWords } from "./run-command.ts";
import { addSetupCommands } from "./setup-commands.ts";
import { addTaskCommands } from "./task-commands.ts";
import { addTrainCommands } from "./train-commands.ts";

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

export function addGlobalFlags(program: Program): Program {
  return program
    .option(
      "--plugin <file>",
      "a file or a package that adds tasks, policies, bodies, rigs or models; repeatable",
      collect,
    )
    .option("--verbose", "show the stack trace of an error");
}

function addLaunchCommands(program: Program, registry: Registry): void {
  const launch: Program = program
    .command("launch")
    .description("run a launch file, or the sweep that its lists make")
    .argument("<file>", "a YAML or JSON file, or the name of a ready one")
    .argument("[key:=value...]", "settings that replace the file's")
    .option("--json", JSON_HELP)
    .action(async (file: string, words: string[], { json, ...flags }: Flags) => {
      // A --no- flag is true unless it is given, which must not replace the file's value.
      const given = Object.entries(flags).filter(
        ([key]) => launch.getOptionValueSource(key) !== "default",
      );
      const read = await readLaunch(
        file,
        { ...overridesOf(words), ...Object.fromEntries(given) },
        registry,
      );
      const plan = sweepOf(read);
      if (!plan) return runInTerminal(read.registry, read, json);
      return inTerminal(
        read.registry,
        (options, runtime) => runSweep(runtime, plan, read.origin, options),
        (sweep) => sweepTables(sweep, read.task),
        json,
      );
    });
  addFlags(launch, z.object(commonSettings));

  program
    .command("resume")
    .description("finish an interrupted run or sweep")
    .argument("<run>", "its folder")
    .option("--json", JSON_HELP)
    .action((folder: string, { json }: Flags) => {
      if (!holdsSweep(folder))
        return inTerminal(
          registry,
          (options, runtime) => resumeRun(runtime, folder, options),
          (summary) => summaryInWords(registry, summary),
          json,
        );
      const inWords = (sweep: SweepSummary): string =>
        sweepTables(sweep, registry.task(readSweep(folder).command, { file: folder }));
      return inTerminal(
        registry,
        (options, runtime) => resumeSweep(runtime, folder, options),
        inWords,
        json,
      );
    });
}

export function createProgram(registry: Registry): Program {
  const program = addGlobalFlags(new Program("soda"))
    .description(
      "A local language model controls a robot arm, plays chess or takes on a task of your own, through an Observe-Orient-Decide-Act loop.",
    )
    .version(PACKAGE_VERSION)
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();
  addTaskCommands(program, registry);
  addLaunchCommands(program, registry);
  addRecordCommands(program, registry);
  addDataCommands(program.command("data").description("write training data"), registry);
  addTrainCommands(program, registry);
  addBatchCommands(program, registry);
  addSetupCommands(program, registry);
  return program;
}
