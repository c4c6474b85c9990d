import { z } from "zod";
import { decimal, oneOf, toggle, whole } from "../io/fields.ts";
import { setting, text } from "../io/flag-help.ts";
import { serverParams } from "./server/params.ts";

/** Which model, and how it is run. */
export const modelSettings = {
  model: setting(text().optional(), {
    value: "model",
    text: "a bundled name, a .gguf file, an hf: URI or a server's URL (default: the world's bundled model)",
    input: true,
  }),
  temperature: setting(decimal(0, 10).default(0), { value: "t", text: "0 is greedy" }),
  maxTokens: setting(whole(1, 131_072).default(2048), {
    value: "n",
    text: "longest reply; one cut off here is truncated",
  }),
  reasoningBudget: setting(whole(0, 131_072).optional(), {
    value: "n",
    text: "tokens of thinking before the model must answer (default: 3/4 of --max-tokens)",
  }),
  contextSize: setting(whole(128, 1_048_576).optional(), {
    value: "n",
    text: "tokens of context per episode (default: what the run needs)",
  }),
  device: setting(oneOf(["auto", "cpu", "gpu", "cuda", "vulkan", "metal"]).default("auto"), {
    value: "name",
    text: "cpu, gpu, cuda, vulkan, metal, or auto: the CPU for a tiny model, else any GPU",
  }),
  threads: setting(whole(1, 512).optional(), {
    value: "n",
    text: "CPU threads for the model (default: by its size)",
  }),
  draft: setting(toggle().default(true), {
    text: "never guess tokens from the prompt or earlier replies",
  }),
  draftModel: setting(text().optional(), {
    value: "model",
    text: "a much smaller GGUF with the same vocabulary, which guesses tokens for the model to check",
    input: true,
  }),
  modelCache: setting(text().optional(), {
    value: "folder",
    text: "where hf: models are kept (default: $SODA_MODEL_CACHE, or ~/.cache/soda/models)",
    input: true,
  }),
  serverModel: setting(text().optional(), {
    value: "name",
    text: "the model to ask a server for (default: its only one)",
  }),
  serverTimeout: setting(decimal(0.05, 86_400).default(120), {
    value: "seconds",
    text: "a server that is silent this long is asked again",
  }),
  serverRetries: setting(whole(0, 20).default(3), {
    value: "n",
    text: "further tries after a server fails",
  }),
  serverParam: setting(serverParams.optional(), {
    value: "key=value",
    text: "set a field of each request to a server, as JSON or text; key= leaves it out",
    many: "repeated",
  }),
  skipPreflight: setting(toggle().optional(), {
    text: "do not try a server before the run, and send it only OpenAI's standard fields",
  }),
};

export type ModelSettings = z.output<z.ZodObject<typeof modelSettings>>;
