import { type LlamaContextSequence, LlamaGrammarEvaluationState, type Token } from "node-llama-cpp";
import { elapsedMs } from "../loop/records.ts";
import type { ChatTemplate } from "./chat-template.ts";
import type { Completion, CompletionRequest, ModelSession } from "./contracts.ts";

/** GBNF for exactly one of the choices. Every character is escaped, so none is syntax. */
export function choiceGrammar(choices: readonly string[]): string {
  const escape = (char: string): string =>
    `\\U${(char.codePointAt(0) ?? 0).toString(16).padStart(8, "0")}`;
  return `root ::= ${choices.map((choice) => `"${choice.replace(/./gsu, escape)}"`).join(" | ")}`;
}

/** One sequence of a llama.cpp context. Its KV cache lasts from one request to the next. */
export class LlamaSession implements ModelSession {
  readonly #sequence: LlamaContextSequence;
  readonly #template: ChatTemplate;
  #idle: Promise<unknown> = Promise.resolve();

  constructor(sequence: LlamaContextSequence, template: ChatTemplate) {
    this.#sequence = sequence;
    this.#template = template;
  }

  complete(request: CompletionRequest): Promise<Completion> {
    return this.#inTurn(() => this.#generate(request));
  }

  forget(): Promise<void> {
    return this.#inTurn(() => this.#sequence.clearHistory());
  }

  /** An aborted request runs on until its current token ends; the next one waits for that. */
  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#idle.then(work);
    this.#idle = result.catch(() => {});
    return result;
  }

  async #generate(request: CompletionRequest): Promise<Completion> {
    const since = performance.now();
    const sequence = this.#sequence;
    const { model } = sequence;
    const { signal, temperature, seed, choices } = request;
    const { tokens: prompt, opening } = this.#template.render(request.messages, request.prefill);
    // Past the context, node-llama-cpp would silently drop the start of the prompt.
    const limit = Math.min(request.maxTokens, sequence.contextSize - prompt.length - 2);
    const reply: Token[] = [];
    let cached = 0;
    let timeToFirstTokenMs = 0;
    let truncated = true;

    if (limit > 0) {
      // Only a common prefix is kept: shifting later tokens would change what they attended to.
      await sequence.adaptStateToTokens(prompt.slice(0, -1), false);
      cached = sequence.nextTokenIndex;
      const grammar = choices
        ? await model.llama.createGrammar({ grammar: choiceGrammar(choices) })
        : request.schema && (await model.llama.createGrammarForJsonSchema(request.schema as never));
      const generation = sequence.evaluate(await this.#readAhead(prompt, signal), {
        temperature,
        seed,
        topK: 0,
        topP: 1,
        yieldEogToken: true,
        ...(grammar && {
          grammarEvaluationState: new LlamaGrammarEvaluationState({ model, grammar }),
        }),
      });
      for await (const token of generation) {
        signal.throwIfAborted();
        timeToFirstTokenMs ||= elapsedMs(since);
        truncated = !model.isEogToken(token);
        if (!truncated || reply.length === limit) break;
        reply.push(token);
      }
    }
    return {
      text: opening + model.detokenize(reply, false, prompt.slice(-4)),
      truncated,
      tokens: { prompt: prompt.length, cached, reply: reply.length },
      timeToFirstTokenMs,
    };
  }

  /** Evaluates all but the prompt's last batch, so that a stop need not wait for a long prompt. */
  async #readAhead(prompt: readonly Token[], signal: AbortSignal): Promise<Token[]> {
    const sequence = this.#sequence;
    const { batchSize } = sequence.context;
    for (;;) {
      signal.throwIfAborted();
      const unread = prompt.slice(sequence.nextTokenIndex);
      if (unread.length <= batchSize) return unread;
      await sequence.evaluateWithoutGeneratingNewTokens(unread.slice(0, batchSize));
    }
  }
}
