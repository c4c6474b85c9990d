/** What a task's `prepare` gives: everything that depends on one run's settings and input files. */

import type { Message } from "../../core/contracts.ts";
import type { ModelInfo, ModelSession } from "../../core/model.ts";
import type { Ending } from "../../core/outcomes.ts";
import type { CallRecord, EpisodeRecord, StepRecord } from "../../core/rows.ts";
import type { Station } from "../../core/station.ts";
import type { Surroundings } from "../../core/surroundings.ts";
import type { ExportFormat } from "../../records/recover.ts";

export interface Finished<State> {
  readonly start: State;
  /** The last state observed. */
  readonly state: State;
  readonly record: EpisodeRecord;
  readonly steps: readonly StepRecord[];
  /** The model's name, or the policy's. */
  readonly player: string;
}

/** Lets an episode's set-up depend on how earlier ones went. */
export interface Schedule {
  /** Episode N waits for those up to N minus this, so no more than this many are ever in flight. */
  readonly lag: number;
  /**
   * JSON that reaches `start` wherever the episode is played, and is stored as its `cue`. Undefined
   * ends the run as finished. `earlier` are the rows of episodes 0 to `episode - lag`, in order.
   */
  next(earlier: readonly EpisodeRecord[], episode: number): unknown;
}

/** Files of the task's own for the run folder, by name: JSON, or a list of rows for `.jsonl`. */
export type Files = Readonly<Record<string, object>>;

export interface PlanBase {
  readonly episodes?: number;
  /** Fields for `run.json`, such as the robot. A run is resumed only while they stay the same. */
  readonly about?: object;
  /** What the user should know before the run starts. */
  readonly notices?: readonly string[];
  /** The same about the model. It may refuse the model, with an InputError. */
  modelNotices?(model: ModelInfo): string[];
  /**
   * A prompt about as long as any in the run. It sizes the model's context. An empty assistant
   * message stands for one of the model's own earlier replies.
   */
  readonly longestPrompt?: readonly Message[];
  /** It moves or senses something real, so it stays in this process. */
  readonly isPhysical?: boolean;
  readonly schedule?: Schedule;
  /** Written as the run starts. */
  readonly files?: Files;
  /** Written as the run ends, from what its folder then holds. */
  closingFiles?(folder: string): Promise<Files>;
}

/** A file in the task's own format, such as `games.pgn`, with a piece for each episode. */
export interface EpisodeFile<State> extends ExportFormat {
  pieceOf(finished: Finished<State>): string;
}

export interface Plan<State, Action> extends PlanBase {
  /** In place of the task's `start`. It must depend only on the settings and its arguments. */
  start?(episode: number, cue: unknown): State;
  /** The task's own fields for `episodes.jsonl`. */
  facts?(finished: Finished<State>): object;
  /** `policy` is the run's, or `random` for its baseline. */
  open?(surroundings: Surroundings, policy: string): Promise<Station<State, Action>>;
  /** The JSONL files that its stations add rows to. */
  readonly logs?: readonly string[];
  readonly episodeFile?: EpisodeFile<State>;
  /** Afterwards the random policy plays the same episodes, into `baseline/`. */
  readonly hasBaseline?: boolean;
}

export interface StudyEpisode {
  readonly episode: number;
  readonly cue: unknown;
  readonly session: ModelSession | undefined;
  readonly signal: AbortSignal;
  /** Stores a model call, with any fields of the task's own. */
  readonly log: (call: Omit<CallRecord, "episode" | "step">) => void;
}

export interface StudyPlan extends PlanBase {
  readonly episodes: number;
  readonly usesModel: boolean;
  readonly longestPrompt: readonly Message[];
  /** Resolves to the episode's outcome, with the task's own fields for `episodes.jsonl`. */
  play(episode: StudyEpisode): Promise<Ending>;
}
