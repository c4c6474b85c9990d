import { availableParallelism, cpus } from "node:os";
import type { Device, ModelInfo } from "../core/model.ts";
import { PACKAGE_VERSION } from "../io/package.ts";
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

type RunModel = { readonly info: ModelInfo; readonly device?: Device } | undefined;

/** The contents of `run.json`. A queued run has a model, but no device of its own. */
export function describeStudy<Settings extends { readonly seed: number }>(
  { name, promptVersion }: { readonly name: string; readonly promptVersion: number },
  plannedEpisodes: number,
  settings: Settings,
  model: RunModel,
  about: object = {},
): Omit<RunInfo, "settings"> & { readonly settings: Settings } {
  return {
    format: RUN_FORMAT,
    command: name,
    settings,
    seed: settings.seed,
    packageVersion: PACKAGE_VERSION,
    promptVersion,
    model: model?.info ?? null,
    device: model?.device ?? null,
    ...about,
    plannedEpisodes,
    startedAt: new Date().toISOString(),
    workingFolder: process.cwd(),
    host: describeHost(),
  };
}

/** The same for a task of the loop. */
export function describeRun<State, Action, Facts extends object>(
  { world, about, episodes }: Task<State, Action, Facts, object>,
  settings: CommonSettings,
  model: RunModel,
): RunInfo {
  return describeStudy(world, episodes, storable(settings), model, about);
}
