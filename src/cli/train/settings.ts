import { z } from "zod";
import { decimal, oneOf, toggle, whole } from "../../io/fields.ts";
import { setting, text } from "../../io/flag-help.ts";

export const CPU_TORCH_INDEX = "https://download.pytorch.org/whl/cpu";
export const TASK_MINUTES = 5;

export const pythonSettings = z.strictObject({
  python: setting(text().optional(), {
    value: "path",
    text: "a Python of your own with the trainer's packages, so that nothing is installed (default: $SODA_PYTHON)",
  }),
  torchIndex: setting(text().optional(), {
    value: "url",
    text: `where CPU-only PyTorch comes from (default: $SODA_TORCH_INDEX, or ${CPU_TORCH_INDEX})`,
  }),
  yes: setting(toggle().default(false), { text: "do not ask before a download of over 1 GB" }),
});

export const trainSettings = z.strictObject({
  out: setting(text(), { value: "folder", text: "a new folder, or that of a run to resume" }),
  minutes: setting(decimal(0.01, 1e6).optional(), {
    value: "n",
    text: `the most time to train from scratch for (default: the recipe's, or ${TASK_MINUTES} for a task)`,
  }),
  steps: setting(whole(1, 1e9).optional(), {
    value: "n",
    text: "how many batches to train on (default: the recipe's)",
  }),
  seed: setting(whole(0, 2 ** 32 - 1).optional(), {
    value: "n",
    text: "seed of the weights and the data (default: the recipe's)",
  }),
  from: setting(text().optional(), {
    value: "model",
    text: "the weights to start from, such as an earlier --out, in place of the recipe's start_from",
  }),
  set: setting(z.array(text()).default([]), {
    value: "key=value",
    text: "replace a key of the recipe, as a line of TOML; repeatable",
    many: "repeated",
  }),
  ...pythonSettings.shape,
});

export const convertSettings = z.strictObject({
  out: setting(text().regex(/\.gguf$/, "expected a name that ends in .gguf"), {
    value: "file",
    text: "a new .gguf file",
  }),
  weights: setting(oneOf(["f16", "q8_0"]).default("f16"), {
    value: "type",
    text: "f16, or q8_0 for about half the size",
  }),
  revision: setting(text().optional(), {
    value: "name",
    text: "a branch, tag or commit on Hugging Face (default: main)",
  }),
  python: pythonSettings.shape.python,
});

export type PythonSettings = Partial<z.output<typeof pythonSettings>>;
export type TrainSettings = z.output<typeof trainSettings>;
export type ConvertSettings = z.output<typeof convertSettings>;
