import type { LlamaModel, Token } from "node-llama-cpp";
import type { Message } from "../../core/contracts.ts";
import { inputErrorAt, messageOf } from "../../core/errors.ts";
import { anyText } from "../../core/patterns.ts";
import {
  closingOf,
  THINKING_FORMATS,
  type ThinkingFormat,
  thinkingFormatOf,
  withoutMarkers,
} from "../../core/reading/thinking.ts";
import { nativeJinja } from "./addon.ts";
import { Tokenized } from "./tokenized.ts";
import { type Wording, wordingOf } from "./wording.ts";

export interface RenderedPrompt {
  readonly tokens: Token[];
  /** Thinking that the template opened. It belongs to the reply, which is reasoning so far. */
  readonly opening: string;
}

function controlTokensOf(model: LlamaModel): Map<string, Token> {
  const found = new Map<string, Token>();
  model.fileInfo.metadata.tokenizer.ggml.tokens.forEach((text, id) => {
    if (text.length > 1 && model.getTokenAttributes(id as Token).control)
      found.set(text, id as Token);
  });
  return found;
}

/** A reply that spells out a control token must not end a turn when it is sent back. */
const asText = (content: string, controlTokens: RegExp): string =>
  content.replace(controlTokens, (token) => `${token[0]} ${token.slice(1)}`);

/** Turns messages into tokens by the template that the GGUF carries, and tokens into a reply. */
export class ChatTemplate {
  readonly wording: Wording;
  readonly format: ThinkingFormat | undefined;
  readonly #model: LlamaModel;
  readonly #file: string;
  readonly #controlTokens: RegExp;
  /** Those that do not mark thinking, and so have no place inside a reply. */
  readonly #turnTokens: RegExp;
  /** Finds where a control token starts. Text on its two sides is tokenized apart anyway. */
  readonly #boundary: RegExp;
  /** Most turns are the same at every step, and are tokenized once. */
  readonly #turns = new Tokenized((turn) => this.#model.tokenize(turn, true));
  readonly #words = new Tokenized((text) => this.#model.tokenize(text, false, "trimLeadingSpace"));
  readonly #pieces = new Map<Token, string>();
  readonly #ends = new Map<Token, boolean>();

  /** `turnsThinkingOn` is for the templates that leave it off unless they are told. */
  constructor(model: LlamaModel, file: string, turnsThinkingOn: boolean) {
    const source = model.fileInfo.metadata.tokenizer.chat_template;
    if (!source)
      throw inputErrorAt({ file }, "has no chat template; use an instruct or chat model");
    this.#model = model;
    this.#file = file;
    const variables = {
      add_generation_prompt: true,
      bos_token: model.tokens.bosString ?? "",
      eos_token: model.tokens.eosString ?? "",
      ...(turnsThinkingOn && { enable_thinking: true }),
    };
    this.wording = this.#orRefuse(() =>
      wordingOf(source, variables, (text) => nativeJinja(model.llama, text)),
    );
    const control = controlTokensOf(model);
    const format =
      thinkingFormatOf(source) ?? THINKING_FORMATS.find(({ open }) => control.has(open));
    const markers = format ? format.open + closingOf(format) : "";
    this.format = format;
    this.#controlTokens = anyText([...control.keys()]);
    this.#turnTokens = anyText(
      [...control].flatMap(([text, id]) =>
        markers.includes(text) && !this.endsReply(id) ? [] : text,
      ),
    );
    this.#boundary = new RegExp(`(?=${this.#controlTokens.source})`);
  }

  /** Thinking is often marked by control tokens, which must then stay in the text. */
  textOf(tokens: readonly Token[], before: readonly Token[]): string {
    return this.#model.detokenize(tokens, this.format !== undefined, before);
  }

  /** The tokens of words inside a reply. Nothing in them is a control token. */
  tokensOf(words: string): readonly Token[] {
    return this.#words.get(words);
  }

  /** One token's text. Part of a character comes out as U+FFFD. */
  pieceOf(token: Token): string {
    const piece = this.#pieces.get(token) ?? this.textOf([token], [token]);
    this.#pieces.set(token, piece);
    return piece;
  }

  /** node-llama-cpp may take gpt-oss's `<|end|>`, which ends only its thinking, for the turn's end. */
  endsReply(token: Token): boolean {
    const ends =
      this.#ends.get(token) ??
      (this.#model.isEogToken(token) && this.pieceOf(token) !== this.format?.close);
    this.#ends.set(token, ends);
    return ends;
  }

  /** A `prefill` with no thinking of its own, even an empty one, is the start of the answer. */
  render(messages: readonly Message[], prefill?: string): RenderedPrompt {
    const plain = messages.map((m) => ({ ...m, content: asText(m.content, this.#controlTokens) }));
    const text = this.#orRefuse(() => this.wording.render(plain));
    const turns = text.split(this.#boundary);
    const tokens = ([] as Token[]).concat(...turns.map((turn) => this.#turns.get(turn)));
    const opening = this.#openingOf(text);
    const rest =
      prefill !== undefined && asText(this.#afterOpening(prefill, opening), this.#turnTokens);
    // Apart, as when the model wrote it: no token may join the reply to the turn's heading.
    if (rest) tokens.push(...this.#model.tokenize(rest, true, "trimLeadingSpace"));
    const { bos, shouldPrependBosToken } = this.#model.tokens;
    if (shouldPrependBosToken && bos !== null && tokens[0] !== bos) tokens.unshift(bos);
    return { tokens, opening: prefill === undefined ? opening : "" };
  }

  #openingOf(prompt: string): string {
    const open = this.format?.open;
    return open && prompt.trimEnd().endsWith(open) ? prompt.slice(prompt.lastIndexOf(open)) : "";
  }

  #afterOpening(prefill: string, opening: string): string {
    const format = this.format;
    if (!format) return prefill;
    if (opening)
      return prefill.startsWith(opening)
        ? prefill.slice(opening.length)
        : closingOf(format) + prefill;
    return withoutMarkers(prefill) === prefill.trim() ? format.answerAlone + prefill : prefill;
  }

  #orRefuse<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw inputErrorAt({ file: this.#file }, `its chat template failed: ${messageOf(error)}`);
    }
  }
}
