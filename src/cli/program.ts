import { Command as Program } from "commander";
import { z } from "zod";
import { InputError } from "../errors.ts";
import { parseFields } from "../files/fields.ts";
import { PACKAGE_VERSION } from "../files/package.ts";

import { commonSettings } from "../runs/settings.ts";
import { uciSettings } from "../tasks/chess/settings.ts";
import { readLaunch } from "../tasks/launch.ts";
import { COMMANDS } from "../tasks/registry.ts";
import { readResume } from "../tasks/resume.ts";
import { addCityCommands } from "./city-commands.ts";
import { addDataCommands } from "./data-commands.ts";
import { addFlags, type Flags, FROM_FLAGS } from "./flags.ts";
import { addRouteCommands } from "./route-commands.ts";
import { addRunCommand, JSON_HELP, runInTerminal } from "./run-command.ts";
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
      "A local language model controls a robot arm, or plays chess, through an Observe-Orient-Decide-Act loop.",
    )
    .version(PACKAGE_VERSION)
    .option("--verbose", "show the stack trace of an error")
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();

  for (const [name, command] of COMMANDS) addRunCommand(program, name, command);

  const launch = program
    .command("launch")
    .description("run a launch file")
    .argument("<file>", "a YAML or JSON file, or the name of a ready one")
    .argument("[key:=value...]", "settings that replace the file's")
    .option("--json", JSON_HELP)
    .action((file: string, words: string[], { json, ...flags }: Flags) =>
      runInTerminal(readLaunch(file, { ...overridesOf(words), ...flags }), json),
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
    .action((folder: string, { json }: Flags) => runInTerminal(readResume(folder), json, true));

  addDataCommands(program);
  addRouteCommands(program);
  addCityCommands(program);
  addSetupCommands(program);
  return program;
}
