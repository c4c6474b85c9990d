/** Settings that every run shares. Flags, launch files and the library all go through these. */
import type { z } from "zod";
import { decimal, oneOf, whole } from "../files/fields.ts";
import { mqttSettings } from "../sinks/mqtt-settings.ts";
import { setting, text } from "./setting.ts";

export const seedSetting = setting(whole(0, Number.MAX_SAFE_INTEGER).default(0), {
  value: "n",
  text: "seed of the whole run",
});

export const MAX_EPISODES = 10_000_000;
const DAY_S = 86_400;

/** Which model, and how it is run. */
export const modelSettings = {
  model: setting(text().optional(), {
    value: "model",
    text: "a bundled name or a .gguf file (default: the bundled model for this world)",
    input: true,
  }),
  temperature: setting(decimal(0, 10).default(0), { value: "t", text: "0 is greedy" }),
  maxTokens: setting(whole(1, 131_072).default(2048), {
    value: "n",
    text: "longest reply; one cut off here is truncated",
  }),
  contextSize: setting(whole(128, 1_048_576).optional(), {
    value: "n",
    text: "tokens of context per episode (default: what the run needs)",
  }),
  device: setting(oneOf(["auto", "cpu", "gpu", "cuda", "vulkan", "metal"]).default("auto"), {
    value: "name",
    text: "auto, cpu, gpu, cuda, vulkan or metal",
  }),
  threads: setting(whole(1, 512).optional(), {
    value: "n",
    text: "CPU threads for the model (default: by its size)",
  }),
};

export type ModelSettings = z.output<z.ZodObject<typeof modelSettings>>;

export const commonSettings = {
  policy: setting(oneOf(["model", "chain", "solver", "random"]).default("model"), {
    value: "name",
    text: "who decides: model, chain (the model, stage by stage), solver or random",
  }),
  guard: setting(oneOf(["strict", "retry", "constrained"]).default("strict"), {
    value: "name",
    text: "what follows an illegal answer: strict, retry or constrained",
  }),
  retries: setting(whole(1, 20).default(2), {
    value: "n",
    text: "further tries per step under the retry guard",
  }),
  ...modelSettings,
  seed: seedSetting,
  parallel: setting(whole(1, 256).default(1), { value: "n", text: "episodes in flight" }),
  stepTimeout: setting(decimal(0.001, DAY_S).default(600), {
    value: "seconds",
    text: "time allowed for one decision",
  }),
  episodeTimeout: setting(decimal(0.001, 7 * DAY_S).default(DAY_S), {
    value: "seconds",
    text: "time allowed for one episode",
  }),
  out: setting(text().optional(), {
    value: "folder",
    text: "the run folder; never overwrites a run (default: a new one under runs/)",
  }),
  ...mqttSettings,
};

export type CommonSettings = z.output<z.ZodObject<typeof commonSettings>>;

export function usesModel({ policy }: Pick<CommonSettings, "policy">): boolean {
  return policy === "model" || policy === "chain";
}
