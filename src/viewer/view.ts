/** What the page is given. All text in it is shown as text. */

export type Square = readonly [row: number, col: number];

export interface MazePicture {
  readonly kind: "maze";
  readonly grid: readonly string[];
  readonly arm: Square;
  readonly object: Square;
  readonly target: Square;
  readonly holding: boolean;
  /** A shortest way to finish from here. */
  readonly shortest: readonly Square[];
  readonly refused?: Square;
}

export interface ChessPicture {
  readonly kind: "chess";
  /** From the eighth rank down, one character for each square. */
  readonly ranks: readonly string[];
  readonly flipped: boolean;
  readonly lastMove: string | undefined;
  readonly move: string | undefined;
  readonly isRefused: boolean;
}

export interface AgentsPicture {
  readonly kind: "agents";
  readonly grid: readonly string[];
  readonly agents: readonly Square[];
  readonly goals: readonly Square[];
  /** Where this step's moves lead. Empty when the reply gave none. */
  readonly aims: readonly Square[];
  readonly isRefused: boolean;
}

export interface QuestionPicture {
  readonly kind: "question";
  readonly text: string;
  readonly right: string;
  readonly given: string | undefined;
}

export type Picture = MazePicture | ChessPicture | AgentsPicture | QuestionPicture;

export interface Table {
  readonly title: string;
  readonly head: readonly string[];
  readonly rows: readonly (readonly string[])[];
  readonly note?: string;
}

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
  readonly picture: Picture;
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
  readonly yardsticks: readonly Table[];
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
  readonly routes?: RoutesView;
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

export interface Network {
  readonly pois: readonly { id: string; name: string; x: number; y: number; visits: number }[];
  readonly edges: readonly { from: string; to: string; count: number }[];
}

export interface RoutesView {
  readonly figures: Table;
  readonly network: Network;
  readonly routes: readonly { readonly label: string; readonly path: readonly string[] }[];
}
