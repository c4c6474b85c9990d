/** Puts the built-in parts, the observers and the ways of handing episodes out together. */

import { BUILT_IN_BACKENDS } from "../llm/backends.ts";
import { BUILT_IN_RIGS } from "../robot/rigs/open.ts";
import type { Plugin } from "../runs/plugins/plugin.ts";
import { BUILT_IN_POLICIES } from "../runs/plugins/policy.ts";
import { Registry } from "../runs/plugins/registry.ts";
import type { Runtime } from "../runs/runtime.ts";
import { BUILT_IN_TASKS } from "../tasks/index.ts";
import { watchOneRun } from "./watch.ts";

const BUILT_IN: Plugin = {
  policies: BUILT_IN_POLICIES,
  rigs: BUILT_IN_RIGS,
  models: BUILT_IN_BACKENDS,
};

/**
 * The built-in parts with the given plug-ins. Importing every task takes a quarter of a second, so
 * where `wanted` names a built-in one, and no plug-in could clash with another, only it is loaded.
 */
export async function loadRegistry(
  plugins: readonly (string | Plugin)[] = [],
  wanted = "",
): Promise<Registry> {
  const only = plugins.length === 0 && BUILT_IN_TASKS.get(wanted);
  const tasks = await Promise.all(
    (only ? [only] : [...BUILT_IN_TASKS.values()]).map((load) => load()),
  );
  return new Registry([{ plugin: { ...BUILT_IN, tasks } }]).with(plugins);
}

/** The broker, the page and Redis each load only for a run that asks for them. */
export function runtimeOf(registry: Registry, watcher = watchOneRun): Runtime {
  return {
    registry,
    observers: [
      async (settings, supervisor, emit) =>
        settings.mqtt === undefined
          ? undefined
          : (await import("../runs/mqtt-sink.ts")).openMqtt(
              settings.mqtt,
              settings,
              supervisor,
              emit,
            ),
      watcher,
    ],
    async handOut(prepared, announcement, supervisor) {
      const { queue } = prepared.settings;
      if (queue !== undefined)
        return (await import("../runs/queue/coordinator.ts")).Coordinator.open(
          queue,
          announcement,
          supervisor,
        );
      const { openProcesses } = await import("../runs/queue/processes.ts");
      return openProcesses(
        new URL("./child.js", import.meta.url),
        prepared,
        announcement,
        supervisor.signal,
      );
    },
  };
}
