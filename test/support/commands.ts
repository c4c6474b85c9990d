import { openRun } from "../../src/records/open-run.ts";
import { replayRun } from "../../src/records/replay.ts";
import { commandNamed } from "../../src/tasks/registry.ts";
import { scratch } from "./files.ts";

export const ORIGIN = { placeOf: ([key]: readonly PropertyKey[]) => ({ file: String(key) }) };

/** Runs a command in this process, into a folder of its own. */
export function run(name: string, settings: object, options = {}, resume = false): Promise<any> {
  return commandNamed(name, { file: "test" }).run(
    { out: scratch(), ...settings },
    ORIGIN,
    options,
    resume,
  );
}

export const mismatchesIn = async (folder: string) =>
  (await replayRun(await openRun(folder))).mismatches;
