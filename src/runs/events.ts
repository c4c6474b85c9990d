import {
  type CallRecord,
  type EpisodeRecord,
  isCallRecord,
  type StepRecord,
  type StepRow,
} from "../core/rows.ts";
import type { Measurements } from "../core/station.ts";
import type { RunFile, RunSummary } from "../records/format.ts";
import { RunFolder } from "../records/run-folder.ts";
import type { CommonSettings } from "./settings.ts";

/** `run.json`. Each task adds fields of its own, such as its robot or engine. */
export type RunInfo = RunFile<CommonSettings>;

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
  /** A run or a sweep has a folder, which `soda resume` can finish from now on. */
  | { readonly type: "folder"; readonly folder: string }
  | { readonly type: "start"; readonly run: RunInfo; readonly episodesDone: number }
  /** The machine entered a state: `reset`, `observe`, `orient`, `decide`, `act`, `halt`... */
  | { readonly type: "phase"; readonly episode: number; readonly phase: string }
  | { readonly type: "status"; readonly status: RunStatus }
  /** In a dry run: something that would have been sent to the robot. */
  | { readonly type: "plan"; readonly message: string }
  /** For a person who takes part, such as how their game ended. */
  | { readonly type: "message"; readonly message: string }
  /** The live page is being served. */
  | { readonly type: "watch"; readonly url: string }
  | { readonly type: "step"; readonly step: StepRecord }
  /** In place of `step`, in a task that plays its own episodes. */
  | { readonly type: "call"; readonly call: CallRecord }
  | {
      readonly type: "episode";
      readonly episode: EpisodeRecord;
      readonly steps: readonly StepRecord[];
      readonly export?: Export | undefined;
      readonly logs?: Measurements["logs"];
      /** Draws the episode's start as text. */
      readonly draw: () => string;
    }
  | { readonly type: "end"; readonly summary: RunSummary };

/** Where events go. An error thrown here is a fault. */
export type Sink = (event: RunEvent) => void;

export type EpisodeEvent = Extract<RunEvent, { type: "episode" }>;

export const eventOf = (row: StepRow): RunEvent =>
  isCallRecord(row) ? { type: "call", call: row } : { type: "step", step: row };

/** The sink that writes a run folder. An episode's row comes last, for it says that the rest is whole. */
export function folderSink(folder: RunFolder): Sink {
  return (event) => {
    if (event.type === "step") folder.appendRows("steps.jsonl", [event.step]);
    if (event.type === "call") folder.appendRows("steps.jsonl", [event.call]);
    if (event.type === "episode") {
      const { episode } = event.episode;
      if (event.export) folder.append(event.export.file, event.export.text);
      for (const [name, rows] of Object.entries(event.logs ?? {}))
        folder.appendRows(
          name,
          rows.map((row) => ({ episode, ...row })),
        );
      folder.appendRows("episodes.jsonl", [event.episode]);
    }
    if (event.type === "end") folder.write("summary.json", event.summary);
  };
}
