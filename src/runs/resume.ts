import { join } from "node:path";
import { inputErrorAt } from "../core/errors.ts";
import type { RunSummary } from "../records/format.ts";
import { readStoredRun } from "../records/run-files.ts";
import { type LaunchFile, withInputsFrom } from "./launch.ts";
import { Registry } from "./plugins/registry.ts";
import { runLaunch } from "./run.ts";
import type { RunOptions, Runtime } from "./runtime.ts";

/** The launch that a run folder records. Its plug-ins must be among those that the caller loaded. */
function readResume(folder: string, known: Registry): LaunchFile {
  const recorded = readStoredRun(folder);
  const { command, settings, workingFolder, continuedFrom, plugins } = recorded;
  const file = join(folder, "run.json");
  if (continuedFrom !== undefined)
    throw inputErrorAt({ file }, "comes from `soda replay --from-step`; run that again instead");
  const registry = known.asRecorded(plugins, { file: folder });
  const task = registry.task(command, { file });
  return {
    registry,
    task,
    recorded,
    settings: { ...withInputsFrom(workingFolder, task, settings), out: folder },
    origin: { placeOf: (path) => ({ file: `${file}, settings.${path.join(".")}` }) },
  };
}

export async function resumeRun(
  runtime: Runtime,
  folder: string,
  options?: RunOptions,
): Promise<RunSummary> {
  const launch = readResume(folder, runtime.registry);
  return runLaunch({ ...runtime, registry: launch.registry }, launch, options, true);
}
