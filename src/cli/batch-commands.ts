import type { Command as Program } from "commander";
import { parseFields } from "../io/fields.ts";
import { Registry } from "../runs/plugins/registry.ts";
import { localFlags } from "../runs/plugins/settings.ts";
import { workerSettings } from "../runs/queue/settings.ts";
import { benchSettings } from "./bench/settings.ts";
import { addFlags, type Flags, FROM_FLAGS } from "./flags.ts";
import { stopOnSignals } from "./signals.ts";
import { say } from "./terminal.ts";

export function addBatchCommands(program: Program, registry: Registry): void {
  const workerFlags = workerSettings.extend(localFlags(registry.tasks.values()));
  addFlags(
    program.command("worker").description("play episodes for runs started with --queue"),
    workerFlags,
  ).action(async (flags: Flags) => {
    const settings = parseFields(workerFlags, flags, FROM_FLAGS);
    const { serveQueue } = await import("../runs/queue/worker.ts");
    await serveQueue(settings, registry, stopOnSignals(), say);
  });

  addFlags(
    program.command("bench").description("measure speed against llama-server and LlamaChatSession"),
    benchSettings,
  )
    .option("--json", "standard output is the result as JSON and nothing else")
    .action(async ({ json, ...flags }: Flags) => {
      const settings = parseFields(benchSettings, flags, FROM_FLAGS);
      await (await import("./bench/command.ts")).benchCommand(settings, json === true);
    });
}
