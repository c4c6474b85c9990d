import type { World } from "../core/contracts.ts";
import { InputError, inputErrorAt } from "../core/errors.ts";
import type { Outcome } from "../core/outcomes.ts";
import type { Panel, Picture, Recap, Table } from "../core/picture.ts";
import type { EpisodeRecord, StepRecord } from "../core/rows.ts";
import type { Solid } from "../robot/rig.ts";
import type { Workcell } from "../robot/workcell.ts";
import type { Scene, Timeline } from "./export/scene.ts";
import type { Figure } from "./figures.ts";
import type { RunFile, RunSummary } from "./format.ts";
import type { StoredEpisode } from "./read-episodes.ts";

/** Works out a task's own figures from the records alone, in bounded memory. */
export interface Scorer<Facts = object, Score = object> {
  /** Called for every episode that counts: not for an abort or a fault. */
  add(episode: EpisodeRecord & Facts, steps: readonly StepRecord[]): void;
  result(): Score;
}

/** Corrects a run's mistakes, for `soda data from-run`. */
export interface Corrector<State = unknown> {
  /** The least regret that makes a legal step wasteful, unless the user says otherwise. */
  readonly minRegret: number;
  /** What the user should know about training on this run. */
  readonly notices: readonly string[];
  /** The reply to learn and every right action. Undefined where no action helps. */
  teach(state: State): Promise<{ reply: string; answers: string[] } | undefined>;
  close(): Promise<void>;
}

/** How stored steps are held to the rules. */
export interface Replay<State = unknown> {
  stateAt(episode: StoredEpisode, step: StepRecord): State;
  /** How the record contradicts what the step's action leads to. */
  contradiction(episode: StoredEpisode, step: StepRecord, after: State): string | undefined;
  /** Whether the rules give the recorded outcome. `last` follows the last action carried out. */
  endsAsRecorded(episode: StoredEpisode, last: State | undefined): boolean;
}

export interface StoredRules extends Replay {
  readonly world: World<unknown, unknown>;
}

/** How an episode's record contradicts itself, in a task that plays its own episodes. */
export type Audit = (episode: StoredEpisode) => string | undefined;

/** A run as a row of a table. */
export interface TableRun {
  /** Who played. */
  readonly name: string;
  readonly summary: RunSummary;
  episodes(): AsyncIterable<StoredEpisode>;
}

/** The robot cell of a stored run, for the report's replay of `joints.jsonl`. */
export interface StoredCell {
  readonly workcell: Workcell;
  /** The step's `act` in that file. By default, acts count the steps that were carried out. */
  actOf?(this: void, episode: StoredEpisode, step: StepRecord): number;
  /** Where no physics measured them: what stands on the table in a stored state. */
  solidsOf?(state: object): readonly Solid[];
  /** What the fingers did in a step, if anything. */
  gripOf?(step: StepRecord): "open" | "closed" | undefined;
}

/** What a task knows about its own run folder, with no input file, model or engine. */
export interface StoredTask {
  /** Both are missing where the task's plug-in is not loaded. */
  readonly rules: StoredRules | undefined;
  readonly openAudit: (() => Promise<Audit>) | undefined;
  readonly successes: readonly Outcome[];
  readonly regretUnit: string;
  /** What the reader should know about how the run was opened. */
  readonly notices: readonly string[];
  pictureOf(episode: StoredEpisode, step: StepRecord): Picture | undefined;
  recapOf(episode: StoredEpisode): Recap;
  openCell(): Promise<StoredCell | undefined>;
  openScorer(): Promise<Scorer | undefined>;
  figures(summary: RunSummary): Figure[];
  headline(summary: RunSummary): Figure[];
  /** `sample` holds the first episodes that count, each with its first step. */
  panels(summary: RunSummary, sample: readonly StoredEpisode[]): Promise<Panel[]>;
  readonly tables: ((runs: readonly TableRun[]) => Table[] | Promise<Table[]>) | undefined;
  openScene(timeline: Timeline): Promise<Scene | undefined>;
  /** Missing in a task with no teacher, and in a benchmark, which must not be trained on. */
  readonly openCorrector: (() => Promise<Corrector>) | undefined;
}

export interface OpenRun {
  readonly folder: string;
  readonly name: string;
  readonly run: RunFile;
  readonly task: StoredTask;
}

/** The error for work that cannot be done from the records alone. */
export function needsPlugin({ folder, run }: Pick<OpenRun, "folder" | "run">): InputError {
  const names = run.plugins?.map(({ name }) => name).join(", ");
  return inputErrorAt(
    { file: folder },
    `is a run of the task ${run.command}, which is not loaded; give its plug-in${names ? ` (${names})` : ""} with --plugin`,
  );
}
