import type { Token } from "node-llama-cpp";

const REMEMBERED_TEXTS = 256;

/** Remembers the tokens of recent texts, since llama.cpp's tokenizer is slow to start on each. */
export class Tokenized {
  readonly #tokenize: (text: string) => Token[];
  readonly #known = new Map<string, readonly Token[]>();

  constructor(tokenize: (text: string) => Token[]) {
    this.#tokenize = tokenize;
  }

  get(text: string): readonly Token[] {
    const tokens = this.#known.get(text) ?? this.#tokenize(text);
    if (this.#known.size >= REMEMBERED_TEXTS) this.#known.clear();
    this.#known.set(text, tokens);
    return tokens;
  }
}
