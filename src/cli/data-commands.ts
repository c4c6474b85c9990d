import type { Command as Program } from "commander";
import { COMMANDS } from "../tasks/registry.ts";
import { addFlags, type Flags, FROM_FLAGS } from "./flags.ts";
import { stopOnSignals } from "./signals.ts";

export function addDataCommands(group: Program): void {
  for (const [name, { data }] of COMMANDS) {
    if (!data) continue;
    addFlags(group.command(name).description(data.description), data.schema).action(
      (settings: Flags) => data.write(settings, FROM_FLAGS, stopOnSignals()),
    );
  }
}
