/** The library. Everything exported here is kept working in later releases, so it is little. */
import type { z } from "zod";
import type { Origin } from "./io/fields.ts";
import type { RunSummary } from "./runs/events.ts";
import { readLaunch } from "./runs/launch.ts";
import { readResume } from "./runs/resume.ts";
import type { RunOptions } from "./runs/run.ts";
import { sweepOf } from "./runs/sweeps/plan.ts";
import { requireSweep, runSweep, type SweepSummary } from "./runs/sweeps/sweep.ts";
import { chessCommand } from "./tasks/chess/command.ts";
import type { ChessScore } from "./tasks/chess/score.ts";
import type { chessSettings } from "./tasks/chess/settings.ts";
import { mazeCommand } from "./tasks/maze/command.ts";
import type { MazeScore } from "./tasks/maze/score.ts";
import type { mazeSettings } from "./tasks/maze/settings.ts";

export { Fault, InputError } from "./core/errors.ts";
export type { Outcome } from "./core/outcomes.ts";
export type { EpisodeRecord, StepRecord } from "./core/rows.ts";
export type { RunEvent, RunInfo, RunSummary } from "./runs/events.ts";
export type { RunOptions } from "./runs/run.ts";
export type { SweepSummary } from "./runs/sweeps/sweep.ts";

/** The flags of `soda maze`, in camelCase. */
export type MazeSettings = z.input<typeof mazeSettings>;
export type MazeSummary = RunSummary & MazeScore;

/** The flags of `soda chess`, in camelCase. */
export type ChessSettings = z.input<typeof chessSettings>;
export type ChessSummary = RunSummary & ChessScore;

const FROM_CODE: Origin = { placeOf: (path) => ({ file: ["settings", ...path].join(".") }) };

/**
 * Runs pick-and-place trials and writes their run folder. Bad settings or files reject with an
 * `InputError` before anything runs; after that, look at the summary's `status`.
 *
 * @example
 * const summary = await runMaze({ size: 9, density: "0.1-0.3", trials: 100 });
 * console.log(summary.successRate, summary.stepLatencyMs.p95);
 */
export function runMaze(settings: MazeSettings = {}, options?: RunOptions): Promise<MazeSummary> {
  return mazeCommand.run(settings, FROM_CODE, options);
}

/**
 * Plays chess games, or scores puzzles, in the same way.
 *
 * @example
 * const summary = await runChess({ games: 20, skill: 0 });
 * console.log(summary.completionRate, summary.legalMoves.mean);
 */
export function runChess(
  settings: ChessSettings = {},
  options?: RunOptions,
): Promise<ChessSummary> {
  return chessCommand.run(settings, FROM_CODE, options);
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
  options?: RunOptions,
): Promise<RunSummary> {
  const { command, settings, origin } = readLaunch(file, overrides);
  return command.run(settings, origin, options);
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
  options?: RunOptions,
): Promise<SweepSummary> {
  const read = readLaunch(file, overrides);
  return runSweep(requireSweep(sweepOf(read), file), read.origin, options);
}

/** Finishes an interrupted run, with every episode exactly once. */
export async function resume(folder: string, options?: RunOptions): Promise<RunSummary> {
  const { command, settings, origin } = readResume(folder);
  return command.run(settings, origin, options, true);
}
