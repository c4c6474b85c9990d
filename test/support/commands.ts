import { loadRegistry, runtimeOf } from "../../src/cli/runtime.ts";
import { replayRun } from "../../src/records/replay.ts";
import { openRun as openWith } from "../../src/runs/plugins/stored.ts";
import { runLaunch } from "../../src/runs/run.ts";
import { scratch } from "./files.ts";

export const ORIGIN = { placeOf: ([key]: readonly PropertyKey[]) => ({ file: String(key) }) };
export const BUILT_INS = await loadRegistry();
export const RUNTIME = runtimeOf(BUILT_INS);

/** Runs a built-in task in this process, into a folder of its own. */
export function run(name: string, settings: object, options = {}, resume = false): Promise<any> {
  const task = BUILT_INS.task(name, { file: "test" });
  const launch = { task, settings: { out: scratch(), ...settings }, origin: ORIGIN };
  return runLaunch(RUNTIME, launch, options, resume);
}

export const openRun = (folder: string) => openWith(folder, BUILT_INS);

export const mismatchesIn = async (folder: string) =>
  (await replayRun(await openRun(folder))).mismatches;
