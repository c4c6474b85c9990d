import { LlamaGrammarEvaluationState, type Token } from "node-llama-cpp";
import { Fault } from "../../core/errors.ts";
import type { Completion, CompletionRequest, ModelSession } from "../../core/model.ts";
import { elapsedMs } from "../../core/rows.ts";
import { createSampler, type NativeSampler } from "./addon.ts";
import type { ChatTemplate } from "./chat-template.ts";
import { BATCH_TOKENS, type Decoder } from "./decoder.ts";
import { type Drafting, type Exchange, MAX_DRAFT } from "./draft/contracts.ts";
import { grammarFor } from "./grammar.ts";

function commonLength(a: readonly Token[], b: readonly Token[]): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** One sequence of a llama.cpp context. Its KV cache lasts from one request to the next. */
export class LlamaSession implements ModelSession {
  readonly #decoder: Decoder;
  readonly #sequence: number;
  readonly #template: ChatTemplate;
  readonly #drafting: Drafting | undefined;
  #idle: Promise<unknown> = Promise.resolve();
  /** What the cache holds. */
  #held: Token[] = [];
  /**
   * How much of it is a preamble that was evaluated by itself. Its numbers are then the same
   * whichever episode computed them, so it can outlast `forget`.
   */
  #preamble = 0;
  #isNewEpisode = true;
  #last: Exchange | undefined;

  constructor(
    decoder: Decoder,
    sequence: number,
    template: ChatTemplate,
    drafting: Drafting | undefined,
  ) {
    this.#decoder = decoder;
    this.#sequence = sequence;
    this.#template = template;
    this.#drafting = drafting;
  }

  complete(request: CompletionRequest): Promise<Completion> {
    return this.#inTurn(() => this.#complete(request));
  }

  forget(): Promise<void> {
    return this.#inTurn(async () => {
      this.#isNewEpisode = true;
      this.#last = undefined;
    });
  }

  /** An aborted request runs on until its current pass ends; the next one waits for that. */
  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#idle.then(work);
    this.#idle = result.catch(() => {});
    return result;
  }

  async #complete(request: CompletionRequest): Promise<Completion> {
    const since = performance.now();
    const { model, contextSize } = this.#decoder.context;
    const { signal, temperature, seed, messages, prefill } = request;
    const { tokens: prompt, opening } = this.#template.render(messages, prefill);
    const limit = Math.min(request.maxTokens, contextSize - prompt.length - 1);
    if (limit < 1) {
      const tokens = { prompt: prompt.length, cached: 0, reply: 0 };
      // The model's own words filled the context, which is its mistake.
      if (prefill && this.#template.render(messages).tokens.length < contextSize)
        return { text: "", truncated: true, tokens, timeToFirstTokenMs: 0 };
      throw new Fault(
        `a prompt of ${prompt.length} tokens does not fit the context of ${contextSize}; raise --context-size`,
      );
    }
    const cached = await this.#reuseCache(request, prompt);
    const rules = await grammarFor(model.llama, request);
    const grammar = rules && new LlamaGrammarEvaluationState({ model, grammar: rules });
    const sampler =
      grammar || temperature > 0 ? createSampler(model, { temperature, seed, grammar }) : undefined;

    const reply: Token[] = [];
    let timeToFirstTokenMs = 0;
    let truncated = true;
    try {
      if (opening) request.onText?.(opening);
      const drafter = this.#drafting?.(prompt, grammar ? undefined : this.#last);
      let unread = prompt.slice(this.#held.length);
      generating: for (;;) {
        const draft = drafter?.guess().slice(0, Math.max(1, limit - reply.length)) ?? [];
        const chosen = await this.#advance(unread, draft, sampler, signal);
        timeToFirstTokenMs ||= elapsedMs(since);
        drafter?.follow(chosen);
        for (const token of chosen) {
          truncated = !this.#template.endsReply(token);
          if (!truncated || reply.length === limit) break generating;
          reply.push(token);
          if (request.onText?.(this.#template.pieceOf(token)) === "stop") break generating;
        }
        unread = chosen.slice(-1);
      }
    } finally {
      sampler?.dispose();
    }
    if (!grammar) this.#last = { prompt, reply };
    return {
      text: opening + model.detokenize(reply, false, prompt.slice(-4)),
      truncated,
      tokens: { prompt: prompt.length, cached, reply: reply.length },
      timeToFirstTokenMs,
    };
  }

  /** Keeps a common prefix only: shifting later tokens would change what they attended to. */
  async #reuseCache(
    { messages, signal }: CompletionRequest,
    prompt: readonly Token[],
  ): Promise<number> {
    const common = Math.min(commonLength(this.#held, prompt), prompt.length - 1);
    if (!this.#isNewEpisode) return this.#cut(common);
    const unasked = [...messages.slice(0, -1), { role: "user", content: "" } as const];
    const preamble = Math.min(
      commonLength(this.#template.render(unasked).tokens, prompt),
      prompt.length - 1,
    );
    const kept = await this.#cut(preamble === this.#preamble && common >= preamble ? preamble : 0);
    await this.#read(prompt.slice(kept, preamble), signal);
    this.#preamble = preamble;
    this.#isNewEpisode = false;
    return kept;
  }

  async #cut(length: number): Promise<number> {
    this.#held.length = await this.#decoder.cut(this.#sequence, length);
    if (this.#held.length < this.#preamble) this.#preamble = 0;
    return this.#held.length;
  }

  /** A batch at a time, so that a stop need not wait for a long prompt. */
  async #read(tokens: readonly Token[], signal: AbortSignal): Promise<void> {
    for (let start = 0; start < tokens.length; start += BATCH_TOKENS) {
      signal.throwIfAborted();
      await this.#pass(tokens.slice(start, start + BATCH_TOKENS), 0, undefined);
    }
  }

  /** Reads `unread` and gives the next tokens: one, and one more for each right guess. */
  async #advance(
    unread: readonly Token[],
    draft: readonly Token[],
    sampler: NativeSampler | undefined,
    signal: AbortSignal,
  ): Promise<Token[]> {
    const early = Math.max(0, unread.length + MAX_DRAFT - BATCH_TOKENS);
    if (early > 0) await this.#read(unread.slice(0, early), signal);
    signal.throwIfAborted();
    const chosen = await this.#pass([...unread.slice(early), ...draft], draft.length + 1, sampler);
    const wrong = draft.length + 1 - chosen.length;
    if (wrong > 0) await this.#cut(this.#held.length - wrong);
    signal.throwIfAborted();
    return chosen;
  }

  async #pass(
    tokens: readonly Token[],
    outputs: number,
    sampler: NativeSampler | undefined,
  ): Promise<Token[]> {
    const position = this.#held.length;
    const chosen = await this.#decoder.run({
      sequence: this.#sequence,
      position,
      tokens,
      outputs,
      sampler,
    });
    this.#held.push(...tokens);
    return chosen;
  }
}
