/** A worker's own preparation of an announced run, and its reasons to refuse one. */

import { existsSync } from "node:fs";
import { InputError } from "../../core/errors.ts";
import { Resources } from "../../core/resources.ts";
import { PACKAGE_VERSION } from "../../io/package.ts";
import { schemeOf } from "../../llm/backends.ts";
import { openModel } from "../../llm/open.ts";
import { changeBetween } from "../../records/run-files.ts";
import { withInputsFrom } from "../launch.ts";
import type { Job } from "../loop.ts";
import { prepareToPlay } from "../parallel.ts";
import { openPlayer, type Played, type Player } from "../player.ts";
import { Registry } from "../plugins/registry.ts";
import { taskFields } from "../plugins/settings.ts";
import { describeRun } from "../run-info.ts";
import type { Announcement } from "../runtime.ts";
import { Supervisor, surroundingsOf } from "../supervisor.ts";
import type { WorkerSettings } from "./settings.ts";

/** Settings that the process which writes the run folder serves by itself. */
const RUN_ONLY = /^(mqtt|watch|(out|queue|processes)$)/;

/** Settings that each worker has for itself, beside those that a task marks as `local`. */
const WORKERS_OWN = ["device", "threads", "parallel", "draftModel", "modelCache"];

export interface Assignment {
  readonly parallel: number;
  /** At most `parallel` calls at a time. */
  play(job: Job): Promise<Played>;
  /** Ends the episodes in flight as `aborted`. */
  stop(): void;
  close(): Promise<void>;
}

const THE_RUN = { file: "the run" };

/** What comes from Redis never chooses code to load, a program to start, a host to call or a file to write. */
export function localSettings({ run }: Announcement, own: WorkerSettings, known: Registry): object {
  if (run.packageVersion !== PACKAGE_VERSION)
    throw new InputError(`the run is from SODA ${run.packageVersion}, not ${PACKAGE_VERSION}`);
  const { model = "" } = run.settings;
  if (own.model === undefined && schemeOf(model) !== "file")
    throw new InputError(`the run uses ${model}; start the worker with that --model`);
  const task = known.asRecorded(run.plugins, THE_RUN).task(run.command, THE_RUN);
  const settings = withInputsFrom(
    existsSync(run.workingFolder) ? run.workingFolder : ".",
    task,
    run.settings,
  );
  for (const [key, { local }] of taskFields(task).byKey)
    if (local ?? WORKERS_OWN.includes(key)) settings[key] = Reflect.get(own, key);
  if (own.model !== undefined && run.model) settings.model = own.model;
  return settings;
}

/** Rejects with the reason, unless this machine can play the very same episodes. */
export async function takeOn(
  { run, taskKeys }: Announcement,
  local: object,
  worker: string,
  known: Registry,
): Promise<Assignment> {
  const registry = known.asRecorded(run.plugins, THE_RUN);
  const prepared = await prepareToPlay(registry, {
    task: registry.task(run.command, THE_RUN),
    recorded: run,
    settings: Object.fromEntries(Object.entries(local).filter(([key]) => !RUN_ONLY.test(key))),
    origin: { placeOf: (path) => ({ file: path.join(".") }) },
  });
  const { settings, longestPrompt } = prepared;
  if (prepared.isPhysical) throw new InputError("physical motion is never queued");
  const emit = (): void => {};
  const supervisor = new Supervisor({ confirm: undefined, remote: false }, emit);
  const resources = new Resources();
  try {
    const model = prepared.usesModel
      ? resources.keep(
          await openModel(settings, longestPrompt, settings.parallel, {
            backends: prepared.registry.models,
          }),
        )
      : undefined;
    const changed = changeBetween(run, describeRun(prepared, model), taskKeys);
    if (changed) throw new InputError(`its ${changed} differs from the run's`);
    const seat = {
      player: run.model?.name ?? settings.policy,
      supervisor,
      surroundings: surroundingsOf(supervisor, emit),
      emit,
    };
    const idle: Player[] = [];
    for (let i = 0; i < settings.parallel; i++)
      idle.push(
        resources.keep(await openPlayer(prepared, { ...seat, session: model?.sessions[i] })),
      );
    return {
      parallel: settings.parallel,
      async play(job) {
        const player = idle.pop();
        if (!player) throw new Error("more jobs than --parallel");
        try {
          const played = await player.play(job);
          const episode = { ...played.episode, worker };
          return { ...played, episode };
        } finally {
          idle.push(player);
        }
      },
      stop: () => supervisor.stop(),
      close: () => resources.close(),
    };
  } catch (error) {
    await resources.close();
    throw error;
  }
}
