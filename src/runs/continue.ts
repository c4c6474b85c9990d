import { resolve } from "node:path";
import { InputError } from "../core/errors.ts";
import type { Origin } from "../io/fields.ts";
import type { OpenRun } from "../records/open-run.ts";
import type { StoredEpisode } from "../records/read-episodes.ts";
import type { RunSummary } from "./events.ts";
import { withInputsFrom } from "./launch.ts";
import { type RunOptions, runTask } from "./run.ts";
import type { AnyTask } from "./task.ts";

/** A new run of one episode, which starts from the state that a recorded step observed. */
export async function continueFrom(
  { folder, run, command, stored }: OpenRun,
  from: StoredEpisode,
  stepNumber: number,
  flags: { readonly model?: string | undefined },
  origin: Origin,
  options: RunOptions,
): Promise<RunSummary> {
  const { episode, steps } = from;
  const step = steps[stepNumber];
  if (!step)
    throw new InputError(
      `--from-step: episode ${episode} has ${steps.length} steps, counted from 0`,
    );
  const { settings, task } = await command.prepare(
    {
      ...Object.fromEntries(withInputsFrom(run.workingFolder, command, run.settings)),
      ...stored.forContinuing,
      out: undefined,
      mqtt: undefined,
      queue: undefined,
      processes: 1,
      watch: false,
      ...(flags.model !== undefined && { policy: "model", serverModel: undefined }),
      ...flags,
    },
    origin,
  );
  const setup = task.setup(episode);
  const start = { ...(setup.start as object), ...(stored.stateAt(from, step) as object) };
  const continued: AnyTask = {
    ...task,
    episodes: 1,
    baseline: undefined,
    about: { ...task.about, continuedFrom: { folder: resolve(folder), episode, step: stepNumber } },
    setup: () => ({ ...setup, start }),
    factsOf: (own, finished) =>
      task.factsOf(own, { ...finished, record: { ...finished.record, episode } }),
  };
  return runTask(continued, settings, options);
}
