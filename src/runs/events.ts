import type { Device, ModelInfo } from "../core/model.ts";
import type { EpisodeRecord, StepRecord } from "../core/rows.ts";
import type { Figures } from "../records/tally.ts";
import type { CommonSettings } from "./settings.ts";

/** The version of the run folder's layout. */
export const RUN_FORMAT = 1;

/** `run.json`. Each world adds its robot or engine. */
export interface RunInfo {
  readonly format: number;
  readonly command: string;
  readonly settings: CommonSettings;
  readonly seed: number;
  readonly packageVersion: string;
  readonly promptVersion: number;
  readonly model: ModelInfo | null;
  readonly device: Device | null;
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

/** `summary.json`. Each world adds figures of its own. */
export interface RunSummary extends Figures {
  readonly command: string;
  readonly status: "finished" | "aborted" | "fault";
  /** The cause, when the status is `fault`. */
  readonly fault?: string;
  readonly folder: string;
  readonly policy: CommonSettings["policy"];
  readonly guard: CommonSettings["guard"];
  readonly model: string | null;
  readonly device: Device["type"] | null;
  readonly notices: readonly string[];
  readonly plannedEpisodes: number;
  readonly elapsedS: number;
  /** The random policy on the same episodes, where the world asks for it. */
  readonly randomBaseline?: this;
}

export interface Export {
  readonly file: string;
  readonly text: string;
}

export interface RunStatus {
  readonly state: "running" | "paused" | "waiting";
  /** What a person is being asked, while waiting. */
  readonly request?: string;
}

export type RunEvent =
  | { readonly type: "notice"; readonly message: string }
  /** The run's own episodes are done, and the random baseline starts. Its events are not sent. */
  | { readonly type: "baseline" }
  | { readonly type: "start"; readonly run: RunInfo; readonly episodesDone: number }
  /** The machine entered a state: `reset`, `observe`, `orient`, `decide`, `act`, `halt`... */
  | { readonly type: "phase"; readonly episode: number; readonly phase: string }
  | { readonly type: "status"; readonly status: RunStatus }
  /** In a dry run: something that would have been sent to the robot. */
  | { readonly type: "plan"; readonly message: string }
  /** The live page is being served. */
  | { readonly type: "watch"; readonly url: string }
  | { readonly type: "step"; readonly step: StepRecord }
  | {
      readonly type: "episode";
      readonly episode: EpisodeRecord;
      readonly steps: readonly StepRecord[];
      readonly export?: Export | undefined;
      /** Draws the episode's start as text. */
      readonly draw: () => string;
    }
  | { readonly type: "end"; readonly summary: RunSummary };

/** Where events go. An error thrown here is a fault. */
export type Sink = (event: RunEvent) => void;

export type EpisodeEvent = Extract<RunEvent, { type: "episode" }>;
