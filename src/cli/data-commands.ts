import type { Command as Program } from "commander";
import { parseFields } from "../io/fields.ts";
import { COMMANDS } from "../tasks/registry.ts";
import { addFlags, type Flags, FROM_FLAGS } from "./flags.ts";
import { fromRunSettings } from "./from-run-settings.ts";
import { stopOnSignals } from "./signals.ts";
import { say } from "./terminal.ts";

export function addDataCommands(group: Program): void {
  for (const [name, { data }] of COMMANDS) {
    if (!data) continue;
    addFlags(group.command(name).description(data.description), data.schema).action(
      (settings: Flags) => data.write(settings, FROM_FLAGS, stopOnSignals()),
    );
  }

  const fromRun = group
    .command("from-run")
    .description("write a run's failed and wasteful steps, corrected by the teacher, as chat JSONL")
    .argument("<run...>", "run or sweep folders");
  addFlags(fromRun, fromRunSettings).action(async (folders: string[], flags: Flags) => {
    const settings = parseFields(fromRunSettings, flags, FROM_FLAGS);
    const { writeCorrections } = await import("../records/corrections.ts");
    const { steps, failed, wasteful, repeated } = await writeCorrections(
      folders,
      settings,
      stopOnSignals(),
      say,
    );
    say(
      `${failed + wasteful} examples from ${steps} steps: ${failed} failed, ${wasteful} wasteful; ${repeated} repeats left out`,
    );
  });
}
