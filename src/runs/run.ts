/** One run of any task: it opens what the run needs, and has the episodes played into a folder. */

import { join, resolve } from "node:path";
import { Resources } from "../core/resources.ts";
import type { RunSummary } from "../records/format.ts";
import { finishedSummary, holdsRun } from "../records/run-files.ts";
import { RunFolder, refuseExistingRun } from "../records/run-folder.ts";
import { recount } from "../records/scoreboard.ts";
import { folderSink, type Sink } from "./events.ts";
import { refuseHandingOut } from "./hand-out.ts";
import { openParts } from "./open.ts";
import { prepareToPlay } from "./parallel.ts";
import { playInto } from "./play.ts";
import { openRun } from "./plugins/stored.ts";
import type { Launch, Prepared } from "./prepare.ts";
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
  const { settings, task, loop } = prepared;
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

    const baseline = loop?.plan.hasBaseline && settings.policy !== "random";
    return await playInto(folder, prepared, opened, {
      supervisor,
      emit,
      resume,
      playBaseline: baseline
        ? () => playBaseline(runtime, prepared, path, supervisor.signal)
        : undefined,
    });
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
  return runPrepared(
    runtime,
    await prepareToPlay(runtime.registry, launch, options),
    options,
    resume,
  );
}
