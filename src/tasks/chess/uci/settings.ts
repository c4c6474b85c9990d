import { z } from "zod";
import { toggle, whole } from "../../../io/fields.ts";
import { setting } from "../../../io/flag-help.ts";
import { modelSettings } from "../../../llm/settings.ts";
import { commonSettings, seedSetting } from "../../../runs/settings.ts";
import { hintSettings } from "../settings.ts";

export const MAX_OVERHEAD_MS = 5000;

export const uciSettings = z.strictObject({
  ...modelSettings,
  seed: seedSetting,
  ...hintSettings,
  guard: setting(commonSettings.guard.unwrap().default("constrained"), {
    value: "name",
    text: "what follows an illegal answer: constrained, or retry or strict, which can forfeit",
  }),
  retries: commonSettings.retries,
  moveOverhead: setting(whole(0, MAX_OVERHEAD_MS).default(50), {
    value: "ms",
    text: "time kept back from each move for it to reach the GUI or match runner",
  }),
  score: setting(toggle().default(false), {
    text: "report the material balance as a score, for hosts that demand one",
  }),
});

export type UciSettings = z.output<typeof uciSettings>;
