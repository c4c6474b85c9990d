/** What changes for a run whose episodes other processes play. */

import type { Message } from "../core/contracts.ts";
import { InputError } from "../core/errors.ts";
import type { LanguageModel } from "../core/model.ts";
import { identifyModel, type OpenOptions, openModel } from "../llm/open.ts";
import type { RunInfo } from "./events.ts";
import type { Prepared } from "./prepare.ts";
import type { CommonSettings } from "./settings.ts";

/** The size of Node's thread pool, and about what one event loop can keep busy with a small model. */
const CORES_PER_PROCESS = 4;

export function isHandedOut({ queue, processes }: CommonSettings): boolean {
  return queue !== undefined || processes > 1;
}

export function refuseHandingOut({
  isPhysical,
  registry,
  settings: { queue, processes },
}: Prepared): void {
  if (queue !== undefined && processes > 1)
    throw new InputError("--processes: a queued run is played by its workers; start more of those");
  if (queue !== undefined && isPhysical)
    throw new InputError("--queue: physical motion is never queued; use a simulated robot");
  if (processes > 1 && isPhysical)
    throw new InputError(
      "--processes: physical motion stays in one process; use a simulated robot",
    );
  const unfiled = registry.loaded.find(({ info, file }) => info && file === undefined);
  if (unfiled && (processes > 1 || queue !== undefined))
    throw new InputError(
      `another process cannot be sent ${unfiled.info?.name}, which was given as an object; put it in a plug-in file`,
    );
}

/** Checks the model that others will run, and leaves it closed. A queue's workers have devices of their own. */
export async function describeModel(
  settings: CommonSettings,
  longestPrompt: readonly Message[],
  opening: OpenOptions,
): Promise<Pick<LanguageModel, "info"> & Partial<Pick<LanguageModel, "device" | "notices">>> {
  if (settings.queue !== undefined)
    return { info: await identifyModel(settings, longestPrompt, opening) };
  const model = await openModel(inChild(settings), longestPrompt, 1, opening);
  await model.close();
  return model;
}

export function inChild(settings: CommonSettings): CommonSettings {
  return { ...settings, threads: settings.threads ?? 1 };
}

export function idleCoreNotices({ settings, device, host: { cores } }: RunInfo): string[] {
  const isCapped = device?.type === "cpu" && device.threads === 1 && !isHandedOut(settings);
  return isCapped && Math.min(cores, settings.parallel) > CORES_PER_PROCESS
    ? [
        `one process keeps about ${CORES_PER_PROCESS} of these ${cores} cores busy; --processes ${cores} uses them all`,
      ]
    : [];
}
