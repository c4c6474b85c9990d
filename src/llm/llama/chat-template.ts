import type { LlamaModel, Token } from "node-llama-cpp";
import type { Message } from "../../core/contracts.ts";
import { inputErrorAt, messageOf } from "../../core/errors.ts";
import { Jinja } from "./jinja.ts";

export interface RenderedPrompt {
  readonly tokens: Token[];
  /** A think tag that the template opened. It belongs to the reply, which is reasoning so far. */
  readonly opening: string;
}

const REMEMBERED_TURNS = 256;

function controlTokenPattern(model: LlamaModel): RegExp {
  const texts = model.fileInfo.metadata.tokenizer.ggml.tokens.filter(
    (text, id) => text.length > 1 && model.getTokenAttributes(id as Token).control,
  );
  const escaped = texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(escaped.join("|") || "(?!)", "g");
}

/** Turns messages into tokens by the template that the GGUF carries. */
export class ChatTemplate {
  readonly #model: LlamaModel;
  readonly #file: string;
  readonly #source: string;
  readonly #controlTokens: RegExp;
  /** Finds where a control token starts. Text on its two sides is tokenized apart anyway. */
  readonly #boundary: RegExp;
  readonly #tokensOf = new Map<string, Token[]>();
  readonly #pieces = new Map<Token, string>();
  readonly #ends = new Map<Token, boolean>();
  #template: Jinja | undefined;

  constructor(model: LlamaModel, file: string) {
    const source = model.fileInfo.metadata.tokenizer.chat_template;
    if (!source)
      throw inputErrorAt({ file }, "has no chat template; use an instruct or chat model");
    this.#model = model;
    this.#file = file;
    this.#source = source;
    this.#controlTokens = controlTokenPattern(model);
    this.#boundary = new RegExp(`(?=${this.#controlTokens.source})`);
  }

  get knowsThinking(): boolean {
    return this.#source.includes("think>");
  }

  /** One token's text. Part of a character comes out as U+FFFD. */
  pieceOf(token: Token): string {
    const piece = this.#pieces.get(token) ?? this.#model.detokenize([token], false, [token]);
    this.#pieces.set(token, piece);
    return piece;
  }

  endsReply(token: Token): boolean {
    const ends = this.#ends.get(token) ?? this.#model.isEogToken(token);
    this.#ends.set(token, ends);
    return ends;
  }

  render(messages: readonly Message[], prefill = ""): RenderedPrompt {
    const text = this.#apply(messages.map((m) => ({ ...m, content: this.#asText(m.content) })));
    const opening = /<think>\s*$/.exec(text)?.[0] ?? "";
    const rest = prefill.startsWith(opening) ? prefill.slice(opening.length) : prefill;
    const turns = text.split(this.#boundary);
    const tokens = ([] as Token[]).concat(...turns.map((turn) => this.#tokenize(turn)));
    // Apart, as when the model wrote it: no token may join the reply to the turn's heading.
    if (rest) tokens.push(...this.#model.tokenize(this.#asText(rest), true, "trimLeadingSpace"));
    const { bos, shouldPrependBosToken } = this.#model.tokens;
    if (shouldPrependBosToken && bos !== null && tokens[0] !== bos) tokens.unshift(bos);
    return { tokens, opening: prefill === "" ? opening : "" };
  }

  /** Most turns are the same at every step, and are tokenized once. */
  #tokenize(turn: string): Token[] {
    const tokens = this.#tokensOf.get(turn) ?? this.#model.tokenize(turn, true);
    if (this.#tokensOf.size >= REMEMBERED_TURNS) this.#tokensOf.clear();
    this.#tokensOf.set(turn, tokens);
    return tokens;
  }

  #apply(messages: readonly Message[]): string {
    try {
      this.#template ??= new Jinja(this.#source, {
        add_generation_prompt: true,
        bos_token: this.#model.tokens.bosString ?? "",
        eos_token: this.#model.tokens.eosString ?? "",
      });
      return this.#template.render(messages);
    } catch (error) {
      throw inputErrorAt({ file: this.#file }, `its chat template failed: ${messageOf(error)}`);
    }
  }

  /** A reply that spells out a control token must not end a turn when it is sent back. */
  #asText(content: string): string {
    return content.replace(this.#controlTokens, (token) => `${token[0]} ${token.slice(1)}`);
  }
}
