/** The tasks, policies, bodies, rigs and model back ends that a process knows, by name. */

import { InputError, inputErrorAt, type Place } from "../../core/errors.ts";
import { canonicalKey } from "../../io/fields.ts";
import type { ModelBackend } from "../../llm/backends.ts";
import type { PluginInfo } from "../../records/format.ts";
import type { RigDriver } from "../../robot/rig.ts";
import type { BodyDriver } from "./body.ts";
import { expecting, INSPECTORS, taskInspector } from "./inspect.ts";
import type { Loaded } from "./load.ts";
import { wholeBackend } from "./model.ts";
import type { Plugin } from "./plugin.ts";
import { makerOf, type PolicyMaker } from "./policy.ts";
import type { AnyRulesTask, AnyTask, Parts } from "./task.ts";
import { type Inspector, type TimeLimits, Watch } from "./watch.ts";

const USUAL_LIMITS: TimeLimits = { blockMs: 10_000, waitMs: 600_000 };

const NOUNS = {
  tasks: "task",
  policies: "policy",
  bodies: "body",
  rigs: "rig",
  models: "back end",
} as const;
type Kind = keyof typeof NOUNS;

/** A plug-in's parts are watched, and the built-in ones are trusted. Otherwise they are alike. */
export class Registry implements Parts {
  readonly tasks = new Map<string, AnyTask>();
  readonly policies = new Map<string, PolicyMaker>();
  readonly bodies = new Map<string, BodyDriver>();
  readonly rigs = new Map<string, RigDriver>();
  readonly models = new Map<string, ModelBackend>();
  readonly loaded: readonly Loaded[];
  readonly #sources = new Map<string, PluginInfo | undefined>();

  constructor(loaded: readonly Loaded[], limits = USUAL_LIMITS) {
    // The same file may be named twice, as by a launch file and a flag.
    this.loaded = loaded.filter(
      ({ info }, i) =>
        !info || loaded.findIndex((other) => other.info?.sha256 === info.sha256) === i,
    );
    for (const { plugin, info } of this.loaded) {
      const take = <Part>(kind: Kind, name: string, part: Part, inspect: Inspector): Part => {
        const label = `${NOUNS[kind]} ${name}`;
        if (this.#sources.has(label))
          throw new InputError(
            `plug-in ${info?.name}: ${this.#sources.get(label)?.name ?? "SODA"} already has a ${label}`,
          );
        this.#sources.set(label, info);
        return info
          ? new Watch(`plug-in ${info.name}, ${label}`, limits, inspect).over(part, "decide")
          : part;
      };
      for (const task of plugin.tasks ?? [])
        this.tasks.set(
          task.name,
          take("tasks", task.name, task, taskInspector(task as AnyRulesTask)),
        );
      for (const [name, policy] of Object.entries(plugin.policies ?? {}))
        this.policies.set(
          name,
          makerOf(
            take(
              "policies",
              name,
              policy,
              typeof policy === "function" ? INSPECTORS.policies : expecting({}),
            ),
          ),
        );
      for (const [name, body] of Object.entries(plugin.bodies ?? {}))
        this.bodies.set(name, take("bodies", name, body, INSPECTORS.bodies));
      for (const [name, rig] of Object.entries(plugin.rigs ?? {}))
        this.rigs.set(name, take("rigs", name, rig, INSPECTORS.rigs));
      for (const [name, backend] of Object.entries(plugin.models ?? {}))
        this.models.set(
          name.toLowerCase(),
          wholeBackend(take("models", name, backend, INSPECTORS.models)),
        );
    }
  }

  get plugins(): PluginInfo[] {
    return this.loaded.flatMap(({ info }) => info ?? []);
  }

  isFromPlugin(kind: Kind, name: string): boolean {
    return this.#sources.get(`${NOUNS[kind]} ${name}`) !== undefined;
  }

  async with(plugins: readonly (string | Plugin)[]): Promise<Registry> {
    if (plugins.length === 0) return this;
    const { loadPlugins } = await import("./load.ts");
    return new Registry([...this.loaded, ...(await loadPlugins(plugins))]);
  }

  within(limits: TimeLimits): Registry {
    return new Registry(this.loaded, limits);
  }

  /** With just the plug-ins that a run recorded. Throws where one of them is missing or has changed. */
  asRecorded(recorded: readonly PluginInfo[] = [], place: Place): Registry {
    for (const { name, sha256 } of recorded) {
      if (this.plugins.some((info) => info.sha256 === sha256)) continue;
      const cause = this.plugins.some((info) => info.name === name)
        ? `the plug-in ${name} has changed since the run began`
        : `needs the plug-in ${name}, which is never loaded unasked; give it with --plugin`;
      throw inputErrorAt(place, cause);
    }
    const isRecorded = ({ info }: Loaded): boolean =>
      !info || recorded.some(({ sha256 }) => sha256 === info.sha256);
    return new Registry(this.loaded.filter(isRecorded));
  }

  /** In any letter case. */
  task(name: string, place: Place): AnyTask {
    const task = this.tasks.get(canonicalKey(name, [...this.tasks.keys()]));
    if (task) return task;
    throw inputErrorAt(
      place,
      `no task is named ${name}; there are ${[...this.tasks.keys()].join(", ")}, and --plugin adds others`,
    );
  }
}
