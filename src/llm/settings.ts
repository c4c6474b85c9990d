import { z } from "zod";
import { decimal, oneOf, toggle, whole } from "../io/fields.ts";
import { setting, text } from "../io/flag-help.ts";
import { serverParams } from "./server/params.ts";

/** Which model, and how it is run. */
export const modelSettings = {
  model: setting(text().optional(), {
    value: "model",
    text: "a bundled name, a .gguf file, an hf: URI or a server's URL (default: the task's bundled model)",
    input: true,
  }),
  temperature: setting(decimal(0, 10).default(0), {
    value: "t",
    text: "how randomly each token is chosen; 0 always takes the likeliest",
  }),
  maxTokens: setting(whole(1, 131_072).default(2048), {
    value: "n",
    text: "the most tokens in a reply, thinking included; a longer one counts as truncated",
  }),
  reasoningBudget: setting(whole(0, 131_072).optional(), {
    value: "n",
    text: "the most tokens that a model may think for before it must answer (default: 3/4 of --max-tokens)",
  }),
  contextSize: setting(whole(128, 1_048_576).optional(), {
    value: "n",
    text: "how many tokens of context each episode gets (default: what the run needs)",
  }),
  device: setting(oneOf(["auto", "cpu", "gpu", "cuda", "vulkan", "metal"]).default("auto"), {
    value: "name",
    text: "where the model runs: cpu, gpu, cuda, vulkan, metal or auto (any GPU, unless the model is tiny)",
  }),
  threads: setting(whole(1, 512).optional(), {
    value: "n",
    text: "how many CPU threads run the model (default: chosen by its size)",
  }),
  draft: setting(toggle().default(true), {
    text: "do not speed replies up by guessing tokens for the model to check",
  }),
  draftModel: setting(text().optional(), {
    value: "model",
    text: "a much smaller GGUF with the same vocabulary, which guesses tokens for the model to check",
    input: true,
  }),
  modelCache: setting(text().optional(), {
    value: "folder",
    text: "where models downloaded from Hugging Face are kept (default: $SODA_MODEL_CACHE, or ~/.cache/soda/models)",
    input: true,
  }),
  serverModel: setting(text().optional(), {
    value: "name",
    text: "the model to ask a server for (default: its only one)",
  }),
  serverTimeout: setting(decimal(0.05, 86_400).default(120), {
    value: "seconds",
    text: "how long a server may be silent before it is asked again",
  }),
  serverRetries: setting(whole(0, 20).default(3), {
    value: "n",
    text: "how many more times to ask a server after it fails",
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
