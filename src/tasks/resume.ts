import { join } from "node:path";
import { readStoredRun } from "../runs/stored-run.ts";
import { type Launch, withInputsFrom } from "./launch.ts";
import { commandNamed } from "./registry.ts";

/** The launch that a run folder records, to be run again with `resume`. */
export function readResume(folder: string): Launch {
  const { command: name, settings, workingFolder } = readStoredRun(folder);
  const file = join(folder, "run.json");
  const command = commandNamed(name, { file });
  return {
    command,
    settings: {
      ...Object.fromEntries(withInputsFrom(workingFolder, command, settings)),
      out: folder,
    },
    origin: { placeOf: (path) => ({ file: `${file}, settings.${path.join(".")}` }) },
  };
}
