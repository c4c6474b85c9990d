import type { Command as Program } from "commander";
import { z } from "zod";
import { InputError } from "../core/errors.ts";
import { decimal, parseFields } from "../io/fields.ts";
import { setting } from "../io/flag-help.ts";
import { dataSettings } from "../runs/data.ts";
import { dataCommandOf } from "../runs/plugins/data.ts";
import { Registry } from "../runs/plugins/registry.ts";
import { openRuns } from "../runs/plugins/stored.ts";
import { addFlags, type Flags, FROM_FLAGS, givenTo } from "./flags.ts";
import { stopOnSignals } from "./signals.ts";
import { say } from "./terminal.ts";

/** The trainer's own command, which has no use by hand. */
const FEED = "token-feed";

const fromRunSettings = z.strictObject({
  minRegret: setting(decimal(0, 1e9).optional(), {
    value: "n",
    text: "the least regret of a wasteful step (default: the task's own)",
  }),
  out: dataSettings.out,
});

export function addDataCommands(group: Program, registry: Registry): void {
  group.on("command:*", ([name = ""]: string[]) => {
    const cause = registry.tasks.has(name)
      ? `the task ${name} has no teacher`
      : `no task is named ${name}`;
    const names = group.commands.map((command) => command.name()).filter((one) => one !== FEED);
    throw new InputError(`${cause}; there is data for ${names.join(", ")}`);
  });
  for (const task of registry.tasks.values()) {
    const data = dataCommandOf(task);
    if (!data) continue;
    const command = addFlags(group.command(data.name).description(data.description), data.fields);
    command.action(() => data.write(givenTo(command, data.fields), FROM_FLAGS, stopOnSignals()));
  }

  group
    .command(FEED, { hidden: true })
    .action(async () => (await import("../runs/feed/feed.ts")).feed(process.stdin, process.stdout));

  const fromRun = group
    .command("from-run")
    .description("write a run's failed and wasteful steps, corrected by the teacher, as chat JSONL")
    .argument("<run...>", "run or sweep folders");
  addFlags(fromRun, fromRunSettings).action(async (folders: string[], flags: Flags) => {
    const settings = parseFields(fromRunSettings, flags, FROM_FLAGS);
    const { writeCorrections } = await import("../records/corrections.ts");
    const { steps, failed, wasteful, repeated } = await writeCorrections(
      await openRuns(folders, registry),
      settings,
      stopOnSignals(),
      say,
    );
    say(
      `${failed + wasteful} examples from ${steps} steps: ${failed} failed, ${wasteful} wasteful; ${repeated} repeats left out`,
    );
  });
}
