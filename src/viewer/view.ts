/** What the page is given. All text in it is shown as text. */
import type { Panel, Picture, Table } from "../core/picture.ts";

export interface CallView {
  /** Its place in the OODA prompt chain. */
  readonly stage?: string | undefined;
  /** Each message's role, and the place of its content in the run's `texts`. */
  readonly prompt: readonly (readonly [role: string, text: number])[];
  readonly prefill?: string | undefined;
  readonly reply: string;
  readonly refusal?: string | undefined;
}

export interface StepView {
  /** Less its look, which many steps share. */
  readonly picture: Picture | undefined;
  /** The place of that look, as JSON, in the run's `texts`. */
  readonly look: number;
  readonly calls: readonly CallView[];
  readonly verdict: string;
  readonly isRefused: boolean;
  readonly measures: string;
}

export interface EpisodeRow {
  readonly episode: number;
  readonly outcome: string;
  readonly failed: boolean;
  readonly detail: string;
  readonly steps: number;
  readonly latencyMs: number | null;
}

export interface LatencyPoint {
  readonly step: number;
  readonly ms: number;
  readonly tokensPerS: number | null;
}

export interface RunView {
  readonly name: string;
  readonly description: string;
  readonly notices: readonly string[];
  readonly figures: readonly (readonly [label: string, value: string])[];
  readonly outcomes: readonly { outcome: string; count: number; failed: boolean }[];
  /** The task's own tables and charts. */
  readonly panels: readonly Panel[];
  readonly phases: Table;
  /** Every `stride`th step. */
  readonly points: readonly LatencyPoint[];
  readonly stride: number;
  readonly rows: readonly EpisodeRow[];
  /** Says which episodes have no steps here, if any. */
  readonly omitted: string;
  readonly steps: Readonly<Record<number, readonly StepView[]>>;
  readonly texts: readonly string[];
}

export interface PageData {
  readonly runs: readonly RunView[];
  readonly comparison?: Table | undefined;
  readonly isLive?: boolean;
}

/** What a live run is doing at this moment. */
export interface Now {
  readonly status: string;
  readonly hasEnded: boolean;
  readonly episodesDone: number;
  readonly reply: string;
  readonly picture: Picture | undefined;
  /** The arm from its base to its tip, in metres. */
  readonly arm: readonly (readonly number[])[] | undefined;
}
