import { isScored } from "../core/outcomes.ts";
import { elapsedMs } from "../core/rows.ts";
import { recoverRun } from "../records/recover.ts";
import { Tally } from "../records/tally.ts";
import type { Batch, Play } from "./batch.ts";
import type { RunInfo, RunSummary } from "./events.ts";
import type { Task } from "./task.ts";

export interface Sitting<State, Action, Facts extends object, Score extends object>
  extends Omit<Batch<State, Action, Facts>, "count" | "task" | "done"> {
  readonly task: Task<State, Action, Facts, Score>;
  readonly run: RunInfo;
  readonly heading: Pick<RunSummary, "folder" | "model" | "device" | "notices">;
  readonly resume: boolean;
  readonly play: Play<State, Action, Facts>;
  readonly playBaseline: (() => Promise<RunSummary & Score>) | undefined;
}

/** Plays the episodes, then any baseline, and adds up the figures. */
export async function playAndScore<State, Action, Facts extends object, Score extends object>(
  sitting: Sitting<State, Action, Facts, Score>,
): Promise<RunSummary & Score> {
  const { task, settings, heading, run, emit } = sitting;
  const tally = new Tally();
  const scorer = task.createScorer();
  const count: Batch<State, Action, Facts>["count"] = (episode, steps) => {
    tally.add(episode, steps);
    if (isScored(episode.outcome)) scorer.add(episode, steps);
  };
  const done = sitting.resume
    ? await recoverRun(heading.folder, task.exportFormat, count)
    : new Set<number>();
  emit({ type: "start", run, episodesDone: done.size });
  const since = performance.now();
  let fault = await sitting.play({ ...sitting, count, done });
  const elapsedS = Math.round(elapsedMs(since)) / 1000;
  const figures = tally.figures();

  let whole = figures.scoredEpisodes === task.episodes;
  let randomBaseline: (RunSummary & Score) | undefined;
  if (whole && fault === undefined && sitting.playBaseline) {
    emit({ type: "baseline" });
    randomBaseline = await sitting.playBaseline();
    whole = randomBaseline.status === "finished";
    fault = randomBaseline.fault && `random baseline, ${randomBaseline.fault}`;
  }
  return {
    command: task.world.name,
    status: fault !== undefined ? "fault" : whole ? "finished" : "aborted",
    ...(fault !== undefined && { fault }),
    policy: settings.policy,
    guard: settings.guard,
    ...heading,
    plannedEpisodes: task.episodes,
    elapsedS,
    ...figures,
    ...scorer.result(),
    ...(randomBaseline && { randomBaseline }),
  };
}
