import { availableParallelism, cpus } from "node:os";
import { PACKAGE_VERSION } from "../files/package.ts";
import type { Device, ModelInfo } from "../llm/contracts.ts";
import { RUN_FORMAT, type RunInfo } from "./events.ts";
import { type CommonSettings, storable } from "./settings.ts";
import type { Task } from "./task.ts";

export function describeHost(): RunInfo["host"] {
  return {
    node: process.version,
    platform: `${process.platform}-${process.arch}`,
    cpu: cpus()[0]?.model.trim() ?? "unknown",
    cores: availableParallelism(),
  };
}

/** The contents of `run.json`. A queued run has a model, but no device of its own. */
export function describeRun<State, Action, Facts extends object>(
  { world, about, episodes }: Task<State, Action, Facts, object>,
  settings: CommonSettings,
  model: { readonly info: ModelInfo; readonly device?: Device } | undefined,
): RunInfo {
  return {
    format: RUN_FORMAT,
    command: world.name,
    settings: storable(settings),
    seed: settings.seed,
    packageVersion: PACKAGE_VERSION,
    promptVersion: world.promptVersion,
    model: model?.info ?? null,
    device: model?.device ?? null,
    ...about,
    plannedEpisodes: episodes,
    startedAt: new Date().toISOString(),
    workingFolder: process.cwd(),
    host: describeHost(),
  };
}
