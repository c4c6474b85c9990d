/** One streamed call to an OpenAI-compatible server. */
import type OpenAI from "openai";
import { Fault } from "../../core/errors.ts";
import type { Completion, CompletionRequest } from "../../core/model.ts";
import { elapsedMs } from "../../core/rows.ts";

export type Body = Omit<OpenAI.ChatCompletionCreateParams, "stream"> & Record<string, unknown>;

/** The server fell silent or broke off, which another try may get past. */
export class Interrupted extends Error {}

export interface StreamLimits {
  readonly silenceS: number;
  readonly reasoningBudget: number | undefined;
}

/** Allows for a server that closes the thinking with a sentence of its own. */
const BUDGET_SLACK_TOKENS = 64;
/** No token is this long, so more text than this per allowed token means that the limit is ignored. */
const MAX_TOKEN_CHARACTERS = 256;

export async function streamReply(
  client: OpenAI,
  body: Body,
  { signal, onText }: Pick<CompletionRequest, "signal" | "onText">,
  { silenceS, reasoningBudget = Infinity }: StreamLimits,
): Promise<Completion> {
  const since = performance.now();
  const end = new AbortController();
  const cancel = (): void => end.abort();
  const silence = setTimeout(cancel, silenceS * 1000);
  signal.addEventListener("abort", cancel);
  let text = "";
  let thoughtChunks = 0;
  let isThinking = false;
  let timeToFirstTokenMs = 0;
  let finish: string | null | undefined;
  let usage: OpenAI.CompletionUsage | null | undefined;
  const write = (piece: string): void => {
    timeToFirstTokenMs ||= elapsedMs(since);
    text += piece;
    onText?.(piece);
  };

  try {
    signal.throwIfAborted();
    const stream = await client.chat.completions.create(
      { ...body, stream: true, stream_options: { include_usage: true } },
      { signal: end.signal },
    );
    for await (const chunk of stream) {
      silence.refresh();
      const choice = chunk.choices?.[0];
      const delta = (choice?.delta ?? {}) as Partial<
        Record<"content" | "reasoning" | "reasoning_content", string | null>
      >;
      // Servers take the thinking out of the reply. It is put back, so that the record is whole.
      const thought = delta.reasoning_content ?? delta.reasoning;
      if (thought) write(isThinking ? thought : `<think>${thought}`);
      isThinking ||= Boolean(thought);
      if (delta.content) write(isThinking ? `</think>${delta.content}` : delta.content);
      isThinking &&= !delta.content;
      if (thought && ++thoughtChunks > reasoningBudget + BUDGET_SLACK_TOKENS)
        throw new Fault("it ignores --reasoning-budget; set a budget on the server instead");
      if (text.length > MAX_TOKEN_CHARACTERS * (body.max_tokens ?? Infinity))
        throw new Fault("it ignores the token limit");
      finish = choice?.finish_reason ?? finish;
      usage = chunk.usage ?? usage;
    }
  } catch (error) {
    if (!end.signal.aborted) throw error;
  } finally {
    clearTimeout(silence);
    signal.removeEventListener("abort", cancel);
  }
  signal.throwIfAborted();
  if (end.signal.aborted) throw new Interrupted(`it was silent for ${silenceS} s`);
  if (!finish) throw new Interrupted("its reply broke off");
  return {
    text,
    truncated: finish === "length",
    tokens: {
      prompt: usage?.prompt_tokens ?? 0,
      cached: usage?.prompt_tokens_details?.cached_tokens ?? 0,
      reply: usage?.completion_tokens ?? 0,
    },
    timeToFirstTokenMs,
  };
}
