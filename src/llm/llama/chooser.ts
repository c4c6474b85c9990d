import type { LlamaModel, Token } from "node-llama-cpp";
import { createSampler, type NativeContext, type NativeSampler } from "./addon.ts";
import { MAX_DRAFT } from "./draft/contracts.ts";

/** One sequence's part of a batch's output: a place for its next token, and one after each of its draft's. */
export interface Outputs {
  readonly places: Uint32Array;
  readonly draft: readonly Token[];
  /** Greedy when left out. */
  readonly sampler: NativeSampler | undefined;
}

/** Picks tokens from a context's last batch. */
export class Chooser {
  readonly #model: LlamaModel;
  readonly #native: NativeContext;
  /** Each holds a copy of the vocabulary's scores, so they are few and are used again. */
  readonly #greedy: NativeSampler[] = [];

  constructor(model: LlamaModel, native: NativeContext) {
    this.#model = model;
    this.#native = native;
  }

  /** For each sequence, the model's choices up to and with the first that departs from the draft. */
  async choose(all: readonly Outputs[], isMixed: boolean): Promise<Token[][]> {
    // The first read puts a mixed batch's outputs in order, so it must not race with another.
    const first = all[0]?.places[0];
    if (isMixed && first !== undefined) await this.#native.sampleToken(first, this.#greedyAt(0));
    const share = Math.ceil((MAX_DRAFT + 1) / all.length);
    return Promise.all(all.map((outputs, i) => this.#follow(outputs, i * share, share)));
  }

  dispose(): void {
    for (const sampler of this.#greedy) sampler?.dispose();
  }

  /** A sampler with a state sees only the places that count, in order. Greedy ones run `share` at once. */
  async #follow(
    { places, draft, sampler }: Outputs,
    from: number,
    share: number,
  ): Promise<Token[]> {
    const chosen: Token[] = [];
    while (chosen.length < places.length) {
      const wave = places.subarray(chosen.length, chosen.length + (sampler ? 1 : share));
      const tokens = await Promise.all(
        Array.from(wave, (place, i) =>
          this.#native.sampleToken(place, sampler ?? this.#greedyAt(from + i)),
        ),
      );
      for (const token of tokens) {
        if (token === -1) throw new Error("no token could be sampled");
        if (token !== draft[chosen.push(token) - 1]) return chosen;
      }
    }
    return chosen;
  }

  #greedyAt(index: number): NativeSampler {
    return (this.#greedy[index] ??= createSampler(this.#model, { temperature: 0 }));
  }
}
