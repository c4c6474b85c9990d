import type { CompletionRequest, ModelSession } from "../llm/contracts.ts";
import type { Answer, Policy, Question, World } from "../loop/contracts.ts";
import { elapsedMs } from "../loop/records.ts";
import { reasoningOf, TRUNCATED } from "../worlds/reply.ts";
import { retryPrompt } from "../worlds/retry.ts";

export interface ModelPolicyOptions {
  readonly guard: "strict" | "retry" | "constrained";
  readonly retries: number;
  readonly maxTokens: number;
  readonly temperature: number;
}

type Ask = Pick<CompletionRequest, "messages" | "prefill" | "choices">;

/** Asks a language model. The first call is the same under every guard, and is always unaided. */
export class ModelPolicy<State, Action> implements Policy<State, Action> {
  readonly #world: World<State, Action>;
  readonly #session: ModelSession;
  readonly #options: ModelPolicyOptions;

  constructor(world: World<State, Action>, session: ModelSession, options: ModelPolicyOptions) {
    this.#world = world;
    this.#session = session;
    this.#options = options;
  }

  async decide(question: Question<State>): Promise<Answer<Action>> {
    const { guard, retries } = this.#options;
    let messages = question.prompt;
    let { reply, answer } = await this.#ask(question, { messages });

    if (guard === "constrained" && answer.rejection) return this.chooseLegal(question, reply);
    for (let left = guard === "retry" ? retries : 0; left > 0 && answer.rejection; left--) {
      messages = retryPrompt(messages, reply, answer.rejection);
      ({ reply, answer } = await this.#ask(question, { messages }));
    }
    return answer;
  }

  /** Keeps the reasoning of `reply`, and lets the model end it with a legal action only. */
  async chooseLegal(question: Question<State>, reply: string): Promise<Answer<Action>> {
    const choices = this.#world
      .legalActions(question.state)
      .map((action) => ` ${this.#world.spell(action)}`);
    return (
      await this.#ask(question, { messages: question.prompt, prefill: reasoningOf(reply), choices })
    ).answer;
  }

  async #ask(
    { state, random, signal, log }: Question<State>,
    ask: Ask,
  ): Promise<{ reply: string; answer: Answer<Action> }> {
    const since = performance.now();
    // No token is shorter than a byte.
    const longestChoice = ask.choices && Math.max(...ask.choices.map((c) => Buffer.byteLength(c)));
    const { text, truncated, tokens, timeToFirstTokenMs } = await this.#session.complete({
      ...ask,
      maxTokens: longestChoice ?? this.#options.maxTokens,
      temperature: this.#options.temperature,
      seed: random.int(0, 2 ** 31 - 1),
      signal,
    });
    const latencyMs = elapsedMs(since);
    const parsed: Answer<Action> = truncated
      ? { rejection: TRUNCATED }
      : this.#world.parse(ask.choices ? `Act:${text}` : text, state);
    const rejection = parsed.rejection ?? this.#world.check(state, parsed.action);
    log({
      prompt: ask.messages,
      ...(ask.prefill !== undefined && { prefill: ask.prefill }),
      reply: text,
      tokens,
      timeToFirstTokenMs,
      latencyMs,
      ...(rejection && { rejection }),
    });
    return { reply: text, answer: rejection ? { action: parsed.action, rejection } : parsed };
  }
}
