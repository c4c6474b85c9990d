import { existsSync, lstatSync, statSync } from "node:fs";
import { inputErrorAt } from "../../core/errors.ts";
import { type Made, madeFor } from "./made.ts";
import type { ConvertSettings } from "./settings.ts";
import { type Calling, openTrainer } from "./trainer.ts";

/** What needs no Python is refused before any is set up. */
function check(model: string, out: string): void {
  if (lstatSync(out, { throwIfNoEntry: false }))
    throw inputErrorAt({ file: out }, "already exists; choose another --out");
  if (/\.gguf$/i.test(model))
    throw inputErrorAt({ file: model }, "is a GGUF file already; run it with --model");
  if (existsSync(model) ? !statSync(model).isDirectory() : !/^\w.*\//.test(model))
    throw inputErrorAt(
      { file: model },
      "expected a folder, or a Hugging Face name like USER/MODEL",
    );
}

export async function convertModel(
  model: string,
  settings: ConvertSettings,
  calling: Calling,
): Promise<Made> {
  const { out, weights, revision } = settings;
  check(model, out);
  const run = await openTrainer("convert", settings, calling);
  const chosen = revision === undefined ? [] : [`--revision=${revision}`];
  await run(["convert", `--out=${out}`, `--weights=${weights}`, ...chosen, "--", model]);
  return madeFor(out, undefined, [], calling);
}
