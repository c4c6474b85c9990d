/** The two JSON files of a run folder. The rows of its logs are in `core/rows.ts`. */
import type { Device, ModelInfo } from "../core/model.ts";
import type { Outcome } from "../core/outcomes.ts";
import type { ModelPolicyOptions } from "../core/policies/model.ts";
import type { Figures } from "./tally.ts";

/** The version of the run folder's layout. */
export const RUN_FORMAT = 1;

/** Identifies a plug-in. Nothing is ever loaded from it. */
export interface PluginInfo {
  readonly name: string;
  readonly sha256: string;
}

/** The settings that figures and pages read. A task that plays its own episodes has no guard. */
interface ReadSettings {
  readonly policy: string;
  readonly guard?: ModelPolicyOptions["guard"];
  readonly temperature: number;
}

/** `run.json`. Each task adds fields of its own, such as its robot or engine. */
export interface RunFile<Settings = ReadSettings> {
  readonly format: number;
  /** The task's name. */
  readonly command: string;
  readonly settings: Settings;
  readonly seed: number;
  readonly packageVersion: string;
  readonly promptVersion: number;
  /** That of the reader of replies, when the run began. Use `readingVersionOf`. */
  readonly readingVersion?: number;
  readonly model: ModelInfo | null;
  readonly device: Device | null;
  readonly plugins?: readonly PluginInfo[];
  /** The outcomes that count as a success. Where it is missing, the task says. */
  readonly successes?: readonly Outcome[];
  readonly plannedEpisodes: number;
  readonly startedAt: string;
  /** Where the settings' relative paths start. */
  readonly workingFolder: string;
  readonly host: {
    readonly node: string;
    readonly platform: string;
    readonly cpu: string;
    readonly cores: number;
  };
}

/** Release 0.1.0 had version 1, and did not record it. */
export const readingVersionOf = ({ readingVersion = 1 }: RunFile): number => readingVersion;

/** `summary.json`. Each task adds figures of its own. */
export interface RunSummary extends Figures {
  readonly command: string;
  readonly status: "finished" | "aborted" | "fault";
  /** The cause, when the status is `fault`. */
  readonly fault?: string;
  readonly folder: string;
  readonly policy: string;
  readonly guard: ModelPolicyOptions["guard"];
  readonly model: string | null;
  readonly device: Device["type"] | null;
  readonly notices: readonly string[];
  readonly plannedEpisodes: number;
  readonly elapsedS: number;
  /** The random policy on the same episodes, where the task asks for it. */
  readonly randomBaseline?: this;
}

/** The fields of a summary that only repeat `run.json`. */
export function headingOf({
  command,
  settings,
  model,
  device,
  plannedEpisodes,
}: RunFile): Pick<
  RunSummary,
  "command" | "policy" | "guard" | "model" | "device" | "plannedEpisodes"
> {
  return {
    command,
    policy: settings.policy,
    guard: settings.guard ?? "strict",
    model: model?.name ?? null,
    device: device?.type ?? null,
    plannedEpisodes,
  };
}
