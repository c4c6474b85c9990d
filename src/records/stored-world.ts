import type { World } from "../core/contracts.ts";
import type { StepRecord } from "../core/rows.ts";
import type { RunSummary } from "../runs/events.ts";
import type { Scorer } from "../runs/task.ts";
import type { Picture, Table } from "../viewer/view.ts";
import type { StoredEpisode } from "./read-episodes.ts";

/** Corrects a run's mistakes, for `soda data from-run`. */
export interface Teacher<State = unknown> {
  /** The least regret that makes a legal step wasteful, unless the user says otherwise. */
  readonly minRegret: number;
  /** What the user should know about training on this run. */
  readonly notices: readonly string[];
  /** The reply to learn and every right action. Undefined where no action helps. */
  teach(state: State): Promise<{ reply: string; answers: string[] } | undefined>;
  close(): Promise<void>;
}

/** How a world reads its own run folder, with no input file, model or engine. */
export interface StoredWorld<State = unknown, Action = unknown> {
  readonly world: World<State, Action>;
  stateAt(episode: StoredEpisode, step: StepRecord): State;
  /** How the record contradicts what the step's action leads to. */
  contradiction(episode: StoredEpisode, step: StepRecord, after: State): string | undefined;
  /** Whether the rules give the recorded outcome. `last` follows the last action carried out. */
  endsAsRecorded(episode: StoredEpisode, last: State | undefined): boolean;
  pictureOf(state: State, step: StepRecord): Picture;
  readonly regretUnit: string;
  createScorer(): Scorer<object, object>;
  /** This run beside its baselines, and beside the paper where the task is the paper's. */
  yardsticks(summary: RunSummary, sample: readonly StoredEpisode[]): Promise<Table[]>;
  /** Replaces settings for a run that goes on from a recorded step. It never moves a real arm. */
  readonly forContinuing: object;
  /** Left out by a world with no teacher, and by a benchmark, which must not be trained on. */
  openTeacher?(): Promise<Teacher<State>>;
}
