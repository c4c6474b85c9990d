import { z } from "zod";
import { whole } from "../../io/fields.ts";
import { setting, text } from "../../io/flag-help.ts";
import { commonSettings } from "../../runs/settings.ts";
import { SAMPLE_MODEL } from "../../tasks/index.ts";

export const benchSettings = z.strictObject({
  model: setting(text().default(SAMPLE_MODEL), {
    value: "model",
    text: "a bundled name, a .gguf file or an hf: URI",
  }),
  llamaServer: setting(text().default("llama-server"), { value: "path", text: "the program" }),
  rounds: setting(whole(1, 1000).default(5), { value: "n", text: "turns that each side gets" }),
  trials: setting(whole(1, 10_000).default(32), { value: "n", text: "fresh mazes in each round" }),
  parallel: setting(whole(2, 256).default(16), { value: "n", text: "most episodes in flight" }),
  maxTokens: setting(whole(1, 131_072).default(256), { value: "n", text: "longest reply" }),
  device: commonSettings.device,
  seed: commonSettings.seed,
});

export type BenchSettings = z.output<typeof benchSettings>;
