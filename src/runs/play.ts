/** Plays a run's episodes into its folder, and adds up the summary. */

import { resolve } from "node:path";
import { messageOf } from "../core/errors.ts";
import { isSettled } from "../core/outcomes.ts";
import { asStep, type EpisodeRecord, elapsedMs, type StepRecord } from "../core/rows.ts";
import { headingOf, type RunSummary } from "../records/format.ts";
import { recoverRun } from "../records/recover.ts";
import { LOGS, RunFolder } from "../records/run-folder.ts";
import { Scoreboard } from "../records/scoreboard.ts";
import { settledIn } from "../records/tally.ts";
import { Agenda, playAll } from "./agenda.ts";
import type { Sink } from "./events.ts";
import type { Opened } from "./open.ts";
import { openRun } from "./plugins/stored.ts";
import type { Prepared } from "./prepare.ts";
import { Supervisor } from "./supervisor.ts";

export interface Playing {
  readonly supervisor: Supervisor;
  readonly emit: Sink;
  /** The folder holds episodes already, which are kept where they are whole. */
  readonly resume: boolean;
  readonly playBaseline: (() => Promise<RunSummary>) | undefined;
}

export async function playInto(
  folder: RunFolder,
  prepared: Prepared,
  opened: Opened,
  { supervisor, emit, resume, playBaseline }: Playing,
): Promise<RunSummary> {
  const { plan, loop } = prepared;
  const path = resolve(folder.path);
  const stored = await openRun(path, prepared.registry);
  const agenda = new Agenda(prepared.episodes, plan.schedule);
  for (const [name, value] of Object.entries(plan.files ?? {})) folder.write(name, value);
  const scoreboard = await Scoreboard.of(stored);
  const notices = [...opened.notices];
  const warnedOf = new Set<string | undefined>();
  const warnOfFilter = ({ outcome, reason, message }: EpisodeRecord): void => {
    if (outcome !== "filtered" || warnedOf.has(reason)) return;
    warnedOf.add(reason);
    const notice = `${message}; such episodes end as filtered, and no rate counts them`;
    notices.push(notice);
    emit({ type: "notice", message: notice });
  };
  const count = (record: EpisodeRecord, steps: readonly StepRecord[]): void => {
    scoreboard.add(record, steps);
    warnOfFilter(record);
    if (isSettled(record.outcome)) agenda.finish(record);
  };
  if (resume) await recoverRun(path, loop?.plan.episodeFile, loop?.plan.logs ?? [], count);
  else for (const name of LOGS) folder.append(name, "");
  emit({ type: "start", run: opened.run, episodesDone: scoreboard.episodes });
  for (const observer of opened.observers) await observer.begin?.(stored, opened);

  const since = performance.now();
  let fault = await playAll(agenda, opened.places, supervisor, (played, job) => {
    const episode = job.cue === undefined ? played.episode : { ...played.episode, cue: job.cue };
    const steps = played.steps.map(asStep);
    count(episode, steps);
    emit({
      type: "episode",
      ...played,
      episode,
      steps,
      draw: () => loop?.world.draw(loop.startOf(job)) ?? "",
    });
  });
  const elapsedS = Math.round(elapsedMs(since)) / 1000;
  const figures = scoreboard.figures();
  let isWhole = settledIn(figures) === agenda.episodes;
  let randomBaseline: RunSummary | undefined;
  const summary = (): RunSummary => ({
    ...headingOf(opened.run),
    status: fault !== undefined ? "fault" : isWhole ? "finished" : "aborted",
    ...(fault !== undefined && { fault }),
    folder: path,
    notices,
    plannedEpisodes: agenda.episodes,
    elapsedS,
    ...figures,
    ...(randomBaseline && { randomBaseline }),
  });
  const orFault = async (work: () => void | Promise<void>): Promise<void> => {
    try {
      await work();
    } catch (error) {
      fault ??= messageOf(error);
    }
  };
  await orFault(async () => {
    for (const [name, value] of Object.entries((await plan.closingFiles?.(path)) ?? {}))
      folder.write(name, value);
    if (!isWhole || fault !== undefined || !playBaseline) return;
    emit({ type: "baseline" });
    randomBaseline = await playBaseline();
    isWhole = randomBaseline.status === "finished";
    fault = randomBaseline.fault && `random baseline, ${randomBaseline.fault}`;
  });
  await orFault(() => emit({ type: "end", summary: summary() }));
  return summary();
}
