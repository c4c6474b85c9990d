import type { z } from "zod";
import { decimal, toggle, whole } from "../io/fields.ts";
import { setting, text } from "../io/flag-help.ts";
import { seedSetting } from "./settings.ts";

/** Settings that every `soda data` command shares. */
export const dataSettings = {
  examples: setting(whole(1, 1e9).default(10_000), { value: "n", text: "how many" }),
  retryShare: setting(decimal(0, 1).default(0.04), {
    value: "share",
    text: "share of examples that follow a refused answer",
  }),
  vocabulary: setting(toggle().default(false), {
    text: "write the words worth one token each, not examples",
  }),
  seed: seedSetting,
  out: setting(text().optional(), {
    value: "file",
    text: "a new JSONL file (default: standard output)",
  }),
};

export type DataSettings = z.output<z.ZodObject<typeof dataSettings>>;
