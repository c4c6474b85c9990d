/** Drafts by a smaller model with the same vocabulary, wherever the text itself gives no better guess. */
import type { LlamaModel, Token } from "node-llama-cpp";
import type { Cache } from "../cache.ts";
import { parameterCount } from "../gguf-file.ts";
import { bestWidth, type Pace } from "../pace.ts";
import { type Asking, type Drafter, type Drafting, type Guess, NO_GUESS } from "./contracts.ts";
import { sharedVocabulary } from "./pairing.ts";

const LONGEST_DRAFT = 16;
/** Until a reply shows otherwise, the small model is taken to be right this often in so many tokens. */
const [FIRST_HITS, FIRST_TRIES] = [12, 16];

export interface Terms {
  /** The large model's, for one sequence's share of a pass. */
  readonly pace: Pace;
  /** Of one token of the small model, in tokens of the large one's batch. */
  readonly guessCost: number;
  /** The tokens that both have. Either may have padding after them. */
  readonly vocabulary: number;
}

export function termsOf(
  large: LlamaModel,
  small: LlamaModel,
  pace: Pace,
  sequences: number,
): Terms {
  const passCost = pace.passCost / sequences;
  const share = parameterCount(small.fileInfo) / parameterCount(large.fileInfo);
  return {
    pace: { ...pace, passCost },
    guessCost: share * (passCost + 1),
    vocabulary: sharedVocabulary(large.fileInfo, small.fileInfo),
  };
}

/** The draft that is worth making, as the chance of each token, if each is right this often. */
function worthMaking(acceptance: number, { pace, guessCost }: Terms): number[] {
  const chances = Array.from({ length: LONGEST_DRAFT }, (_, i) => acceptance ** (i + 1));
  return chances.slice(0, bestWidth([{ chances }], pace, { guessCost }));
}

export const paysAtFirst = (terms: Terms): boolean =>
  worthMaking(FIRST_HITS / FIRST_TRIES, terms).length > 0;

class ModelDrafter implements Drafter {
  readonly #cache: Cache;
  readonly #terms: Terms;
  readonly #recalled: Drafter;
  /** Its prompt grows by the reply. */
  #asking: Asking & { readonly prompt: Token[] };
  #guessed: readonly Token[] = [];
  #hits = FIRST_HITS;
  #tries = FIRST_TRIES;

  constructor(cache: Cache, terms: Terms, recalled: Drafter, { prompt, preamble, signal }: Asking) {
    this.#cache = cache;
    this.#terms = terms;
    this.#recalled = recalled;
    this.#asking = { prompt: prompt.map((token) => this.#known(token)), preamble, signal };
  }

  async guess(): Promise<Guess> {
    const cache = this.#cache;
    const { prompt: text, signal } = this.#asking;
    // Even where it is not asked, so that nothing of an earlier episode stays.
    await cache.reuse(this.#asking);
    this.#asking = { prompt: text, preamble: undefined, signal };
    this.#guessed = [];
    const recalled = await this.#recalled.guess();
    const chances = worthMaking(this.#hits / this.#tries, this.#terms);
    if ((recalled.chances[0] ?? 0) >= (chances[0] ?? 0)) return recalled;

    const { contextSize, model } = cache.decoder.context;
    const tokens: Token[] = [];
    let unread = text.slice(cache.length);
    while (tokens.length < Math.min(chances.length, contextSize - text.length)) {
      unread = await cache.advance(unread, signal, NO_GUESS);
      if (unread.some((token) => token >= this.#terms.vocabulary || model.isEogToken(token))) break;
      tokens.push(...unread);
    }
    this.#guessed = tokens;
    return { tokens, chances: chances.slice(0, tokens.length) };
  }

  follow(chosen: readonly Token[]): void {
    this.#recalled.follow(chosen);
    for (const [i, token] of chosen.entries()) {
      this.#asking.prompt.push(this.#known(token));
      this.#tries += Number(i < this.#guessed.length);
      this.#hits += Number(token === this.#guessed[i]);
    }
  }

  #known(token: Token): Token {
    return token < this.#terms.vocabulary ? token : (0 as Token);
  }
}

/** `cache` is a sequence of the small model. */
export function modelDrafting(cache: Cache, terms: Terms, recalling: Drafting): Drafting {
  return (asking, last) =>
    new ModelDrafter(cache, terms, recalling(asking, last), {
      ...asking,
      preamble: last ? undefined : (asking.preamble ?? 0),
    });
}
