/** What a task is. The built-in ones are written against these same types. */

import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Answer, Message } from "../../core/contracts.ts";
import type { Ending, Outcome, Rejection } from "../../core/outcomes.ts";
import type { Panel, Picture, Recap, Table } from "../../core/picture.ts";
import { Random } from "../../core/random.ts";
import type { StepRecord } from "../../core/rows.ts";
import type { Rows } from "../../io/write-rows.ts";
import type { ModelBackend } from "../../llm/backends.ts";
import type { Scene, Timeline } from "../../records/export/scene.ts";
import type { Figure } from "../../records/figures.ts";
import type { RunFile, RunSummary } from "../../records/format.ts";
import type { StoredEpisode } from "../../records/read-episodes.ts";
import type {
  Audit,
  Corrector,
  Replay,
  Scorer,
  StoredCell,
  TableRun,
} from "../../records/stored-task.ts";
import type { RigDriver } from "../../robot/rig.ts";
import type { Robot } from "../../robot/robot.ts";
import type { Furnishing } from "../../robot/robot-file.ts";
import type { CommonSettings } from "../settings.ts";
import type { BodyDriver } from "./body.ts";
import type { Finished, Plan, StudyPlan } from "./plan.ts";

/** A teacher's action, with the reasoning that training data puts before it. */
export interface Lesson<Action> {
  readonly action: Action;
  readonly observe?: string;
  readonly orient?: string;
  readonly decide?: string;
}

/** The five functions of a task, and what refines them. None may change the state that it is given. */
export interface Rules<State, Action, Settings> {
  /** It may be left out only where `prepare` gives the starts. */
  start?(settings: Settings, random: Random, episode: number): State;
  /** Plain text is sent with the instruction to answer in four stages. Messages are sent as they are. */
  describe(state: State, settings: Settings): string | readonly Message[];
  legalActions(state: State, settings: Settings): readonly Action[];
  apply(state: State, action: Action, settings: Settings): NoInfer<State>;
  /** The outcome, once the episode is over. */
  ending(state: State, settings: Settings): Outcome | Ending | undefined;

  /** The rules in words. They open every prompt that `describe` gives as plain text. */
  readonly instructions?: string;
  /** Reads a reply, without its thinking, in place of the usual reader. Undefined is no action. */
  parse?(reply: string, state: State, whole: string): NoInfer<Action | Answer<Action>> | undefined;
  /** Why an action is illegal, as a sentence for the model or a whole rejection. */
  check?(state: State, action: Action, settings: Settings): string | Rejection | undefined;
  /** A good action, for `--policy solver` and training data. No other policy can reach it. */
  teacher?(
    state: State,
    settings: Settings,
  ): NoInfer<Action | Lesson<Action> | Promise<Action | Lesson<Action>>>;
  /** What a legal action cost against the best one, in `regretUnit`. */
  regret?(state: State, action: Action, settings: Settings): number | undefined;
  readonly regretUnit?: string;
  /** Numbers and truth values about one episode. The summary gives their means and rates. */
  figures?(
    finished: Finished<State>,
    settings: Settings,
  ): Readonly<Record<string, number | boolean>>;
  /** The state before `step`, for the report and the live page. */
  picture?(state: State, step: StepRecord): Picture;
  /** The state as text, for the terminal. */
  draw?(state: State): string;
  /** What carries the actions out. Without one, they change the state alone. */
  readonly body?: BodyDriver<Settings>;
  /** The default of `--max-steps`. */
  stepLimit?(start: State, settings: Settings): number;
  /** Equal for equal situations. With it, coming back to one again and again ends an episode. */
  loopKey?(state: State): string;

  /** For actions that are not text: the spelling in logs, which `parse` must read back. */
  spell?(action: Action): string;
  /** For states that are not JSON: what is stored, and the way back from it. */
  record?(state: State): object;
  restore?(recorded: unknown): NoInfer<State>;
  /** As in `World`. */
  nextParts?(state: State, begun: string): string[];
  forfeit?(state: State): NoInfer<Action> | undefined;
  /** Fields of the stored state that give the answer away. No prompt or policy is shown them. */
  readonly withheld?: readonly string[];
  /** A prompt's earlier messages are the episode's own turns, which `--prompts` must keep. */
  readonly isDialogue?: boolean;
  /** Replaces the usual ways of holding stored steps to the rules. */
  replay?(run: RunFile<Settings>): Partial<Replay<NoInfer<State>>>;
  /** Replaces the corrector that is made from `teacher`. */
  openCorrector?(
    settings: Settings,
  ): Corrector<NoInfer<State>> | Promise<Corrector<NoInfer<State>>>;
  /** Settings for a run that goes on from a recorded step, so that it moves nothing real. */
  readonly forContinuing?: object;
}

export interface ReportRequest<Settings> {
  readonly run: RunFile<Settings>;
  readonly folder: string;
  readonly summary: RunSummary;
  /** The first episodes that count, each with its first step. */
  readonly sample: readonly StoredEpisode[];
}

/** `soda data NAME`. A task with a teacher has one without this. */
export interface DataSource {
  /** In place of the task's name. */
  readonly name?: string;
  readonly description: string;
  readonly settings: StandardSchemaV1;
  rows(settings: object): Rows | Promise<Rows>;
}

/** A further command that belongs to a task, such as `soda uci`. */
export interface Tool {
  /** Its words after `soda`. */
  readonly command: string;
  readonly description: string;
  readonly settings: StandardSchemaV1;
  /** A setting that is given as the command's argument, not as a flag. */
  readonly argument?: string;
  /** Any text that it resolves to goes to standard output. */
  run(settings: object, parts: Parts): Promise<string | undefined>;
}

/** A check of `soda doctor`. It is given the task's `local` settings, and says what it found. */
export interface Probe {
  readonly check: string;
  readonly fix: string;
  probe(settings: object): Promise<string>;
}

/** What any task may have, whoever plays its episodes. */
export interface TaskBase<Own, Given> {
  readonly name: string;
  readonly description?: string;
  /** An object's schema. Each key becomes a flag and a launch key. */
  readonly settings?: StandardSchemaV1<Given, Own>;
  /** Settings that name files. A launch file's paths start from its folder, and resume checks them. */
  readonly inputs?: readonly string[];
  /** Raise it whenever the text that a model sees changes. */
  readonly promptVersion?: number;
  /** The task whose prompts it shares, so that a model trained for that one draws no warning. */
  readonly variantOf?: string;
  /** The outcomes that count as a success. By default, `success` and `win`. */
  readonly successes?: readonly Outcome[];
  /** Words after `soda` that run the task, beside `soda run NAME`. */
  readonly command?: string;
  /** A setting that the command takes as its argument, not as a flag. */
  readonly argument?: string;
  /** The task's own setting that `--episodes` stands for. */
  readonly countedBy?: string;
  /** Other defaults for the shared settings. That of `model` applies only where one is used. */
  readonly defaults?: Partial<CommonSettings>;

  /** Adds fields to `summary.json`. */
  scorer?(run: RunFile<Own & CommonSettings>, folder: string): Scorer | Promise<Scorer>;
  /** The task's own lines in the printed summary and on the report. */
  summarize?(summary: RunSummary): Figure[];
  /** Those of its lines that the report leads with, and that a sweep's table shows for each run. */
  headline?(summary: RunSummary): Figure[];
  /** What its success rate is called there. */
  successLabel?(summary: RunSummary): string | undefined;
  /** What is printed in place of the whole summary, where a run is one answer. */
  answer?(summary: RunSummary): string | undefined;
  report?(request: ReportRequest<Own & CommonSettings>): Panel[] | Promise<Panel[]>;
  /** Lines about one episode for the report, and its last picture where the rules alone cannot give it. */
  recap?(episode: StoredEpisode, run: RunFile<Own & CommonSettings>): Recap;
  /** Undefined for a run with no arm. */
  cell?(run: RunFile<Own & CommonSettings>): Promise<StoredCell | undefined>;
  /** In place of the usual table of `soda export`. */
  tables?(runs: readonly TableRun[]): Table[] | Promise<Table[]>;
  scene?(
    run: RunFile<Own & CommonSettings>,
    folder: string,
    timeline: Timeline,
  ): Promise<Scene | undefined>;
  readonly data?: DataSource;
  /** Its part of a robot file, which `soda calibrate` then teaches and `soda doctor` checks. */
  furnishing?(): Promise<Furnishing<Robot>>;
  readonly tools?: readonly Tool[];
  readonly probes?: readonly Probe[];
}

/** A task whose episodes the Observe-Orient-Decide-Act loop plays. */
export interface Task<State, Action = string, Own = object, Given = Own>
  extends TaskBase<Own, Given>,
    Rules<State, Action, Own & CommonSettings> {
  /** Reads and checks a run's input files, before anything runs. */
  prepare?(
    settings: Own & CommonSettings,
    parts: Parts,
  ): NoInfer<Plan<State, Action>> | Promise<NoInfer<Plan<State, Action>>>;
}

/** A task that plays its own episodes, since its questions are not one action at a time. */
export interface Study<Own = object, Given = Own> extends TaskBase<Own, Given> {
  prepare(settings: Own & CommonSettings, parts: Parts): StudyPlan | Promise<StudyPlan>;
  /** For `soda replay`. */
  audit(run: RunFile<Own & CommonSettings>, folder: string): Audit | Promise<Audit>;
}

export type AnyRulesTask = Task<unknown, unknown, object, unknown>;
/** A task with its own types left out. */
export type AnyTask = AnyRulesTask | Study<object, unknown>;

export const isStudy = (task: AnyTask): task is Study<object, unknown> => "audit" in task;

/**
 * Gives the task back as it is, with the types of its state, actions and settings worked out.
 *
 * @example
 * const count = defineTask({
 *   name: "count",
 *   start: (settings, random) => ({ left: random.int(3, 5) }),
 *   describe: (state) => `${state.left} left. You can "take one" or "wait".`,
 *   legalActions: () => ["take one", "wait"],
 *   apply: (state, action) => ({ left: state.left - (action === "take one" ? 1 : 0) }),
 *   ending: (state) => (state.left === 0 ? "success" : undefined),
 * });
 */
export function defineTask<State, Action = string, Own = object, Given = Own>(
  task: Task<State, Action, Own, Given>,
): Task<State, Action, Own, Given> {
  return task;
}

/** The parts of the loaded plug-ins that a task may open for itself. */
export interface Parts {
  readonly rigs: ReadonlyMap<string, RigDriver>;
  readonly models: ReadonlyMap<string, ModelBackend>;
  /** The `run.json` of a run that this one goes on with, as in a resume or on a worker. */
  readonly recorded?: object | undefined;
}
