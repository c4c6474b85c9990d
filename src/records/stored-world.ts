import type { World } from "../loop/contracts.ts";
import type { StepRecord } from "../loop/records.ts";
import type { RunSummary } from "../runs/events.ts";
import type { StoredEpisode } from "../runs/read-episodes.ts";
import type { Scorer } from "../runs/task.ts";
import type { Picture, Table } from "../viewer/view.ts";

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
}
