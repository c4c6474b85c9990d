/** Opens a run folder with its task, or with what was stored alone where that is not loaded. */

import { basename, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../core/errors.ts";
import { type Outcome, USUAL_SUCCESSES } from "../../core/outcomes.ts";
import type { Picture } from "../../core/picture.ts";
import type { StepRecord } from "../../core/rows.ts";
import type { Origin } from "../../io/fields.ts";
import { type Figure, summaryFigures } from "../../records/figures.ts";
import type { PluginInfo, RunFile, RunSummary } from "../../records/format.ts";
import type { StoredEpisode } from "../../records/read-episodes.ts";
import { holdsRun, readStoredRun } from "../../records/run-files.ts";
import type { OpenRun, StoredRules, StoredTask } from "../../records/stored-task.ts";
import type { CommonSettings } from "../settings.ts";
import { holdsSweep, readSweep, runsOf } from "../sweeps/plan.ts";
import { teacherCorrector } from "./data.ts";
import { Registry } from "./registry.ts";
import { parseTaskSettings } from "./settings.ts";
import { type AnyRulesTask, type AnyTask, isStudy } from "./task.ts";
import { restoreIn, worldOf } from "./world.ts";

type Run = RunFile<CommonSettings>;

const asJson = (value: unknown): unknown => JSON.parse(JSON.stringify(value));

function rulesOf(task: AnyRulesTask, run: Run): StoredRules {
  const world = worldOf(task, run.settings);
  const restore = restoreIn(task);
  // A body may sense another state than the rules predict.
  const isSensed = task.body !== undefined || run.settings.body !== undefined;
  return {
    world,
    stateAt: (_, { state }) => restore(state),
    contradiction({ steps }, { step }, after) {
      const next = steps[step + 1];
      return !next || isSensed || isDeepStrictEqual(asJson(world.record(after)), next.state)
        ? undefined
        : "the next step's state does not follow from this action";
    },
    endsAsRecorded({ record }, last) {
      if (isSensed || record?.steps === 0) return true;
      const ending = last === undefined ? undefined : world.ending(last);
      const outcome = record?.outcome ?? "";
      return ending ? ending.outcome === outcome : !successesOf(task).includes(outcome);
    },
    ...task.replay?.(run),
  };
}

export const successesOf = (task: AnyTask | undefined): readonly Outcome[] =>
  task?.successes ?? USUAL_SUCCESSES;

export function figuresOf(task: AnyTask | undefined, summary: RunSummary): Figure[] {
  return summaryFigures(summary, task?.summarize?.(summary) ?? [], task?.successLabel?.(summary));
}

export function pictureIn(
  task: AnyRulesTask,
  state: unknown,
  step: StepRecord,
): Picture | undefined {
  return task.picture?.(state, step) ?? (task.draw && { text: task.draw(state) });
}

/** The picture of a state that no stored step has observed: the one in flight, or the last. */
export function pictureBetweenSteps(
  task: AnyRulesTask,
  state: unknown,
  place: Pick<StepRecord, "episode" | "step"> & { readonly action?: string | null | undefined },
): Picture | undefined {
  const latencyMs = { observe: 0, orient: 0, decide: 0, act: 0 };
  const blank = { state: {}, prompt: [], reply: "", latencyMs };
  try {
    return pictureIn(task, state, { ...blank, ...place, action: place.action ?? null });
  } catch {
    // A task need not be able to draw a state that has ended.
    return undefined;
  }
}

function lastPicture(
  task: AnyRulesTask,
  { world, ...rules }: StoredRules,
  whole: StoredEpisode,
): Picture | undefined {
  const last = whole.steps.at(-1);
  if (!last || last.action === null) return undefined;
  const state = rules.stateAt(whole, last);
  const { action } = world.parse(`Act: ${last.action}`, state);
  if (action === undefined || world.spell(action) !== last.action) return undefined;
  const place = { episode: whole.episode, step: whole.steps.length };
  const picture = pictureBetweenSteps(task, world.apply(state, action), place);
  // Once a question is answered, there is nothing more to show.
  return picture?.isWrong === undefined ? picture : undefined;
}

function pluginNotices(run: Run, task: AnyTask | undefined, registry: Registry): string[] {
  if (!task)
    return [
      `The plug-in of the task ${run.command} is not loaded, so this is what the run stored.`,
    ];
  const hasChanged = ({ name, sha256 }: PluginInfo): boolean =>
    registry.plugins.some((info) => info.name === name && info.sha256 !== sha256);
  return (run.plugins ?? [])
    .filter(hasChanged)
    .map(({ name }) => `The plug-in ${name} has changed since this run.`);
}

function storedTask(run: Run, folder: string, registry: Registry): StoredTask {
  const task = registry.tasks.get(run.command);
  const [study, loop] = task && isStudy(task) ? [task, undefined] : [undefined, task];
  const rules = loop && rulesOf(loop, run);
  const corrector =
    loop?.openCorrector?.bind(loop) ?? (loop?.teacher && teacherCorrector.bind(undefined, loop));
  return {
    rules,
    openAudit: study && (async () => study.audit(run, folder)),
    successes: run.successes ?? successesOf(task),
    regretUnit: loop?.regretUnit ?? "",
    notices: pluginNotices(run, task, registry),
    pictureOf(episode, step) {
      if (step.isCall) return undefined;
      const drawn =
        step.picture ?? (loop && rules && pictureIn(loop, rules.stateAt(episode, step), step));
      return drawn ?? { text: JSON.stringify(step.state, null, 1) };
    },
    recapOf(episode) {
      const { lines = [], picture } = task?.recap?.(episode, run) ?? {};
      // An episode that ended on a refusal ends on that step's own picture.
      if (episode.steps.at(-1)?.action === null) return { lines };
      return { lines, picture: picture ?? (loop && rules && lastPicture(loop, rules, episode)) };
    },
    openCell: async () => task?.cell?.(run),
    headline: (summary) => task?.headline?.(summary) ?? [],
    openScorer: async () => task?.scorer?.(run, folder),
    figures: (summary) => figuresOf(task, summary),
    panels: async (summary, sample) =>
      (await task?.report?.({ run, folder, summary, sample })) ?? [],
    tables: task?.tables?.bind(task),
    openScene: async (timeline) => task?.scene?.(run, folder, timeline),
    openCorrector: corrector && (async () => corrector(run.settings)),
  };
}

/** A plug-in's schema may turn what is stored into other values, so it reads its settings again. */
async function withParsedSettings(run: Run, folder: string, registry: Registry): Promise<Run> {
  const task = registry.tasks.get(run.command);
  if (!task || !registry.isFromPlugin("tasks", task.name)) return run;
  const origin: Origin = {
    placeOf: (path) => ({ file: `${join(folder, "run.json")}, settings.${path.join(".")}` }),
  };
  return { ...run, settings: (await parseTaskSettings(task, run.settings, origin)).settings };
}

export async function openRun(folder: string, registry: Registry): Promise<OpenRun> {
  const run = readStoredRun(folder) as unknown as Run;
  const task = storedTask(await withParsedSettings(run, folder, registry), folder, registry);
  return { folder, name: basename(resolve(folder)), run, task };
}

/** A sweep's folder stands for the runs that it has started. */
export async function openRuns(folders: readonly string[], registry: Registry): Promise<OpenRun[]> {
  const runs = folders.flatMap((folder) =>
    holdsSweep(folder)
      ? runsOf(readSweep(folder))
          .map(({ name }) => join(folder, name))
          .filter(holdsRun)
      : folder,
  );
  if (runs.length === 0) throw new InputError(`${folders.join(", ")}: no run has started`);
  return Promise.all(runs.map((folder) => openRun(folder, registry)));
}
