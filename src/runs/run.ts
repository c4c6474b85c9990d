/** One run of any task: it opens what the run needs, and has the episodes played into a folder. */

import { join, resolve } from "node:path";
import { messageOf } from "../core/errors.ts";
import { isSettled } from "../core/outcomes.ts";
import { Resources } from "../core/resources.ts";
import { asStep, type EpisodeRecord, elapsedMs, type StepRecord } from "../core/rows.ts";
import { headingOf, type RunSummary } from "../records/format.ts";
import { recoverRun } from "../records/recover.ts";
import { finishedSummary, holdsRun } from "../records/run-files.ts";
import { LOGS, RunFolder, refuseExistingRun } from "../records/run-folder.ts";
import { recount, Scoreboard } from "../records/scoreboard.ts";
import { settledIn } from "../records/tally.ts";
import { Agenda, playAll } from "./agenda.ts";
import { folderSink, type Sink } from "./events.ts";
import { refuseHandingOut } from "./hand-out.ts";
import { openParts } from "./open.ts";
import { openRun } from "./plugins/stored.ts";
import { type Launch, type Prepared, prepareRun } from "./prepare.ts";
import type { RunOptions, Runtime } from "./runtime.ts";
import { Supervisor } from "./supervisor.ts";

/** The same episodes with the random policy, in this process, as a run of its own inside the folder. */
function playBaseline(
  runtime: Runtime,
  prepared: Prepared,
  folder: string,
  signal: AbortSignal,
): Promise<RunSummary> {
  const out = join(folder, "baseline");
  const changes = {
    policy: "random",
    model: undefined,
    body: undefined,
    mqtt: undefined,
    watch: false,
    queue: undefined,
    processes: 1,
    out,
  };
  const policy = prepared.registry.policies.get("random") ?? prepared.policy;
  return runPrepared(
    runtime,
    {
      ...prepared,
      policy,
      usesModel: false,
      loop: prepared.loop && { ...prepared.loop, body: undefined },
      settings: { ...prepared.settings, ...changes },
      storable: { ...prepared.storable, ...changes },
    },
    { signal },
    holdsRun(out),
  );
}

/**
 * Bad input rejects before the run folder exists. After that, the summary's status tells. With
 * `resume`, `out` is a run to finish.
 */
export async function runPrepared(
  runtime: Runtime,
  prepared: Prepared,
  options: RunOptions = {},
  resume = false,
): Promise<RunSummary> {
  const { settings, task, plan, loop } = prepared;
  const { signal, onEvent, confirm, ask } = options;
  const { out } = settings;
  const resumed = resume ? out : undefined;
  const ownFiles = [...(loop?.plan.logs ?? []), loop?.plan.episodeFile?.file ?? []].flat();
  if (out !== undefined && !resume) refuseExistingRun(out, ownFiles);
  refuseHandingOut(prepared);
  const sinks: Sink[] = onEvent ? [onEvent] : [];
  const emit: Sink = (event) => {
    for (const sink of sinks) sink(event);
  };
  const supervisor = new Supervisor(
    { confirm, ask, remote: settings.mqtt !== undefined && settings.mqttAllowMotion },
    emit,
  );
  const stop = (): void => supervisor.stop();
  signal?.addEventListener("abort", stop);
  if (signal?.aborted) stop();
  const resources = new Resources();

  try {
    if (resumed !== undefined && finishedSummary(resumed))
      return {
        ...(await recount(await openRun(resumed, prepared.registry))),
        ...finishedSummary(resumed),
      };
    let folder =
      resumed === undefined ? undefined : resources.keep(new RunFolder(resumed, task.name));
    const opened = await openParts(runtime, prepared, {
      supervisor,
      emit,
      resources,
      resumed,
      options,
    });
    if (!folder) {
      folder = resources.keep(new RunFolder(out, task.name));
      // Another process may have started a run here since we looked.
      refuseExistingRun(folder.path, ownFiles);
      folder.write("run.json", opened.run);
    }
    const path = resolve(folder.path);
    emit({ type: "folder", folder: path });
    sinks.unshift(folderSink(folder));
    sinks.push(...opened.observers.map(({ sink }) => sink));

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
      if (
        !isWhole ||
        fault !== undefined ||
        !loop?.plan.hasBaseline ||
        settings.policy === "random"
      )
        return;
      emit({ type: "baseline" });
      randomBaseline = await playBaseline(runtime, prepared, path, supervisor.signal);
      isWhole = randomBaseline.status === "finished";
      fault = randomBaseline.fault && `random baseline, ${randomBaseline.fault}`;
    });
    await orFault(() => emit({ type: "end", summary: summary() }));
    return summary();
  } finally {
    signal?.removeEventListener("abort", stop);
    stop();
    await resources.close();
  }
}

export async function runLaunch(
  runtime: Runtime,
  launch: Launch,
  options?: RunOptions,
  resume = false,
): Promise<RunSummary> {
  return runPrepared(runtime, await prepareRun(runtime.registry, launch), options, resume);
}
