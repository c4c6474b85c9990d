/** What the page is given. All text in it is shown as text. */
import type { CellShape, CellSolid, CellState } from "../core/cell.ts";
import type { Panel, Picture, Square, Table } from "../core/picture.ts";

export type Line = readonly [label: string, value: string];

/** A picture in two parts: its own, and the place in the run's `texts` of what many steps share. */
export type PackedPicture = readonly [own: Picture, shared: number];

export interface CallView {
  /** Its place in the OODA prompt chain. */
  readonly stage?: string | undefined;
  /** Each message's role, and the place of its content in the run's `texts`. */
  readonly prompt: readonly (readonly [role: string, text: number])[];
  readonly prefill?: string | undefined;
  readonly reply: string;
  /** Why a guard refused it and asked again, and a picture of what it asked for. */
  readonly refusal?: string | undefined;
  readonly picture?: PackedPicture | undefined;
}

/** A step or, one past the last step, the state in which the episode ended. */
export interface StepView {
  readonly step: number;
  readonly picture: PackedPicture | undefined;
  readonly calls: readonly CallView[];
  readonly verdict: string;
  readonly tone?: "bad" | "neutral" | undefined;
  readonly measures: string;
}

export interface EpisodeView {
  readonly lines: readonly Line[];
  /** The middle of a very long episode is left out. */
  readonly steps: readonly StepView[];
}

/** What changed on the table at a time. */
export interface TableChange {
  readonly timeS: number;
  readonly solids?: readonly CellSolid[];
  readonly moved?: Readonly<Record<string, readonly number[]>>;
  readonly fingerGapM?: number;
}

/** An episode's measured motion. */
export interface Motion {
  /** The time, the step under way, and then the joints. */
  readonly samples: readonly (readonly [timeS: number, step: number, ...joints: number[]])[];
  readonly changes: readonly TableChange[];
  /** Whether the solids' places were measured too. */
  readonly hasPhysics: boolean;
}

export interface EpisodeRow {
  readonly episode: number;
  readonly outcome: string;
  readonly failed: boolean;
  readonly detail: string;
  readonly steps: number;
  readonly latencyMs: number | null;
}

/** A step, and how long it took. */
export interface Timed {
  readonly episode: number;
  readonly step: number;
  readonly ms: number;
}

export interface LatencyPoint extends Timed {
  /** Its place among all the run's steps. */
  readonly index: number;
  readonly tokensPerS: number | null;
}

export interface Latencies {
  /** Every `stride`th step, and the slowest. */
  readonly points: readonly LatencyPoint[];
  readonly stride: number;
  /** Every step, in bins of the histogram. */
  readonly bins: readonly { fromMs: number; toMs: number; count: number; slowest: Timed }[];
  readonly scale: "log" | "linear";
}

export interface RunView {
  readonly name: string;
  /** Whether it finished, and how many episodes count. */
  readonly progress: string;
  readonly isFinished: boolean;
  readonly description: string;
  readonly settings: readonly Line[];
  readonly notices: readonly string[];
  readonly figures: readonly Line[];
  readonly outcomes: readonly { outcome: string; count: number; failed: boolean }[];
  /** The task's own tables and charts. */
  readonly panels: readonly Panel[];
  readonly phases: Table;
  readonly latencies: Latencies;
  readonly rows: readonly EpisodeRow[];
  /** Says which episodes have no steps here, if any. */
  readonly omitted: string;
  readonly episodes: Readonly<Record<number, EpisodeView>>;
  readonly texts: readonly string[];
  readonly cell?: CellShape | undefined;
  readonly motions?: Readonly<Record<number, Motion>>;
}

export interface PageData {
  readonly runs: readonly RunView[];
  /** How the runs' settings differ, and how their results do. */
  readonly comparisons?: readonly Table[];
  readonly isLive?: boolean;
}

/** One episode in flight. All of it is read at one instant. */
export interface MomentView {
  readonly episode: number;
  readonly step: number;
  /** What is going on, such as "carrying out move(1,2)". */
  readonly doing: string;
  readonly picture: Picture | undefined;
  readonly trail: readonly Square[];
  readonly reply: string;
  /** The reply for the step after this one, written while the body moves. */
  readonly nextReply: string;
  readonly cell: CellState | undefined;
}

/** What a live run is doing now. */
export interface Now {
  readonly status: string;
  readonly progress: string;
  /** How long the present phase has taken, and the last step. */
  readonly timing: string;
  readonly notices: readonly string[];
  /** The whole command has ended, and not just one run of a sweep. */
  readonly hasEnded: boolean;
  /** Changes whenever the run's view does. */
  readonly version: string;
  readonly moment: MomentView | undefined;
}

export interface LastWord {
  readonly now: Now;
  readonly view: RunView;
}
