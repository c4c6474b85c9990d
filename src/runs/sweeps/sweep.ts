import { join, resolve } from "node:path";
import { inputErrorAt } from "../../core/errors.ts";
import type { Origin } from "../../io/fields.ts";
import { isServer } from "../../llm/backends.ts";
import { identifyModel } from "../../llm/open.ts";
import { type ModelSettings, modelSettings } from "../../llm/settings.ts";
import { type Comparison, compare, type Measures, readMeasures } from "../../records/compare.ts";
import type { RunSummary } from "../../records/format.ts";
import { holdsRun, readStoredRun } from "../../records/run-files.ts";
import { RunFolder, refuseExistingRun } from "../../records/run-folder.ts";
import { refuseHandingOut } from "../hand-out.ts";
import { withInputsFrom } from "../launch.ts";
import { openRun } from "../plugins/stored.ts";
import { type Launch, prepareRun } from "../prepare.ts";
import { runLaunch } from "../run.ts";
import type { RunOptions, Runtime } from "../runtime.ts";
import { storable } from "../settings.ts";
import {
  contrastsOf,
  readSweep,
  runsOf,
  SWEEP_FILE,
  type SweepPlan,
  type SweepRun,
} from "./plan.ts";

/** A sweep's `summary.json`. */
export interface SweepSummary {
  readonly status: RunSummary["status"];
  readonly fault?: string;
  readonly folder: string;
  readonly runs: readonly (SweepRun & { readonly summary: RunSummary })[];
  /** The run `to` minus the run `from`. They differ in `key` only. */
  readonly differences: readonly (Comparison & {
    readonly key: string;
    readonly from: string;
    readonly to: string;
  })[];
}

/** A task's default model can change between releases, and a sweep keeps the one it began with. */
function modelBegunWith(plan: SweepPlan, folder: string): string | undefined {
  return runsOf(plan)
    .map(({ name }) => join(folder, name))
    .filter(holdsRun)
    .map((run) => readStoredRun(run).settings.model)
    .find((model) => typeof model === "string");
}

/** Every run is checked before the first starts. With `resumed`, that folder is finished. */
export async function runSweep(
  runtime: Runtime,
  plan: SweepPlan,
  origin: Origin,
  options: RunOptions = {},
  resumed?: string,
): Promise<SweepSummary> {
  const { registry } = runtime;
  const task = registry.task(plan.command, origin.placeOf(["command"]));
  const settingsOf = ({ varies }: SweepRun): Launch["settings"] => {
    const settings = { ...plan.shared, ...varies };
    return resumed === undefined ? settings : withInputsFrom(plan.workingFolder, task, settings);
  };
  const defaultModel = resumed === undefined ? undefined : modelBegunWith(plan, resumed);
  const launch = { task, origin, defaultModel };
  let out = resumed;
  const checked = new Set<string>();
  for (const run of runsOf(plan)) {
    const prepared = await prepareRun(registry, { ...launch, settings: settingsOf(run) });
    const { settings } = prepared;
    refuseHandingOut(prepared);
    out ??= settings.out;
    if (!prepared.usesModel || settings.model === undefined) continue;
    // A file is the same under any settings, but a server may refuse some.
    const asked = isServer(settings.model)
      ? JSON.stringify(
          Object.keys(modelSettings).map((key) => settings[key as keyof ModelSettings]),
        )
      : `${settings.model} ${settings.draftModel}`;
    if (checked.has(asked)) continue;
    await identifyModel(settings, prepared.longestPrompt, {
      ...options,
      backends: prepared.registry.models,
    });
    checked.add(asked);
  }
  if (resumed === undefined && out !== undefined) refuseExistingRun(out);
  const folder = new RunFolder(out, "sweep");
  try {
    if (resumed === undefined) {
      // Another process may have started a sweep here since we looked.
      refuseExistingRun(folder.path);
      folder.write(SWEEP_FILE, { ...plan, shared: storable(plan.shared) });
    }
    options.onEvent?.({ type: "folder", folder: resolve(folder.path) });
    const runs: SweepSummary["runs"][number][] = [];
    for (const run of runsOf(plan)) {
      const place = join(folder.path, run.name);
      const recorded = holdsRun(place) ? readStoredRun(place) : undefined;
      // `auto` may come to another number now.
      const kept = recorded && { parallel: recorded.settings.parallel };
      const settings = { ...settingsOf(run), ...kept, out: place };
      const summary = await runLaunch(
        runtime,
        { ...launch, settings, recorded },
        options,
        recorded !== undefined,
      );
      runs.push({ ...run, summary });
      if (summary.status !== "finished") break;
    }
    const measuresOf = async ({ name }: SweepRun): Promise<Measures> =>
      readMeasures(await openRun(join(folder.path, name), registry));
    const differences: SweepSummary["differences"][number][] = [];
    for (const { key, from, to } of contrastsOf(plan)) {
      if (!runs.some(({ name }) => name === to.name)) continue;
      const comparison = compare(await measuresOf(from), await measuresOf(to));
      differences.push({ key, from: from.name, to: to.name, ...comparison });
    }
    const { status = "finished", fault } = runs.at(-1)?.summary ?? {};
    const summary = {
      status,
      ...(fault && { fault }),
      folder: resolve(folder.path),
      runs,
      differences,
    };
    folder.write("summary.json", summary);
    return summary;
  } finally {
    folder.close();
  }
}

export function resumeSweep(
  runtime: Runtime,
  folder: string,
  options?: RunOptions,
): Promise<SweepSummary> {
  const file = join(folder, SWEEP_FILE);
  const origin: Origin = { placeOf: (path) => ({ file: `${file}, ${path.join(".")}` }) };
  const plan = readSweep(folder);
  const registry = runtime.registry.asRecorded(plan.plugins, { file: folder });
  return runSweep({ ...runtime, registry }, plan, origin, options, folder);
}

export function requireSweep(plan: SweepPlan | undefined, file: string): SweepPlan {
  if (plan) return plan;
  throw inputErrorAt({ file }, "lists no values to sweep");
}
