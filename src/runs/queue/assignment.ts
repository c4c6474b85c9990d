/** A worker's own preparation of an announced run, and its reasons to refuse one. */

import { existsSync } from "node:fs";
import { InputError } from "../../core/errors.ts";
import { Resources } from "../../core/resources.ts";
import { PACKAGE_VERSION } from "../../io/package.ts";
import { isServer } from "../../llm/backends.ts";
import { openModel } from "../../llm/open.ts";
import { changeBetween } from "../../records/run-files.ts";
import { commandNamed } from "../../tasks/registry.ts";
import { playEpisode, type Worker } from "../batch.ts";
import { withInputsFrom } from "../launch.ts";
import { describeRun } from "../run-info.ts";
import { usesModel } from "../settings.ts";
import { Supervisor, siteOf } from "../supervisor.ts";
import type { Announcement } from "./protocol.ts";
import type { EpisodeResult } from "./results.ts";
import type { WorkerSettings } from "./settings.ts";

/** Settings that the process which writes the run folder serves by itself. */
const RUN_ONLY = /^(mqtt|watch|(out|queue|processes)$)/;

export interface Assignment {
  /** At most `parallel` calls at a time. */
  play(episode: number): Promise<EpisodeResult>;
  /** Ends the episodes in flight as `aborted`. */
  stop(): void;
  close(): Promise<void>;
}

/** What comes from Redis never chooses a program to start, a host to call or a file to write. */
export function localSettings({ run }: Announcement, own: WorkerSettings): object {
  if (run.packageVersion !== PACKAGE_VERSION)
    throw new InputError(`the run is from SODA ${run.packageVersion}, not ${PACKAGE_VERSION}`);
  const { model = "" } = run.settings;
  if (own.model === undefined && (isServer(model) || model.startsWith("hf:")))
    throw new InputError(`the run uses ${model}; start the worker with that --model`);
  const command = commandNamed(run.command, { file: "the run" });
  const folder = existsSync(run.workingFolder) ? run.workingFolder : ".";
  const settings = withInputsFrom(folder, command, run.settings);
  for (const key of ["engine", "device", "threads", "parallel", "modelCache"] as const)
    if (Object.hasOwn(command.schema.shape, key)) settings.set(key, own[key]);
  if (own.model !== undefined && usesModel(run.settings)) settings.set("model", own.model);
  return Object.fromEntries(settings);
}

/** Rejects with the reason, unless this machine can play the very same episodes. */
export async function takeOn(
  { run, taskKeys }: Announcement,
  local: object,
  worker: string,
): Promise<Assignment> {
  const own = Object.entries(local).filter(([key]) => !RUN_ONLY.test(key));
  const { settings, task } = await commandNamed(run.command, { file: "the run" }).prepare(
    Object.fromEntries(own),
    { placeOf: (path) => ({ file: path.join(".") }) },
  );
  if (task.isPhysical) throw new InputError("physical motion is never queued");
  const supervisor = new Supervisor({ confirm: undefined, remote: false }, () => {});
  const resources = new Resources();
  try {
    const model = usesModel(settings)
      ? resources.keep(await openModel(settings, task.longestPrompt, settings.parallel))
      : undefined;
    const changed = changeBetween(run, describeRun(task, settings, model), taskKeys);
    if (changed) throw new InputError(`its ${changed} differs from the run's`);
    const idle: Worker<unknown, unknown>[] = [];
    for (let i = 0; i < settings.parallel; i++) {
      const lane = resources.keep(await task.openLane(siteOf(supervisor, () => {})));
      idle.push({ lane, session: model?.sessions[i] });
    }
    const player = run.model?.name ?? settings.policy;
    const batch = { task, settings, player, supervisor, emit: () => {}, count: () => {} };
    return {
      async play(episode) {
        const place = idle.pop();
        if (!place) throw new Error("more jobs than --parallel");
        try {
          const played = await playEpisode(batch, place, episode);
          const { steps, export: exported } = played;
          return { episode: { ...played.episode, worker }, steps, export: exported };
        } finally {
          idle.push(place);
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
