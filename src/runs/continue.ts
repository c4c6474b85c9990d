import { resolve } from "node:path";
import { InputError } from "../core/errors.ts";
import type { Origin } from "../io/fields.ts";
import type { RunSummary } from "../records/format.ts";
import type { StoredEpisode } from "../records/read-episodes.ts";
import { needsPlugin, type OpenRun } from "../records/stored-task.ts";
import { withInputsFrom } from "./launch.ts";
import type { Loop } from "./loop.ts";
import type { Plan } from "./plugins/plan.ts";
import type { AnyRulesTask } from "./plugins/task.ts";
import { prepareRun } from "./prepare.ts";
import { runPrepared } from "./run.ts";
import type { RunOptions, Runtime } from "./runtime.ts";

/** A new run of one episode, which starts from the state that a recorded step observed. */
export async function continueFrom(
  runtime: Runtime,
  open: OpenRun,
  from: StoredEpisode,
  stepNumber: number,
  flags: { readonly model?: string | undefined },
  origin: Origin,
  options: RunOptions,
): Promise<RunSummary> {
  const {
    folder,
    run,
    task: { rules, openAudit },
  } = open;
  if (openAudit)
    throw new InputError(`--from-step: a ${run.command} episode has no steps to go on from`);
  if (!rules) throw needsPlugin(open);
  const { episode, steps } = from;
  const step = steps[stepNumber];
  if (!step)
    throw new InputError(
      `--from-step: episode ${episode} has ${steps.length} steps, counted from 0`,
    );
  const task = runtime.registry.task(run.command, { file: folder }) as AnyRulesTask;
  const settings = {
    ...withInputsFrom(run.workingFolder, task, run.settings),
    ...task.forContinuing,
    out: undefined,
    body: undefined,
    mqtt: undefined,
    queue: undefined,
    processes: 1,
    watch: false,
    ...(flags.model !== undefined && {
      policy: "model",
      draftModel: undefined,
      serverModel: undefined,
      serverParam: undefined,
    }),
    ...flags,
  };
  const prepared = await prepareRun(runtime.registry, { task, settings, origin });
  const loop = prepared.loop as Loop;
  const observed = rules.stateAt(from, step);
  // A stored state may lack what only the start knows, such as a puzzle's solution.
  const start = task.record
    ? { ...(loop.startOf({ episode, cue: from.record?.cue }) as object), ...(observed as object) }
    : observed;
  const { schedule: _, ...own } = loop.plan;
  const plan: Plan<unknown, unknown> = {
    ...own,
    hasBaseline: false,
    facts: (finished) =>
      own.facts?.({ ...finished, record: { ...finished.record, episode } }) ?? {},
  };
  const continuedFrom = { folder: resolve(folder), episode, step: stepNumber };
  return runPrepared(
    runtime,
    {
      ...prepared,
      episodes: 1,
      about: { ...prepared.about, continuedFrom },
      plan,
      loop: { ...loop, plan, body: undefined, startOf: () => start },
    },
    options,
  );
}
