import type { Body, Message, Question, World } from "../core/contracts.ts";
import type { ModelInfo } from "../core/model.ts";
import type { EpisodeRecord, StepRecord } from "../core/rows.ts";
import type { Surroundings } from "../core/surroundings.ts";
import type { ExportFormat } from "../records/recover.ts";
import type { Export, Sink } from "./events.ts";

/** An episode's start. It depends only on the run's settings and the episode's index. */
export interface Setup<State> {
  readonly start: State;
  readonly maxSteps: number;
  readonly maxVisits: number;
}

/** What one episode in flight needs for itself. A lane is used by one episode after another. */
export interface Lane<State, Action> {
  bodyFor(start: State): Body<State, Action>;
  /** The teacher's choice, for `--policy solver`. No other policy can reach it. */
  solve(question: Question<State>): Action | Promise<Action>;
  /** It gives undefined where the best action is not known. */
  readonly regretOf?:
    | ((state: State, action: Action) => number | undefined | Promise<number>)
    | undefined;
  /** Acting takes real time, which the next decision can share. */
  readonly thinkAhead?: boolean;
  /** Points along an arm as it stands now, in metres, for the live page. */
  readonly outline?: (() => readonly (readonly number[])[]) | undefined;
  readonly sink?: Sink | undefined;
  close(): Promise<void>;
}

export interface FinishedEpisode<State> {
  readonly record: EpisodeRecord;
  readonly steps: readonly StepRecord[];
  /** The last state observed. */
  readonly state: State;
  /** The model's name, or the policy's. */
  readonly player: string;
}

/** Works out a world's own figures from the records alone, in bounded memory. */
export interface Scorer<Facts, Score> {
  /** Called for every episode that counts: not for an abort or a fault. */
  add(episode: EpisodeRecord & Facts, steps: readonly StepRecord[]): void;
  result(): Score;
}

/** A world made ready for one run: its input files are read and checked. */
export interface Task<State, Action, Facts extends object, Score extends object> {
  readonly world: World<State, Action>;
  readonly episodes: number;
  /** Without one, a run with a model needs `--model`. */
  readonly bundledModel?: string;
  /**
   * A prompt about as long as any in the run. It sizes the model's context. An empty assistant
   * message stands for one of the model's own earlier replies.
   */
  readonly longestPrompt: readonly Message[];
  /** A prompt's earlier messages are the episode's own turns, which `--prompts` must keep. */
  readonly isDialogue?: boolean;
  /** Fields of the stored state that give the answer away, which `--prompts` cannot show. */
  readonly withheld?: readonly string[];
  /** Fields for `run.json`, such as the robot. A run is resumed only while they stay the same. */
  readonly about: object;
  /** It moves or senses something real, so it is never queued. */
  readonly isPhysical?: boolean;
  /** What the user should know before the run starts. */
  notices(model: ModelInfo | undefined): string[];
  setup(episode: number): Setup<State>;
  openLane(surroundings: Surroundings): Promise<Lane<State, Action>>;
  /** The world's own fields for `episodes.jsonl`. */
  factsOf(setup: Setup<State>, finished: FinishedEpisode<State>): Facts;
  /** Text to add to a file of the world's own in the run folder, such as `games.pgn`. */
  exportOf?(setup: Setup<State>, finished: FinishedEpisode<State>): Export;
  readonly exportFormat?: ExportFormat;
  /** The same episodes for the random policy, played afterwards into `baseline/`. */
  readonly baseline?: Task<State, Action, Facts, Score> | undefined;
  createScorer(): Scorer<Facts, Score>;
}

/** A task with its world's types left out. */
export type AnyTask = Task<unknown, unknown, object, object>;
