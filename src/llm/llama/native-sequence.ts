import type { Token } from "node-llama-cpp";
import { createSampler, type NativeSampler } from "./addon.ts";
import { BATCH_TOKENS, type Decoder } from "./decoder.ts";
import { type Drafting, type Exchange, MAX_DRAFT } from "./draft/contracts.ts";
import { commonLength, type Sequence, type Writing } from "./sequence.ts";

export class NativeSequence implements Sequence {
  readonly #decoder: Decoder;
  readonly #sequence: number;
  readonly #drafting: Drafting | undefined;
  /** What the cache holds. */
  #held: Token[] = [];
  /**
   * How much of it is a preamble that was evaluated by itself. Its numbers are then the same
   * whichever episode computed them, so it can outlast an episode.
   */
  #preamble = 0;
  #last: Exchange | undefined;

  constructor(decoder: Decoder, sequence: number, drafting: Drafting | undefined) {
    this.#decoder = decoder;
    this.#sequence = sequence;
    this.#drafting = drafting;
  }

  async write(writing: Writing): Promise<number> {
    const { prompt, reply, limit, grammar, signal, take } = writing;
    const cached = await this.#reuseCache(writing);
    const sampler =
      grammar || writing.temperature > 0
        ? createSampler(this.#decoder.context.model, writing)
        : undefined;
    try {
      const drafter = this.#drafting?.(prompt, grammar ? undefined : this.#last);
      for (let unread = prompt.slice(this.#held.length); ; ) {
        const draft = drafter?.guess().slice(0, Math.max(1, limit - reply.length)) ?? [];
        const chosen = await this.#advance(unread, draft, sampler, signal);
        drafter?.follow(chosen);
        if (!chosen.every(take)) break;
        unread = chosen.slice(-1);
      }
    } finally {
      sampler?.dispose();
    }
    if (!grammar) this.#last = { prompt, reply };
    return cached;
  }

  /** Keeps a common prefix only: shifting later tokens would change what they attended to. */
  async #reuseCache({ prompt, preamble, signal }: Writing): Promise<number> {
    const common = Math.min(commonLength(this.#held, prompt), prompt.length - 1);
    const mayKeep = preamble === this.#preamble && common >= preamble;
    const kept = await this.#cut(preamble === undefined ? common : mayKeep ? preamble : 0);
    // A recurrent model can go back only to a checkpoint. The next prompt is likely to depart where
    // this one did, and a guard's at this one's end.
    const stops = this.#decoder.isRecurrent ? [preamble ?? common, prompt.length - 1] : [preamble];
    for (const stop of stops) {
      if (stop === undefined || stop <= this.#held.length) continue;
      await this.#read(prompt.slice(this.#held.length, stop), signal);
      if (this.#decoder.isRecurrent) await this.#decoder.checkpoint(this.#sequence, stop);
    }
    if (preamble !== undefined) {
      this.#preamble = preamble;
      this.#last = undefined;
    }
    return kept;
  }

  async #cut(length: number): Promise<number> {
    this.#held.length = await this.#decoder.cut(this.#sequence, length);
    if (this.#held.length < this.#preamble) this.#preamble = 0;
    return this.#held.length;
  }

  /** A batch at a time, so that a stop need not wait for a long prompt. */
  async #read(tokens: readonly Token[], signal: AbortSignal): Promise<void> {
    for (let start = 0; start < tokens.length; start += BATCH_TOKENS) {
      signal.throwIfAborted();
      await this.#pass(tokens.slice(start, start + BATCH_TOKENS), 0, undefined);
    }
  }

  /** Reads `unread` and gives the next tokens: one, and one more for each right guess. */
  async #advance(
    unread: readonly Token[],
    draft: readonly Token[],
    sampler: NativeSampler | undefined,
    signal: AbortSignal,
  ): Promise<Token[]> {
    const early = Math.max(0, unread.length + MAX_DRAFT - BATCH_TOKENS);
    if (early > 0) await this.#read(unread.slice(0, early), signal);
    signal.throwIfAborted();
    const chosen = await this.#pass([...unread.slice(early), ...draft], draft.length + 1, sampler);
    const wrong = draft.length + 1 - chosen.length;
    if (wrong > 0) await this.#cut(this.#held.length - wrong);
    signal.throwIfAborted();
    return chosen;
  }

  async #pass(
    tokens: readonly Token[],
    outputs: number,
    sampler: NativeSampler | undefined,
  ): Promise<Token[]> {
    const position = this.#held.length;
    const chosen = await this.#decoder.run({
      sequence: this.#sequence,
      position,
      tokens,
      outputs,
      sampler,
    });
    this.#held.push(...tokens);
    return chosen;
  }
}
