import type { Completion, CompletionRequest, ModelSession } from "../../core/model.ts";
import { closingOf, THINKING_FORMATS, type ThinkingFormat } from "../../core/reading/thinking.ts";

export interface ThinkingOptions {
  /** The one that the model's chat template or vocabulary knows. */
  readonly format: ThinkingFormat | undefined;
  /** In tokens. Left out, it is three quarters of the request's limit. */
  readonly budget: number | undefined;
}

/** No marker is longer. */
const MARKER_CHARACTERS = 64;

/** Follows a reply as it is written. */
class Thoughts {
  state: "unknown" | "thinking" | "done" | "none" = "unknown";
  format: ThinkingFormat | undefined;
  tokens = 0;
  readonly #formats: readonly ThinkingFormat[];
  #tail = "";

  constructor(formats: readonly ThinkingFormat[]) {
    this.#formats = formats;
  }

  add(piece: string): void {
    if (this.state === "unknown") {
      const start = (this.#tail = (this.#tail + piece).trimStart());
      this.format = this.#formats.find(({ open }) => start.startsWith(open.trimStart()));
      if (this.format) this.state = "thinking";
      else if (!this.#formats.some(({ open }) => open.trimStart().startsWith(start)))
        this.state = "none";
    } else if (this.state === "thinking") {
      this.tokens += 1;
      this.#tail = this.#tail.slice(-MARKER_CHARACTERS) + piece;
      if (this.format?.closes.test(this.#tail)) this.state = "done";
    }
  }
}

/** The thinking up to the answer's first word. The model may have written any part of its closing. */
function closed(text: string, format: ThinkingFormat): string {
  const { close, closes, toAnswer } = format;
  const end = text.search(closes);
  const thought = end < 0 ? text : text.slice(0, end);
  const at = thought.lastIndexOf(close);
  if (at >= 0 && toAnswer.startsWith(thought.slice(at + close.length)))
    return thought.slice(0, at) + close + toAnswer;
  return thought + (end < 0 ? closingOf(format) : close + toAnswer);
}

/**
 * Closes a model's thinking when its budget is spent or it only repeats itself, so that it still
 * answers. A grammar starts only after the thinking: applied from the first token, it would trap
 * the model inside it.
 */
export function withThinking(
  session: ModelSession,
  { format: own, budget }: ThinkingOptions,
): ModelSession {
  // A model whose template shows no sign of it may think all the same.
  const formats = own ? [own, ...THINKING_FORMATS] : THINKING_FORMATS;

  async function complete(request: CompletionRequest): Promise<Completion> {
    const { choices, schema, ...free } = request;
    const isHeld = choices !== undefined || schema !== undefined;
    if (request.prefill || (isHeld && !own)) return session.complete(request);

    const since = performance.now();
    const allowed = budget ?? Math.floor(0.75 * request.maxTokens);
    const thoughts = new Thoughts(formats);
    let stopped = false;
    const first = await session.complete({
      ...free,
      onText(piece) {
        thoughts.add(piece);
        const { state } = thoughts;
        if (!isHeld || thoughts.format) request.onText?.(piece);
        stopped = state === "thinking" ? thoughts.tokens >= allowed : isHeld && state !== "unknown";
        return stopped ? "stop" : undefined;
      },
    });
    const { format, state } = thoughts;
    if (!format && !isHeld) return first;
    if (!format) {
      const waitedMs = performance.now() - since;
      const second = await session.complete(request);
      return { ...second, timeToFirstTokenMs: waitedMs + second.timeToFirstTokenMs };
    }
    const tokens = { ...first.tokens, ...(thoughts.tokens > 0 && { reasoning: thoughts.tokens }) };
    const maxTokens = request.maxTokens - tokens.reply;
    const isStuck = first.repeated && state === "thinking";
    if (maxTokens < 1 || !(stopped || isHeld || isStuck)) return { ...first, tokens };

    if (state === "thinking") request.onText?.(closingOf(format));
    const prefill = closed(first.text, format);
    const rest = await session.complete({ ...request, prefill, maxTokens });
    return {
      ...rest,
      text: prefill + rest.text,
      tokens: { ...tokens, reply: tokens.reply + rest.tokens.reply },
      timeToFirstTokenMs: first.timeToFirstTokenMs,
    };
  }
  return { complete, forget: () => session.forget() };
}
