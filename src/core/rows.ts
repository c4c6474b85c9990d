import type { ActReport, Call, Message } from "./contracts.ts";
import type { Ending, Rejection } from "./outcomes.ts";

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
}

/** One line of `episodes.jsonl`. Each world adds fields of its own. */
export interface EpisodeRecord extends Ending {
  readonly episode: number;
  /** Rows in `steps.jsonl`, a refused or interrupted last step included. */
  readonly steps: number;
  readonly durationMs: number;
}

/** Milliseconds since `start`, to the microsecond. */
export function elapsedMs(start: number): number {
  return Math.round((performance.now() - start) * 1000) / 1000;
}

/** A step's latency, as every figure counts it: all but acting. */
export function stepMs({ latencyMs }: StepRecord): number {
  return latencyMs.observe + latencyMs.orient + latencyMs.decide;
}
