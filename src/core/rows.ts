import type { ActReport, Call, Message } from "./contracts.ts";
import type { Ending, Rejection } from "./outcomes.ts";
import type { Picture } from "./picture.ts";

export interface PhaseLatency {
  observe: number;
  orient: number;
  decide: number;
  act: number;
}

/** One line of `steps.jsonl`. Fields about a call describe the first one. */
export interface StepRecord extends Pick<Call, "stage" | "tokens" | "timeToFirstTokenMs"> {
  readonly episode: number;
  readonly step: number;
  readonly state: object;
  readonly prompt: readonly Message[];
  readonly reply: string;
  /** Why a guard refused the first answer. Absent when that answer was legal. */
  readonly firstRejection?: Rejection;
  /** The calls after the first, made by a guard or the prompt chain. */
  readonly calls?: readonly Call[];
  /** What the body carried out and confirmed. */
  readonly action: string | null;
  /** What the policy finally asked for, when that was not carried out. */
  readonly attempted?: string;
  readonly rejection?: Rejection;
  /** How the world changed, so that a legal answer was not carried out. It is no mistake. */
  readonly superseded?: string;
  /** `decide` is the policy's whole time, even where the body's last motion hid some of it. */
  readonly latencyMs: Readonly<PhaseLatency>;
  /** For a decision begun during that motion: how long the body still had to wait. */
  readonly waitedMs?: number;
  readonly body?: ActReport;
  /** What the action cost against the best one, in the world's own unit. */
  readonly regret?: number;
  /** Stored for a plug-in's task, so that a report can show it without the plug-in. */
  readonly picture?: Picture;
  /** The row was a `CallRecord`, so no action was read from its reply. */
  readonly isCall?: true;
}

/** One line of `steps.jsonl` in a task that plays its own episodes: a model call, and the task's fields. */
export interface CallRecord extends Pick<Call, "prompt" | "prefill" | "reply" | "tokens"> {
  readonly episode: number;
  readonly step: number;
  readonly state?: object;
  readonly latencyMs: number;
}

export type StepRow = StepRecord | CallRecord;

export const isCallRecord = (row: StepRow): row is CallRecord => typeof row.latencyMs === "number";

/** Figures and pages take a call as a step that was all deciding. */
export function asStep(row: StepRow): StepRecord {
  if (!isCallRecord(row)) return row;
  const latencyMs = { observe: 0, orient: 0, decide: row.latencyMs, act: 0 };
  return { state: {}, ...row, action: null, latencyMs, isCall: true };
}

/** One line of `episodes.jsonl`. Each task adds fields of its own. */
export interface EpisodeRecord extends Ending {
  readonly episode: number;
  /** Rows in `steps.jsonl`, a refused or interrupted last step included. */
  readonly steps: number;
  readonly durationMs: number;
  /** What the task's `figures` gave. */
  readonly figures?: Readonly<Record<string, number | boolean>>;
}

/** Milliseconds since `start`, to the microsecond. */
export function elapsedMs(start: number): number {
  return Math.round((performance.now() - start) * 1000) / 1000;
}

/** A step's latency, as every figure counts it: all but acting. */
export function stepMs({ latencyMs }: StepRecord): number {
  return latencyMs.observe + latencyMs.orient + latencyMs.decide;
}
