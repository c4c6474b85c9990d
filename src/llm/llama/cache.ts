import type { Token } from "node-llama-cpp";
import type { NativeSampler } from "./addon.ts";
import type { Decoder } from "./decoder.ts";
import type { Asking, Guess } from "./draft/contracts.ts";
import type { Preambles } from "./preambles.ts";
import { commonLength } from "./sequence.ts";

/** What one sequence of a context has read. It lasts from one reply to the next. */
export class Cache {
  readonly decoder: Decoder;
  readonly #sequence: number;
  readonly #preambles: Preambles;
  #held: Token[] = [];
  /**
   * How much of it is a preamble that was evaluated by itself. Its numbers are then the same
   * whichever episode computed them, so it can outlast an episode.
   */
  #preamble = 0;

  constructor(decoder: Decoder, sequence: number, preambles: Preambles) {
    this.decoder = decoder;
    this.#sequence = sequence;
    this.#preambles = preambles;
  }

  get length(): number {
    return this.#held.length;
  }

  /**
   * Makes it hold a start of the prompt, and gives how much of that took no work. It keeps a common
   * prefix only: shifting later tokens would change what they attended to.
   */
  async reuse({ prompt, preamble, signal }: Asking): Promise<number> {
    const { decoder } = this;
    const common = Math.min(commonLength(this.#held, prompt), prompt.length - 1);
    const mayKeep = preamble === this.#preamble && common >= preamble;
    const wanted = preamble === undefined ? common : mayKeep ? preamble : 0;
    let kept = decoder.isRecurrent ? await decoder.rewind(this.#sequence, wanted) : wanted;
    this.#held.length = kept;
    if (kept < this.#preamble) this.#preamble = 0;
    if (kept === 0 && preamble && (await this.#open(prompt.slice(0, preamble), signal)))
      kept = preamble;
    // A recurrent model can go back only to a checkpoint. The next prompt is likely to depart where
    // this one did, and a guard's at this one's end.
    for (const stop of decoder.isRecurrent ? [preamble ?? common, prompt.length - 1] : []) {
      if (stop <= this.#held.length) continue;
      await this.advance(prompt.slice(this.#held.length, stop), signal);
      await decoder.checkpoint(this.#sequence, stop);
    }
    return kept;
  }

  /** Reads `tokens`. With a guess, even an empty one, gives the next token and one more for each that was right. */
  async advance(
    tokens: readonly Token[],
    signal: AbortSignal,
    guess?: Guess,
    sampler?: NativeSampler,
  ): Promise<Token[]> {
    signal.throwIfAborted();
    const [sequence, held] = [this.#sequence, this.#held];
    const position = held.length;
    const chosen = await this.decoder.run({ sequence, position, tokens, guess, sampler, signal });
    for (const token of tokens) held.push(token);
    held.push(...chosen.slice(0, -1));
    signal.throwIfAborted();
    return chosen;
  }

  /** True where the preamble was copied from another sequence. */
  async #open(tokens: Token[], signal: AbortSignal): Promise<boolean> {
    const [decoder, sequence] = [this.decoder, this.#sequence];
    const isCopied = await this.#preambles.provide(tokens, {
      evaluate: () => this.advance(tokens, signal),
      save: (file) => decoder.save(sequence, tokens, file),
      load: (file) => decoder.load(sequence, file),
    });
    this.#held = tokens;
    if (decoder.isRecurrent) await decoder.checkpoint(sequence, tokens.length);
    this.#preamble = tokens.length;
    return isCopied;
  }
}
