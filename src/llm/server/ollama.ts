import type { Endpoint } from "./endpoint.ts";
import { exchange, firstOf } from "./http.ts";

/** Ollama's OpenAI endpoint drops these from a request, so only a Modelfile can set them. */
const NEUTRAL = { repeat_penalty: 1, top_k: 0 };

/** Says where a model on Ollama may be sampled otherwise than in process. */
export async function ollamaNotices(
  { base, serverTimeout }: Endpoint,
  model: string,
  isGreedy: boolean,
  signal: AbortSignal,
): Promise<string[]> {
  const url = base.replace(/\/v1$/, "/api/show");
  const { parameters = "" }: { parameters?: string } = await firstOf(
    exchange(url, { model }, serverTimeout, signal),
  ).catch(() => ({}));
  const lines = Object.entries(NEUTRAL)
    .filter(([name]) => name !== "top_k" || !isGreedy)
    .filter(([name, value]) => !new RegExp(`^${name} +${value}$`, "m").test(parameters))
    .map(([name, value]) => `"PARAMETER ${name} ${value}"`);
  return lines.length === 0
    ? []
    : [`to sample as in process, Ollama needs ${lines.join(" and ")} in the model's Modelfile`];
}
