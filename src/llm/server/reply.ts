/** Puts a server's reply together from its chunks, and says what its ending means. */
import { Fault } from "../../core/errors.ts";
import { type Completion, Withheld } from "../../core/model.ts";
import { speechOf } from "../../core/reading/thinking.ts";
import { elapsedMs } from "../../core/rows.ts";
import type { Refusal } from "./http.ts";

/** Mistral sends a list of parts, with the thinking as a list inside one. */
type Content = string | null | undefined | readonly Part[];
interface Part {
  readonly type?: string;
  readonly text?: string;
  readonly thinking?: Content;
}
type Delta = Partial<Record<"content" | "refusal" | "reasoning" | "reasoning_content", Content>>;

/** An event of a stream, or a whole answer. */
export interface Chunk {
  readonly model?: string;
  readonly system_fingerprint?: string | null;
  readonly choices?: readonly {
    readonly index?: number;
    readonly delta?: Delta;
    readonly message?: Delta;
    readonly finish_reason?: string | null;
  }[];
  readonly usage?: {
    readonly prompt_tokens?: number;
    readonly completion_tokens?: number;
    readonly total_tokens?: number;
    readonly prompt_tokens_details?: { readonly cached_tokens?: number } | null;
    readonly completion_tokens_details?: { readonly reasoning_tokens?: number } | null;
  } | null;
}

export interface ReplyLimits {
  readonly maxTokens: number;
  readonly reasoningBudget: number;
}

/** Allows for a server that closes the thinking with a sentence of its own. */
const BUDGET_SLACK_TOKENS = 64;
/** No token is this long, so more text than this per allowed token means that the limit is ignored. */
const MAX_TOKEN_CHARACTERS = 256;

/** Any other ending, such as vLLM's `abort` or OpenRouter's `error`, is a reply that broke off. */
const WHOLE = /^(stop|eos|eos_token|end_turn|stop_sequence|tool_calls|function_call)$/i;
const CUT = /^(length|model_length|max_tokens|repetition)$/i;
const FILTERED = /^(content_filter|refusal|safety|recitation|prohibited_content)/i;

const ONLY_REASONING =
  "the server put a whole reply in its reasoning field, and gave no answer; check how it parses " +
  "reasoning (vLLM: --reasoning-parser; llama-server: --reasoning-format; LM Studio: " +
  '"separate reasoning_content and content"; Ollama: the model\'s template)';

const partsOf = (content: Content): readonly Part[] =>
  typeof content === "string" ? [{ text: content }] : Array.isArray(content) ? content : [];
const textOf = (content: Content): string =>
  partsOf(content)
    .map(({ text }) => text ?? "")
    .join("");

export class Reply {
  readonly #since = performance.now();
  readonly #limits: ReplyLimits;
  #thought = "";
  #said = "";
  #pieces = 0;
  #timeToFirstTokenMs = 0;
  #finish: string | undefined;
  #usage: Chunk["usage"];

  constructor(limits: ReplyLimits) {
    this.#limits = limits;
  }

  /** Servers take the thinking out of the reply. It is put back, so that the record is whole. */
  get #text(): string {
    if (!this.#thought) return this.#said;
    return `<think>${this.#thought}${this.#said && "</think>"}${this.#said}`;
  }

  /** Gives the text that the chunk adds. */
  add({ choices, usage }: Chunk): string {
    const choice = choices?.find(({ index }) => !index);
    this.#finish = choice?.finish_reason || this.#finish;
    this.#usage = usage ?? this.#usage;
    const delta = choice?.delta ?? choice?.message ?? {};
    const parts = partsOf(delta.content || delta.refusal);
    const isThought = ({ type }: Part): boolean => type === "thinking" || type === "reasoning";
    const said = textOf(parts.filter((part) => !isThought(part)));
    const thought = [
      delta.reasoning_content || delta.reasoning,
      ...parts.filter(isThought).map(({ thinking, text }) => thinking ?? text),
    ]
      .map(textOf)
      .join("");
    if (!thought && !said) return "";

    const opening = thought && !this.#thought ? "<think>" : "";
    const closing = said && !this.#said && (thought || this.#thought) ? "</think>" : "";
    this.#timeToFirstTokenMs ||= elapsedMs(this.#since);
    this.#thought += thought;
    this.#said += said;
    const { maxTokens, reasoningBudget } = this.#limits;
    if (++this.#pieces === reasoningBudget + BUDGET_SLACK_TOKENS && speechOf(this.#text).unclosed)
      throw ignoredBudget();
    if (this.#thought.length + this.#said.length > MAX_TOKEN_CHARACTERS * maxTokens)
      throw new Fault("it ignores the token limit");
    return opening + thought + closing + said;
  }

  /** Throws where the text is not all that the model said. */
  end(): Completion {
    const finish = this.#finish ?? "";
    const completion = this.#completion(CUT.test(finish));
    if (FILTERED.test(finish)) throw filtered(`it ended a reply with ${finish}`, completion);
    if (!completion.truncated && !WHOLE.test(finish))
      throw new Error(`its reply broke off${finish && ` with "${finish}"`}`);
    // Hosted models take a budget as a target, and their hidden thinking is counted only now.
    if ((completion.tokens.reasoning ?? 0) > 2 * this.#limits.reasoningBudget + BUDGET_SLACK_TOKENS)
      throw ignoredBudget();
    if (!completion.truncated && this.#thought.trim() && !this.#said.trim())
      throw new Withheld("only_reasoning", ONLY_REASONING, completion);
    return finish === "repetition" ? { ...completion, repeated: true } : completion;
  }

  /** Some servers end a reply with an error where others give a `finish_reason`. */
  endAt(refusal: Refusal): Completion {
    if (/could not finish the message because max_tokens/i.test(refusal.said))
      return this.#completion(true);
    if (/content_filter|was flagged|content management policy/i.test(refusal.said))
      throw filtered(refusal.message, this.#completion(false));
    throw refusal;
  }

  #completion(truncated: boolean): Completion {
    const usage = this.#usage ?? {};
    const text = this.#text;
    const [prompt, written] = [usage.prompt_tokens ?? 0, usage.completion_tokens ?? 0];
    // Gemini counts its hidden thinking in the total alone.
    const hidden = Math.max(0, (usage.total_tokens ?? 0) - prompt - written);
    const { start, end } = speechOf(text);
    const reasoning =
      usage.completion_tokens_details?.reasoning_tokens ||
      hidden ||
      Math.round((written * (text.length - (end - start))) / text.length);
    return {
      text,
      truncated,
      tokens: {
        prompt,
        cached: usage.prompt_tokens_details?.cached_tokens ?? 0,
        reply: written + hidden,
        ...(reasoning > 0 && { reasoning }),
      },
      timeToFirstTokenMs: this.#timeToFirstTokenMs,
    };
  }
}

const ignoredBudget = (): Fault =>
  new Fault("it ignores --reasoning-budget; set a budget on the server instead");

const filtered = (how: string, completion: Completion): Withheld =>
  new Withheld(
    "content_filter",
    `the server's content filter held back an answer: ${how}`,
    completion,
  );
