import { join, resolve } from "node:path";
import { messageOf } from "../errors.ts";

import { isScored } from "../loop/outcomes.ts";
import { elapsedMs } from "../loop/records.ts";
import { withoutSecrets } from "../sinks/mqtt-settings.ts";
import { type Batch, playBatch, type Worker } from "./batch.ts";
import type { RunInfo, RunSummary, Sink } from "./events.ts";
import { mismatchNotices, openModel } from "./open-model.ts";
import { recoverRun } from "./recover.ts";
import { RunFolder, refuseExistingRun } from "./run-folder.ts";
import { describeRun } from "./run-info.ts";
import { type CommonSettings, usesModel } from "./settings.ts";
import type { Site } from "./site.ts";
import { finishedSummary, holdsRun, refuseChanges } from "./stored-run.ts";
import { Tally } from "./summary.ts";
import { type Confirm, Supervisor } from "./supervisor.ts";
import type { Task } from "./task.ts";

export interface RunOptions {
  /** Aborting stops the run cleanly. It still resolves, with the status `aborted`. */
  readonly signal?: AbortSignal | undefined;
  readonly onEvent?: Sink | undefined;
  /** Asked before a real arm travels, and to end a pause. */
  readonly confirm?: Confirm | undefined;
}

type Heading = Pick<RunSummary, "folder" | "model" | "device" | "notices">;

/** Plays the episodes, then any baseline, and adds up the figures. */
async function playAndScore<State, Action, Facts extends object, Score extends object>(
  batch: Omit<Batch<State, Action, Facts>, "count" | "task" | "done"> & {
    readonly task: Task<State, Action, Facts, Score>;
  },
  heading: Heading,
  run: RunInfo,
  resume: boolean,
): Promise<RunSummary & Score> {
  const { task, settings, supervisor } = batch;
  const tally = new Tally();
  const scorer = task.createScorer();
  const count: Batch<State, Action, Facts>["count"] = (episode, steps) => {
    tally.add(episode, steps);
    if (isScored(episode.outcome)) scorer.add(episode, steps);
  };
  const done = resume
    ? await recoverRun(heading.folder, task.exportFormat, count)
    : new Set<number>();
  batch.emit({ type: "start", run, episodesDone: done.size });
  const since = performance.now();
  let fault = await playBatch({ ...batch, count, done });
  const elapsedS = Math.round(elapsedMs(since)) / 1000;
  const figures = tally.figures();

  let whole = figures.scoredEpisodes === task.episodes;
  let randomBaseline: (RunSummary & Score) | undefined;
  if (whole && fault === undefined && task.baseline && settings.policy !== "random") {
    batch.emit({ type: "baseline" });
    const forRandom = {
      ...settings,
      policy: "random",
      model: undefined,
      mqtt: undefined,
      out: join(heading.folder, "baseline"),
    } as const;
    randomBaseline = await runTask(
      task.baseline,
      forRandom,
      { signal: supervisor.signal },
      resume && holdsRun(forRandom.out),
    );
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

/** Bad input rejects before the run folder exists. After that, the summary's status tells. With `resume`, `out` is a run to finish. */
export async function runTask<State, Action, Facts extends object, Score extends object>(
  task: Task<State, Action, Facts, Score>,
  given: CommonSettings,
  { signal, onEvent, confirm }: RunOptions = {},
  resume = false,
): Promise<RunSummary & Score> {
  if (given.out !== undefined && !resume) refuseExistingRun(given.out);
  const finished = resume && given.out !== undefined && finishedSummary(given.out);
  if (finished) return finished as RunSummary & Score;
  const inFlight = Math.min(given.parallel, task.episodes);
  const settings = usesModel(given) ? { ...given, model: given.model ?? task.bundledModel } : given;
  const sinks: Sink[] = onEvent ? [onEvent] : [];
  const emit: Sink = (event) => {
    for (const sink of sinks) sink(event);
  };
  const supervisor = new Supervisor(
    { confirm, remote: settings.mqtt !== undefined && settings.mqttAllowMotion },
    emit,
  );
  const stop = (): void => supervisor.stop();
  signal?.addEventListener("abort", stop);
  if (signal?.aborted) stop();
  const opened: { close(): void | Promise<void> }[] = [];
  const keep = <Resource extends (typeof opened)[number]>(resource: Resource): Resource => {
    opened.unshift(resource);
    return resource;
  };

  try {
    const model = usesModel(settings)
      ? keep(await openModel(settings, task.longestPrompt, inFlight))
      : undefined;
    const run = describeRun({
      command: task.world.name,
      settings: { ...settings, mqtt: settings.mqtt && withoutSecrets(settings.mqtt) },
      promptVersion: task.world.promptVersion,
      plannedEpisodes: task.episodes,
      model,
      about: task.about,
    });
    if (resume && settings.out !== undefined)
      refuseChanges(settings.out, run, Object.keys(task.about));
    const notices = [
      ...(model ? mismatchNotices(model.info, task.world) : []),
      ...task.notices(model?.info),
    ];
    for (const message of notices) emit({ type: "notice", message });
    const mqtt =
      settings.mqtt === undefined
        ? undefined
        : await (await import("../sinks/mqtt.ts")).openMqtt(settings.mqtt, settings, supervisor);
    if (mqtt) sinks.push(mqtt.sink);
    const site: Site = {
      broker: mqtt && keep(mqtt.link),
      isAttended: supervisor.isAttended,
      confirm: (request, asking) => supervisor.confirm(request, asking),
      warnOnce: (message) => supervisor.warnOnce(message),
      emit,
    };
    const workers: Worker<State, Action>[] = [];
    for (let i = 0; i < inFlight; i++) {
      const lane = keep(await task.openLane(site));
      if (lane.sink) sinks.push(lane.sink);
      workers.push({ lane, session: model?.sessions[i] });
    }
    const folder = keep(new RunFolder(settings.out, task.world.name, resume));
    for (const [name, value] of Object.entries(resume ? {} : (task.files ?? {})))
      folder.writeJson(name, value);
    sinks.unshift((event) => folder.write(event));

    const summary = await playAndScore(
      { task, settings, workers, player: model?.info.name ?? settings.policy, emit, supervisor },
      {
        folder: resolve(folder.path),
        model: model?.info.name ?? null,
        device: model?.device.type ?? null,
        notices,
      },
      run,
      resume,
    );
    try {
      emit({ type: "end", summary });
    } catch (error) {
      return { ...summary, status: "fault", fault: summary.fault ?? messageOf(error) };
    }
    return summary;
  } finally {
    signal?.removeEventListener("abort", stop);
    stop();
    for (const resource of opened) await resource.close();
  }
}
