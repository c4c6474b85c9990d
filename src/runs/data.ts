import type { z } from "zod";
import { decimal, toggle, whole } from "../io/fields.ts";
import { setting, text } from "../io/flag-help.ts";
import { seedSetting } from "./settings.ts";

/** Settings that every `soda data` command shares. */
export const dataSettings = {
  examples: setting(whole(1, 1e9).default(10_000), {
    value: "n",
    text: "how many examples to write",
  }),
  retryShare: setting(decimal(0, 1).default(0.04), {
    value: "share",
    text: "the share of examples in which the model is asked again after a refused answer",
  }),
  vocabulary: setting(toggle().default(false), {
    text: "in place of examples, write the words that a new model should have as single tokens",
  }),
  seed: seedSetting,
  out: setting(text().optional(), {
    value: "file",
    text: "the file to write, which must be new (default: standard output)",
  }),
};

export type DataSettings = z.output<z.ZodObject<typeof dataSettings>>;
