import { type LlamaContext, LlamaGrammarEvaluationState, type Token } from "node-llama-cpp";
import type { Message } from "../../core/contracts.ts";
import { Fault } from "../../core/errors.ts";
import type { Completion, CompletionRequest, ModelSession } from "../../core/model.ts";
import { elapsedMs } from "../../core/rows.ts";
import type { ChatTemplate } from "./chat-template.ts";
import { Choices } from "./choices.ts";
import { grammarFor } from "./grammar.ts";
import { onlyRepeats } from "./repetition.ts";
import { commonLength, type Sequence, type Writing } from "./sequence.ts";

/** A reply is looked at for repetition this often, and only this much of its end. */
const REPETITION_CHECK_TOKENS = 128;
const REPETITION_TAIL_TOKENS = 4096;

export type Room = Pick<LlamaContext, "model" | "contextSize">;

/** Messages in and text out, on one sequence. */
export class LlamaSession implements ModelSession {
  readonly #room: Room;
  readonly #sequence: Sequence;
  readonly #template: ChatTemplate;
  #idle: Promise<unknown> = Promise.resolve();
  #isNewEpisode = true;

  constructor(room: Room, sequence: Sequence, template: ChatTemplate) {
    this.#room = room;
    this.#sequence = sequence;
    this.#template = template;
  }

  complete(request: CompletionRequest): Promise<Completion> {
    return this.#inTurn(() => this.#complete(request));
  }

  forget(): Promise<void> {
    return this.#inTurn(async () => {
      this.#isNewEpisode = true;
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
    const { model, contextSize } = this.#room;
    const template = this.#template;
    const { signal, temperature, seed, messages, prefill, choices, onText } = request;
    const rules = await grammarFor(model.llama, request);
    const { tokens: prompt, opening } = template.render(messages, prefill || (rules && ""));
    const limit = Math.min(request.maxTokens, contextSize - prompt.length - 1);
    if (limit < 1) {
      const tokens = { prompt: prompt.length, cached: 0, reply: 0 };
      // The model's own words filled the context, which is its mistake.
      if (prefill && template.render(messages).tokens.length < contextSize)
        return { text: "", truncated: true, tokens, timeToFirstTokenMs: 0 };
      throw new Fault(
        `a prompt of ${prompt.length} tokens does not fit the context of ${contextSize}; raise --context-size`,
      );
    }

    const reply: Token[] = [];
    let timeToFirstTokenMs = 0;
    let truncated = true;
    let repeated = false as boolean;
    const keep = (token: Token): boolean => {
      timeToFirstTokenMs ||= elapsedMs(since);
      truncated = !template.endsReply(token);
      if (!truncated || reply.length === limit) return false;
      reply.push(token);
      if (onText?.(template.pieceOf(token)) === "stop") return false;
      repeated =
        reply.length % REPETITION_CHECK_TOKENS === 0 &&
        onlyRepeats(template.textOf(reply.slice(-REPETITION_TAIL_TOKENS), []));
      return !repeated;
    };
    const forced = choices && new Choices(choices, template, prompt, reply);
    /** Once a single choice is left, the model has nothing more to say. */
    const isSettled = (): boolean => {
      const rest = forced?.ending();
      if (rest?.every(keep)) truncated = false;
      return rest !== undefined;
    };
    if (opening) onText?.(opening);
    const cached = isSettled()
      ? prompt.length
      : await this.#write({
          prompt,
          preamble: this.#isNewEpisode ? this.#preambleOf(messages, prompt) : undefined,
          reply,
          limit,
          temperature,
          seed,
          grammar: rules && new LlamaGrammarEvaluationState({ model, grammar: rules }),
          signal,
          forced,
          take: (token) => keep(token) && !isSettled(),
        });
    return {
      text: opening + template.textOf(reply, prompt.slice(-4)),
      truncated,
      ...(repeated && { repeated }),
      tokens: { prompt: prompt.length, cached, reply: reply.length },
      timeToFirstTokenMs,
    };
  }

  async #write(writing: Writing): Promise<number> {
    const cached = await this.#sequence.write(writing);
    this.#isNewEpisode = false;
    return cached;
  }

  #preambleOf(messages: readonly Message[], prompt: readonly Token[]): number {
    const unasked = [...messages.slice(0, -1), { role: "user", content: "" } as const];
    return Math.min(commonLength(this.#template.render(unasked).tokens, prompt), prompt.length - 1);
  }
}
