/** The library. Everything exported here is kept working in later releases, so it is little. */

import type { z } from "zod";
import { loadRegistry, runtimeOf } from "./cli/runtime.ts";
import type { RunSummary } from "./records/format.ts";
import { readLaunch } from "./runs/launch.ts";
import { type CheckOptions, checkRules } from "./runs/plugins/check.ts";
import { type GivenParts, partsIn } from "./runs/plugins/given.ts";
import type { Plugin } from "./runs/plugins/plugin.ts";
import { Registry } from "./runs/plugins/registry.ts";
import type { AnyTask, Study, Task } from "./runs/plugins/task.ts";
import { FROM_CODE } from "./runs/prepare.ts";
import { resumeRun } from "./runs/resume.ts";
import { runLaunch } from "./runs/run.ts";
import type { RunOptions as Options } from "./runs/runtime.ts";
import { commonSettings } from "./runs/settings.ts";
import { sweepOf } from "./runs/sweeps/plan.ts";
import { requireSweep, runSweep, type SweepSummary } from "./runs/sweeps/sweep.ts";
import type { ChessScore } from "./tasks/chess/score.ts";
import type { chessSettings } from "./tasks/chess/settings.ts";
import type { MazeScore } from "./tasks/maze/score.ts";
import type { mazeSettings } from "./tasks/maze/settings.ts";

export type { Message } from "./core/contracts.ts";
export { Fault, InputError } from "./core/errors.ts";
export type { Judged } from "./core/judged.ts";
export type { Outcome } from "./core/outcomes.ts";
export type { Picture } from "./core/picture.ts";
export type { Random } from "./core/random.ts";
export type { EpisodeRecord, StepRecord } from "./core/rows.ts";
export type { RunSummary } from "./records/format.ts";
export type { RigDriver } from "./robot/rig.ts";
export type { RunEvent, RunInfo } from "./runs/events.ts";
export type { BodyDriver } from "./runs/plugins/body.ts";
export type { PluginModel } from "./runs/plugins/model.ts";
export type { Plugin } from "./runs/plugins/plugin.ts";
export type { PolicyFunction } from "./runs/plugins/policy.ts";
export { defineTask, type Study, type Task } from "./runs/plugins/task.ts";
export type { SweepSummary } from "./runs/sweeps/sweep.ts";

export interface RunOptions extends Options {
  /** As `--plugin`: each is a file, a package's name, or the plug-in itself. */
  readonly plugins?: readonly (string | Plugin)[] | undefined;
}

/** The flags that every run has, in camelCase. A policy, a body or a model may be given as itself. */
export type RunSettings<State = unknown> = Omit<
  z.input<z.ZodObject<typeof commonSettings>>,
  keyof GivenParts
> &
  GivenParts<State>;

/** The flags of `soda maze`, in camelCase. */
export type MazeSettings = z.input<typeof mazeSettings> & RunSettings<StoredMaze>;
export type MazeSummary = RunSummary & MazeScore;

/** The flags of `soda chess`, in camelCase. */
export type ChessSettings = z.input<typeof chessSettings> & RunSettings<StoredPosition>;
export type ChessSummary = RunSummary & ChessScore;

type Square = readonly [row: number, col: number];
type StoredMaze = Readonly<{
  grid: readonly string[];
  arm: Square;
  object: Square;
  target: Square;
  holding: boolean;
}>;
type StoredPosition = Readonly<{ fen: string; ply: number; lastMove: string | null }>;

async function registryFor(
  task: string | AnyTask,
  plugins: readonly (string | Plugin)[] = [],
): Promise<[Registry, string]> {
  if (typeof task === "string") return [await loadRegistry(plugins, task), task];
  const registry = await loadRegistry(plugins);
  const isLoaded = registry.loaded.some(({ plugin }) => plugin.tasks?.includes(task));
  return [isLoaded ? registry : await registry.with([{ tasks: [task] }]), task.name];
}

/**
 * Runs a task, given as itself or by name, and writes its run folder. Bad settings or files reject
 * with an `InputError` before anything runs; after that, look at the summary's `status`.
 *
 * @example
 * const summary = await run(hanoi, { disks: 4, episodes: 20, policy: "solver" });
 */
export async function run<State, Action, Own, Given = Readonly<Record<string, unknown>>>(
  task: Task<State, Action, Own, Given> | Study<Own, Given> | string,
  settings?: NoInfer<Given & RunSettings<State>>,
  options: RunOptions = {},
): Promise<RunSummary> {
  const { named, plugins } = partsIn(settings ?? {});
  const [registry, name] = await registryFor(task as AnyTask | string, [
    ...(options.plugins ?? []),
    ...plugins,
  ]);
  const given = { task: registry.task(name, { file: "run" }), settings: named, origin: FROM_CODE };
  return runLaunch(runtimeOf(registry), given, options);
}

/**
 * Runs pick-and-place trials.
 *
 * @example
 * const summary = await runMaze({ size: 9, density: "0.1-0.3", trials: 100 });
 * console.log(summary.successRate, summary.stepLatencyMs.p95);
 */
export function runMaze(settings: MazeSettings = {}, options?: RunOptions): Promise<MazeSummary> {
  return run("maze", { ...settings }, options) as Promise<MazeSummary>;
}

/**
 * Plays chess games, or scores puzzles.
 *
 * @example
 * const summary = await runChess({ games: 20, skill: 0 });
 * console.log(summary.completionRate, summary.legalMoves.mean);
 */
export function runChess(
  settings: ChessSettings = {},
  options?: RunOptions,
): Promise<ChessSummary> {
  return run("chess", { ...settings }, options) as Promise<ChessSummary>;
}

/**
 * Runs a launch file.
 *
 * @example
 * const summary = await launch("maze-9x9", { trials: 20 });
 */
export async function launch(
  file: string,
  overrides: Readonly<Record<string, unknown>> = {},
  options: RunOptions = {},
): Promise<RunSummary> {
  const read = await readLaunch(file, overrides, await loadRegistry(options.plugins));
  return runLaunch(runtimeOf(read.registry), read, options);
}

/**
 * Runs every combination of a launch file's lists on the same episodes.
 *
 * @example
 * const { differences } = await sweep("maze-9x9", { guard: ["strict", "retry"] });
 */
export async function sweep(
  file: string,
  overrides: Readonly<Record<string, unknown>> = {},
  options: RunOptions = {},
): Promise<SweepSummary> {
  const read = await readLaunch(file, overrides, await loadRegistry(options.plugins));
  return runSweep(
    runtimeOf(read.registry),
    requireSweep(sweepOf(read), file),
    read.origin,
    options,
  );
}

/** Finishes an interrupted run, with every episode exactly once. Give the plug-ins that it had. */
export async function resume(folder: string, options: RunOptions = {}): Promise<RunSummary> {
  return resumeRun(runtimeOf(await loadRegistry(options.plugins)), folder, options);
}

/**
 * Plays a task at random, and rejects with its first mistake: a seed that does not repeat, a legal
 * action that does not apply or read back, a state that is changed or does not survive JSON.
 *
 * @example
 * await checkTask(hanoi, { settings: { disks: 4 } });
 */
export async function checkTask(task: AnyTask | string, options?: CheckOptions): Promise<void> {
  await checkRules(...(await registryFor(task)), options);
}
