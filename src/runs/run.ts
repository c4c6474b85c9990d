import { join, resolve } from "node:path";
import { messageOf } from "../core/errors.ts";
import { Resources } from "../core/resources.ts";
import type { DownloadOptions } from "../llm/llama/download.ts";
import { mismatchNotices, openModel } from "../llm/open.ts";
import { finishedSummary, holdsRun, refuseChanges } from "../records/run-files.ts";
import { LOGS, RunFolder, refuseExistingRun } from "../records/run-folder.ts";
import { playBatch, type Worker } from "./batch.ts";
import type { RunSummary, Sink } from "./events.ts";
import {
  describeModel,
  handOut,
  idleCoreNotices,
  isHandedOut,
  refuseHandingOut,
} from "./queue/hand-out.ts";
import { describeRun } from "./run-info.ts";
import { playAndScore } from "./score-run.ts";
import { type CommonSettings, usesModel } from "./settings.ts";
import { type Confirm, Supervisor, siteOf } from "./supervisor.ts";
import type { Task } from "./task.ts";

export interface RunOptions extends Pick<DownloadOptions, "onDownload"> {
  /** Aborting stops the run cleanly. It still resolves, with the status `aborted`. */
  readonly signal?: AbortSignal | undefined;
  readonly onEvent?: Sink | undefined;
  /** Asked before a real arm travels, and to end a pause. */
  readonly confirm?: Confirm | undefined;
}

/** Bad input rejects before the run folder exists. After that, the summary's status tells. With `resume`, `out` is a run to finish. */
export async function runTask<State, Action, Facts extends object, Score extends object>(
  task: Task<State, Action, Facts, Score>,
  settings: CommonSettings,
  { signal, onEvent, confirm, onDownload }: RunOptions = {},
  resume = false,
): Promise<RunSummary & Score> {
  const { out } = settings;
  if (out !== undefined && !resume) refuseExistingRun(out);
  const finished = resume && out !== undefined && finishedSummary(out);
  if (finished) return finished as RunSummary & Score;
  refuseHandingOut(task, settings);
  const inFlight = isHandedOut(settings) ? 0 : Math.min(settings.parallel, task.episodes);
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
  const resources = new Resources();

  try {
    const opening = { signal, onDownload };
    const local =
      usesModel(settings) && !isHandedOut(settings)
        ? resources.keep(await openModel(settings, task.longestPrompt, inFlight, opening))
        : undefined;
    const model =
      usesModel(settings) && !local
        ? await describeModel(settings, task.longestPrompt, opening)
        : local;
    const run = describeRun(task, settings, model);
    const taskKeys = Object.keys(task.about);
    if (resume && out !== undefined) refuseChanges(out, run, taskKeys);
    const notices = [
      ...(model?.notices ?? []),
      ...(model ? mismatchNotices(model.info, task.world) : []),
      ...task.notices(model?.info),
      ...idleCoreNotices(run),
    ];
    for (const message of notices) emit({ type: "notice", message });
    const mqtt =
      settings.mqtt === undefined
        ? undefined
        : await (await import("./mqtt-sink.ts")).openMqtt(settings.mqtt, settings, supervisor);
    if (mqtt) sinks.push(mqtt.sink);
    const surroundings = siteOf(supervisor, emit, mqtt && resources.keep(mqtt.link));
    const elsewhere = isHandedOut(settings)
      ? resources.keep(await handOut(settings, { run, taskKeys }, supervisor.signal))
      : undefined;
    const live = settings.watch
      ? resources.keep(
          await new (await import("../viewer/live.ts")).LivePage(supervisor).listen(
            settings.watchPort,
          ),
        )
      : undefined;
    const workers: Worker<State, Action>[] = [];
    for (let i = 0; i < inFlight; i++) {
      const lane = resources.keep(await task.openLane(surroundings));
      if (lane.sink) sinks.push(lane.sink);
      const session = local?.sessions[i];
      workers.push({ lane, session: session && live && i === 0 ? live.follow(session) : session });
    }
    const folder = resources.keep(new RunFolder(out, task.world.name, resume ? [] : LOGS));
    if (!resume) folder.writeJson("run.json", run);
    sinks.unshift((event) => folder.write(event));

    const path = resolve(folder.path);
    const baseline = settings.policy === "random" ? undefined : task.baseline;
    const forRandom = {
      ...settings,
      policy: "random",
      model: undefined,
      mqtt: undefined,
      watch: false,
      queue: undefined,
      processes: 1,
      out: join(path, "baseline"),
    } as const;
    const name = model?.info.name;
    const summary = await playAndScore({
      task,
      settings,
      run,
      resume,
      emit,
      supervisor,
      player: name ?? settings.policy,
      heading: { folder: path, model: name ?? null, device: run.device?.type ?? null, notices },
      async play(batch) {
        if (live) {
          await live.show(path, workers[0]?.lane.outline);
          sinks.push((event) => live.take(event));
          emit({ type: "watch", url: live.url });
        }
        return elsewhere?.play(batch) ?? playBatch(batch, workers);
      },
      playBaseline:
        baseline &&
        (() =>
          runTask(baseline, forRandom, { signal: supervisor.signal }, holdsRun(forRandom.out))),
    });
    try {
      emit({ type: "end", summary });
    } catch (error) {
      return { ...summary, status: "fault", fault: summary.fault ?? messageOf(error) };
    }
    return summary;
  } finally {
    signal?.removeEventListener("abort", stop);
    stop();
    await resources.close();
  }
}
