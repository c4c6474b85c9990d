import { availableParallelism, cpus } from "node:os";
import type { Device, ModelInfo } from "../core/model.ts";
import { READING_VERSION } from "../core/reading/reply.ts";
import { PACKAGE_VERSION } from "../io/package.ts";
import { RUN_FORMAT } from "../records/format.ts";
import type { RunInfo } from "./events.ts";
import { successesOf } from "./plugins/stored.ts";
import type { Prepared } from "./prepare.ts";
import type { CommonSettings } from "./settings.ts";

export function describeHost(): RunInfo["host"] {
  return {
    node: process.version,
    platform: `${process.platform}-${process.arch}`,
    cpu: cpus()[0]?.model.trim() ?? "unknown",
    cores: availableParallelism(),
  };
}

/** The contents of `run.json`. A queued run has a model, but no device of its own. */
export function describeRun(
  { task, registry: { plugins }, settings, storable, about, episodes }: Prepared,
  model: { readonly info: ModelInfo; readonly device?: Device } | undefined,
): RunInfo {
  return {
    format: RUN_FORMAT,
    command: task.name,
    settings: storable as CommonSettings,
    seed: settings.seed,
    packageVersion: PACKAGE_VERSION,
    promptVersion: task.promptVersion ?? 1,
    readingVersion: READING_VERSION,
    model: model?.info ?? null,
    device: model?.device ?? null,
    ...(plugins.length > 0 && { plugins }),
    successes: successesOf(task),
    ...about,
    plannedEpisodes: episodes,
    startedAt: new Date().toISOString(),
    workingFolder: process.cwd(),
    host: describeHost(),
  };
}
