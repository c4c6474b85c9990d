import { availableParallelism, cpus } from "node:os";
import { join, resolve } from "node:path";
import { messageOf } from "../errors.ts";
import { PACKAGE_VERSION } from "../files/package.ts";
import type { LanguageModel } from "../llm/contracts.ts";
import { isScored } from "../loop/outcomes.ts";
import { elapsedMs } from "../loop/records.ts";
import { playBatch, type Worker } from "./batch.ts";
import { RUN_FORMAT, type RunInfo, type RunSummary, type Sink } from "./events.ts";
import { mismatchNotices, openModel } from "./open-model.ts";
import { RunFolder, refuseExistingRun } from "./run-folder.ts";
import type { CommonSettings } from "./settings.ts";
import { Tally } from "./summary.ts";
import type { Task } from "./task.ts";

export interface RunOptions {
  /** Aborting stops the run cleanly. It still resolves, with the status `aborted`. */
  readonly signal?: AbortSignal | undefined;
  readonly onEvent?: Sink | undefined;
}

function describeRun<State, Action>(
  task: Task<State, Action, object, object>,
  settings: CommonSettings,
  model: LanguageModel | undefined,
): RunInfo {
  return {
    format: RUN_FORMAT,
    command: task.world.name,
    settings,
    seed: settings.seed,
    packageVersion: PACKAGE_VERSION,
    promptVersion: task.world.promptVersion,
    model: model?.info ?? null,
    device: model?.device ?? null,
    ...task.about,
    plannedEpisodes: task.episodes,
    startedAt: new Date().toISOString(),
    host: {
      node: process.version,
      platform: `${process.platform}-${process.arch}`,
      cpu: cpus()[0]?.model.trim() ?? "unknown",
      cores: availableParallelism(),
    },
  };
}

/** Bad input rejects before the run folder exists. After that, the summary's status tells. */
export async function runTask<State, Action, Facts extends object, Score extends object>(
  task: Task<State, Action, Facts, Score>,
  given: CommonSettings,
  { signal, onEvent }: RunOptions = {},
): Promise<RunSummary & Score> {
  const { world } = task;
  const settings = { ...given, model: given.model ?? task.bundledModel };
  if (settings.out !== undefined) refuseExistingRun(settings.out);
  const inFlight = Math.min(settings.parallel, task.episodes);
  const workers: Worker<State, Action>[] = [];
  let folder: RunFolder | undefined;
  const model =
    settings.policy === "model"
      ? await openModel(settings, task.longestPrompt, inFlight)
      : undefined;
  try {
    const notices = [
      ...(model ? mismatchNotices(model.info, world) : []),
      ...task.notices(model?.info),
    ];
    for (const message of notices) onEvent?.({ type: "notice", message });
    for (let i = 0; i < inFlight; i++) {
      workers.push({ lane: await task.openLane(), session: model?.sessions[i] });
    }
    folder = new RunFolder(settings.out, world.name);
    const emit: Sink = (event) => {
      folder?.write(event);
      onEvent?.(event);
    };
    emit({ type: "start", run: describeRun(task, model ? settings : given, model) });

    const since = performance.now();
    const tally = new Tally();
    const scorer = task.createScorer();
    let fault = await playBatch({
      task,
      settings,
      workers,
      player: model?.info.name ?? settings.policy,
      emit,
      signal,
      count(episode, steps) {
        tally.add(episode, steps);
        if (isScored(episode.outcome)) scorer.add(episode, steps);
      },
    });

    const figures = tally.figures();
    const elapsedS = Math.round(elapsedMs(since)) / 1000;
    let whole = figures.scoredEpisodes === task.episodes;
    let randomBaseline: (RunSummary & Score) | undefined;
    if (whole && fault === undefined && task.baseline && settings.policy !== "random") {
      emit({ type: "baseline" });
      const out = join(folder.path, "baseline");
      randomBaseline = await runTask(
        task.baseline,
        { ...given, policy: "random", out },
        { signal },
      );
      whole = randomBaseline.status === "finished";
      fault = randomBaseline.fault && `random baseline, ${randomBaseline.fault}`;
    }
    const summary: RunSummary & Score = {
      command: world.name,
      status: fault !== undefined ? "fault" : whole ? "finished" : "aborted",
      ...(fault !== undefined && { fault }),
      folder: resolve(folder.path),
      policy: settings.policy,
      guard: settings.guard,
      model: model?.info.name ?? null,
      device: model?.device.type ?? null,
      notices,
      plannedEpisodes: task.episodes,
      elapsedS,
      ...figures,
      ...scorer.result(),
      ...(randomBaseline && { randomBaseline }),
    };
    try {
      emit({ type: "end", summary });
    } catch (error) {
      return { ...summary, status: "fault", fault: fault ?? messageOf(error) };
    }
    return summary;
  } finally {
    folder?.close();
    await Promise.all(workers.map(({ lane }) => lane.close()));
    await model?.close();
  }
}
