import { availableParallelism, cpus } from "node:os";
import { PACKAGE_VERSION } from "../files/package.ts";
import type { LanguageModel } from "../llm/contracts.ts";
import { RUN_FORMAT, type RunInfo } from "./events.ts";

export interface RunPlan<Settings> {
  readonly command: string;
  /** As they are to be stored: with no secrets. */
  readonly settings: Settings;
  readonly promptVersion: number;
  readonly plannedEpisodes: number;
  readonly model: Pick<LanguageModel, "info" | "device"> | undefined;
  /** Further fields, such as the robot. */
  readonly about: object;
}

export function describeHost(): RunInfo["host"] {
  return {
    node: process.version,
    platform: `${process.platform}-${process.arch}`,
    cpu: cpus()[0]?.model.trim() ?? "unknown",
    cores: availableParallelism(),
  };
}

/** The contents of `run.json`. */
export function describeRun<Settings extends { readonly seed: number }>(
  plan: RunPlan<Settings>,
): RunInfo<Settings> {
  return {
    format: RUN_FORMAT,
    command: plan.command,
    settings: plan.settings,
    seed: plan.settings.seed,
    packageVersion: PACKAGE_VERSION,
    promptVersion: plan.promptVersion,
    model: plan.model?.info ?? null,
    device: plan.model?.device ?? null,
    ...plan.about,
    plannedEpisodes: plan.plannedEpisodes,
    startedAt: new Date().toISOString(),
    workingFolder: process.cwd(),
    host: describeHost(),
  };
}
