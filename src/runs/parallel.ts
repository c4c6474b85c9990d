/** Turns `--parallel auto` into a number, which the run then records as if it had been given. */

import { availableParallelism } from "node:os";
import type { Opening } from "../llm/backends.ts";
import { capacityOf } from "../llm/open.ts";
import type { Registry } from "./plugins/registry.ts";
import { type Launch, type Prepared, prepareRun } from "./prepare.ts";

async function fullLoad(prepared: Prepared, { signal, onDownload }: Opening): Promise<number> {
  const { settings, plan, registry, longestPrompt } = prepared;
  const { processes, queue } = settings;
  // A queue's workers each have their own number.
  if (prepared.isPhysical || queue !== undefined) return 1;
  const opening = { signal, onDownload, backends: registry.models };
  const most = prepared.usesModel
    ? await capacityOf(settings, longestPrompt, processes, opening)
    : Math.ceil(availableParallelism() / processes);
  const scheduled = Math.floor((plan.schedule?.lag ?? Infinity) / processes);
  return Math.max(1, Math.min(most, scheduled, Math.ceil(prepared.episodes / processes), 256));
}

/** The number depends on the plan, and a plan may depend on the number, so it is made twice. */
export async function prepareToPlay(
  registry: Registry,
  launch: Launch,
  opening: Opening = {},
): Promise<Prepared> {
  const prepared = await prepareRun(registry, launch);
  const parallel = prepared.fillsDevice ? await fullLoad(prepared, opening) : 1;
  if (parallel === 1) return prepared;
  return prepareRun(registry, { ...launch, settings: { ...launch.settings, parallel } });
}
