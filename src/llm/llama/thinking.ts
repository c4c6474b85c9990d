import type { Completion, CompletionRequest, ModelSession } from "../../core/model.ts";

const OPEN = "<think>";
const CLOSE = "</think>";

export interface ThinkingOptions {
  /** The model's chat template knows think tags. */
  readonly mayThink: boolean;
  /** In tokens. Left out, it is three quarters of the request's limit. */
  readonly budget: number | undefined;
}

/** Follows a reply as it is written. */
class Thoughts {
  state: "unknown" | "thinking" | "done" | "none" = "unknown";
  tokens = 0;
  #tail = "";

  add(piece: string): void {
    if (this.state === "unknown") {
      this.#tail = (this.#tail + piece).trimStart();
      if (this.#tail.startsWith(OPEN)) this.state = "thinking";
      else if (!OPEN.startsWith(this.#tail)) this.state = "none";
    } else if (this.state === "thinking") {
      this.tokens += 1;
      this.#tail = this.#tail.slice(-CLOSE.length) + piece;
      if (this.#tail.includes(CLOSE)) this.state = "done";
    }
  }
}

/**
 * Closes a model's thinking when its budget is spent, so that it still answers. A grammar starts
 * only after the thinking: applied from the first token, it would trap the model inside it.
 */
export function withThinking(
  session: ModelSession,
  { mayThink, budget }: ThinkingOptions,
): ModelSession {
  async function complete(request: CompletionRequest): Promise<Completion> {
    const { choices, schema, ...free } = request;
    const isHeld = choices !== undefined || schema !== undefined;
    if (request.prefill || (isHeld && !mayThink)) return session.complete(request);

    const since = performance.now();
    const allowed = budget ?? Math.floor(0.75 * request.maxTokens);
    const thoughts = new Thoughts();
    let stopped = false;
    const first = await session.complete({
      ...free,
      onText(piece) {
        thoughts.add(piece);
        const { state } = thoughts;
        if (!isHeld || state === "thinking" || state === "done") request.onText?.(piece);
        stopped = state === "thinking" ? thoughts.tokens >= allowed : isHeld && state !== "unknown";
        return stopped ? "stop" : undefined;
      },
    });
    const hasThought = thoughts.state === "thinking" || thoughts.state === "done";
    if (isHeld && !hasThought) {
      const waitedMs = performance.now() - since;
      const second = await session.complete(request);
      return { ...second, timeToFirstTokenMs: waitedMs + second.timeToFirstTokenMs };
    }
    const maxTokens = request.maxTokens - first.tokens.reply;
    if (maxTokens < 1 || !(stopped || isHeld)) return first;

    const [thinking = ""] = first.text.split(CLOSE);
    const closing = thoughts.state === "done" ? `${CLOSE}\n\n` : `\n${CLOSE}\n\n`;
    if (thoughts.state === "thinking") request.onText?.(closing);
    const prefill = thinking + closing;
    const rest = await session.complete({ ...request, prefill, maxTokens });
    return {
      ...first,
      text: prefill + rest.text,
      truncated: rest.truncated,
      tokens: { ...first.tokens, reply: first.tokens.reply + rest.tokens.reply },
    };
  }
  return { complete, forget: () => session.forget() };
}
