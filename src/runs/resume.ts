import { join } from "node:path";
import { inputErrorAt } from "../core/errors.ts";
import { readStoredRun } from "../records/run-files.ts";
import { commandNamed } from "../tasks/registry.ts";
import { type Launch, withInputsFrom } from "./launch.ts";

/** The launch that a run folder records, to be run again with `resume`. */
export function readResume(folder: string): Launch {
  const { command: name, settings, workingFolder, continuedFrom } = readStoredRun(folder);
  const file = join(folder, "run.json");
  if (continuedFrom !== undefined)
    throw inputErrorAt({ file }, "comes from `soda replay --from-step`; run that again instead");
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
