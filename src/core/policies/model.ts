import type { Answer, Call, Policy, Question, World } from "../contracts.ts";
import { type Completion, type CompletionRequest, type ModelSession, Withheld } from "../model.ts";
import type { Rejection } from "../outcomes.ts";
import { reasoningOf } from "../reading/prefill.ts";
import { TRUNCATED } from "../reading/reply.ts";
import { elapsedMs } from "../rows.ts";
import { retryPrompt } from "./retry.ts";

export interface ModelPolicyOptions {
  readonly guard: "strict" | "retry" | "constrained";
  readonly retries: number;
  readonly maxTokens: number;
  readonly temperature: number;
}

const REPEATED: Rejection = {
  outcome: "truncated",
  reason: "repetition",
  message: "the reply only repeated itself and was cut off.",
};

type Ask = Pick<CompletionRequest, "messages" | "prefill" | "choices"> & Pick<Call, "stage">;

export interface Replied<Action> {
  readonly reply: string;
  readonly answer: Answer<Action>;
}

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
    let { reply, answer } = await this.firstAnswer(question);

    if (guard === "constrained" && answer.rejection) return this.chooseLegal(question, reply);
    for (let left = guard === "retry" ? retries : 0; left > 0 && answer.rejection; left--) {
      messages = retryPrompt(messages, reply, answer.rejection);
      ({ reply, answer } = await this.ask(question, { messages }));
    }
    return answer;
  }

  /** Keeps the reasoning of `reply`, and lets the model end it with a legal action only. */
  async chooseLegal(question: Question<State>, reply: string): Promise<Answer<Action>> {
    const { state, prompt: messages } = question;
    const world = this.#world;
    let choices =
      world.nextParts?.(state, "") ??
      world.legalActions(state).map((action) => ` ${world.spell(action)}`);
    for (let begun = ""; ; ) {
      const prefill = reasoningOf(reply) + begun;
      const call = await this.call(question, { messages, prefill, choices });
      const isOffered = choices.includes(call.reply);
      begun += call.reply;
      choices = (isOffered && world.nextParts?.(state, begun)) || [];
      if (choices.length === 0)
        return this.#judge(question, call, `Act:${begun}`, prefill + call.reply);
      question.log(call);
    }
  }

  protected firstAnswer(question: Question<State>): Promise<Replied<Action>> {
    return this.ask(question, { messages: question.prompt });
  }

  /** A call whose reply is judged. `completed` joins it to what earlier calls wrote. */
  protected async ask(
    question: Question<State>,
    ask: Ask,
    completed = (reply: string): string => reply,
  ): Promise<Replied<Action>> {
    const call = await this.call(question, ask);
    const reply = completed(call.reply);
    return { reply, answer: this.#judge(question, call, call.reply, reply) };
  }

  #judge({ state, log }: Question<State>, call: Call, text: string, whole: string): Answer<Action> {
    const parsed: Answer<Action> = call.rejection
      ? { rejection: call.rejection }
      : this.#world.parse(text, state, whole);
    const rejection = parsed.rejection ?? this.#world.check(state, parsed.action);
    log({ ...call, ...(rejection && { rejection }) });
    return rejection ? { action: parsed.action, rejection } : parsed;
  }

  /** The result is not logged yet. It has a rejection only when it was cut short. */
  protected async call(
    { random, signal, log }: Question<State>,
    { stage, ...ask }: Ask,
  ): Promise<Call> {
    const since = performance.now();
    const callOf = ({
      text,
      truncated,
      repeated,
      tokens,
      timeToFirstTokenMs,
    }: Completion): Call => ({
      ...(stage !== undefined && { stage }),
      prompt: ask.messages,
      ...(ask.prefill !== undefined && { prefill: ask.prefill }),
      reply: text,
      tokens,
      timeToFirstTokenMs,
      latencyMs: elapsedMs(since),
      ...(truncated && { rejection: repeated ? REPEATED : TRUNCATED }),
    });
    // No token is shorter than a byte.
    const longestChoice = ask.choices && Math.max(...ask.choices.map((c) => Buffer.byteLength(c)));
    try {
      return callOf(
        await this.#session.complete({
          ...ask,
          maxTokens: longestChoice ?? this.#options.maxTokens,
          temperature: this.#options.temperature,
          seed: this.#options.temperature > 0 ? random.int(0, 2 ** 31 - 1) : 0,
          signal,
        }),
      );
    } catch (error) {
      if (error instanceof Withheld) log(callOf(error.completion));
      throw error;
    }
  }
}
