/** Checks a run's settings and input files, and runs nothing. */

import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { longestOf, type Message } from "../core/contracts.ts";
import { InputError, inputErrorAt, type Place } from "../core/errors.ts";
import type { ModelInfo } from "../core/model.ts";
import { fingerprint, Random } from "../core/random.ts";
import { canonicalKey, type Origin } from "../io/fields.ts";
import { mismatchNotices } from "../llm/open.ts";
import type { Job, Loop } from "./loop.ts";
import type { PlanBase } from "./plugins/plan.ts";
import type { PolicyMaker } from "./plugins/policy.ts";
import { Registry } from "./plugins/registry.ts";
import { parseTaskSettings, type TaskSettings } from "./plugins/settings.ts";
import { type AnyRulesTask, type AnyTask, isStudy, type Parts } from "./plugins/task.ts";
import { worldOf } from "./plugins/world.ts";
import type { CommonSettings } from "./settings.ts";

/** A task and the settings that it was given, as yet unchecked. */
export interface Launch {
  readonly task: AnyTask;
  readonly settings: Readonly<Record<string, unknown>>;
  readonly origin: Origin;
  readonly recorded?: Parts["recorded"];
  /** Stands in for the task's own, where the settings name no model. */
  readonly defaultModel?: string | undefined;
}

/** A task made ready for one run. */
export interface Prepared extends TaskSettings {
  readonly registry: Registry;
  readonly task: AnyTask;
  readonly plan: PlanBase;
  /** Missing for a study, whose plan plays its episodes. */
  readonly loop: Loop | undefined;
  readonly policy: PolicyMaker;
  readonly episodes: number;
  readonly usesModel: boolean;
  readonly isPhysical: boolean;
  readonly about: object;
  /** Empty where no model is used. */
  readonly longestPrompt: readonly Message[];
  notices(model: ModelInfo | undefined): string[];
}

export const FROM_CODE: Origin = { placeOf: (path) => ({ file: ["settings", ...path].join(".") }) };

const USUAL_EPISODES = 10;
/** Starts that are measured to find a long prompt. The context has room for one that grows. */
const MEASURED_STARTS = 8;

const partsOf = ({ rigs, models }: Registry, recorded: Parts["recorded"]): Parts => ({
  rigs,
  models,
  recorded,
});

function named<Part>(
  parts: ReadonlyMap<string, Part>,
  given: string,
  place: Place,
): [string, Part] {
  const name = canonicalKey(given.trim(), [...parts.keys()]);
  const part = parts.get(name);
  if (part) return [name, part];
  const expected =
    parts.size > 0 ? `one of ${[...parts.keys()].join(", ")}` : "one that a --plugin gives";
  throw inputErrorAt(place, `expected ${expected}, got ${JSON.stringify(given)}`);
}

function longestStart({ world, plan, startOf }: Loop, episodes: number): Message[] {
  const prompts: Message[][] = [];
  try {
    for (let episode = 0; episode < Math.min(episodes, MEASURED_STARTS); episode++)
      prompts.push(world.describe(startOf({ episode, cue: plan.schedule?.next([], 0) })));
  } catch {
    // It becomes that episode's fault, once those before it are stored.
  }
  return longestOf([[{ role: "user", content: "?" }], ...prompts]);
}

function inputsOf(task: AnyTask, settings: object): object {
  const paths = (task.inputs ?? []).flatMap((key) => Reflect.get(settings, key) ?? []) as string[];
  const hashes = paths.map((file) => {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) throw inputErrorAt({ file }, "no such file");
    return stats.isFile() ? createHash("sha256").update(readFileSync(file)).digest("hex") : "";
  });
  return hashes.length > 0 ? { inputsSha256: fingerprint(hashes) } : {};
}

async function prepareLoop(
  task: AnyRulesTask,
  settings: CommonSettings,
  registry: Registry,
  { origin, recorded }: Launch,
): Promise<Loop> {
  const body =
    settings.body === undefined
      ? task.body
      : named(registry.bodies, settings.body, origin.placeOf(["body"]))[1];
  if (body && !body.isSimulated && settings.parallel > 1)
    throw inputErrorAt(origin.placeOf(["parallel"]), "there is one real body, so it must be 1");
  const plan = (await task.prepare?.(settings, partsOf(registry, recorded))) ?? {};
  if (!plan.start && !task.start)
    throw new InputError(`task ${task.name}: neither it nor its plan has a start`);
  if (settings.policy === "solver" && !task.teacher && !plan.open)
    throw inputErrorAt(
      origin.placeOf(["policy"]),
      `the task ${task.name} has no teacher, so it has no solver`,
    );
  const startOf = ({ episode, cue }: Job): unknown =>
    plan.start
      ? plan.start(episode, cue)
      : task.start?.(settings, new Random("task", task.name, settings.seed, episode), episode);
  const loop = { task, settings, plan, world: worldOf(task, settings), body, startOf };
  return settings.prompts === undefined
    ? loop
    : (await import("./prompts.ts")).withPrompts(loop, settings.prompts);
}

export async function prepareRun(known: Registry, launch: Launch): Promise<Prepared> {
  const { origin } = launch;
  const parsed = await parseTaskSettings(launch.task, launch.settings, origin);
  const waitMs = parsed.settings.stepTimeout * 1000;
  const registry = known.within({
    waitMs,
    blockMs: Math.min(waitMs, parsed.settings.pluginTimeout * 1000),
  });
  const task = registry.task(launch.task.name, origin.placeOf(["command"]));
  const policies = [...registry.policies].filter(
    ([name]) => !isStudy(task) || name === "model" || name === "solver",
  );
  const [policy, maker] = named(
    new Map(policies),
    parsed.settings.policy,
    origin.placeOf(["policy"]),
  );
  const given = { ...parsed.settings, policy };
  const inputs = inputsOf(task, given);

  const study = isStudy(task)
    ? await task.prepare(given, partsOf(registry, launch.recorded))
    : undefined;
  const usesModel = study?.usesModel ?? maker.usesModel;
  if (study && !usesModel && given.model !== undefined)
    throw new InputError("--model needs --policy model");
  const settings = {
    ...given,
    model: given.model ?? (usesModel ? (launch.defaultModel ?? task.defaults?.model) : undefined),
  };
  const loop = isStudy(task) ? undefined : await prepareLoop(task, settings, registry, launch);
  const plan: PlanBase = study ?? loop?.plan ?? {};
  const asked = task.countedBy === undefined ? settings.episodes : undefined;
  const episodes = Math.min(plan.episodes ?? asked ?? USUAL_EPISODES, asked ?? Infinity);
  return {
    registry,
    task,
    settings,
    storable: { ...parsed.storable, policy, model: settings.model },
    fillsDevice: parsed.fillsDevice,
    plan,
    loop,
    policy: maker,
    episodes,
    usesModel,
    isPhysical: plan.isPhysical === true || (loop?.body !== undefined && !loop.body.isSimulated),
    about: { ...inputs, ...plan.about },
    longestPrompt: plan.longestPrompt ?? (loop && usesModel ? longestStart(loop, episodes) : []),
    notices: (model) => [
      ...(model
        ? mismatchNotices(model, {
            name: task.variantOf ?? task.name,
            promptVersion: task.promptVersion ?? 1,
          })
        : []),
      ...((model && plan.modelNotices?.(model)) ?? []),
      ...(plan.notices ?? []),
      ...(episodes < (asked ?? 0)
        ? [`the task has only ${episodes} episodes under these settings`]
        : []),
    ],
  };
}
