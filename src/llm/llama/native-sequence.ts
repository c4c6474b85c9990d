import { createSampler } from "./addon.ts";
import type { Cache } from "./cache.ts";
import { type Drafting, type Exchange, NO_GUESS } from "./draft/contracts.ts";
import type { Sequence, Writing } from "./sequence.ts";

export class NativeSequence implements Sequence {
  readonly #cache: Cache;
  readonly #drafting: Drafting | undefined;
  #last: Exchange | undefined;

  constructor(cache: Cache, drafting: Drafting | undefined) {
    this.#cache = cache;
    this.#drafting = drafting;
  }

  async write(writing: Writing): Promise<number> {
    const { prompt, reply, limit, forced, grammar, signal, take } = writing;
    const cache = this.#cache;
    const { context, isRecurrent } = cache.decoder;
    const cached = await cache.reuse(writing);
    if (writing.preamble !== undefined) this.#last = undefined;
    const sampler =
      grammar || writing.temperature > 0 ? createSampler(context.model, writing) : undefined;
    try {
      const drafter = isRecurrent ? undefined : (forced ?? this.#drafting?.(writing, this.#last));
      for (let unread = prompt.slice(cache.length); ; ) {
        const { tokens, chances } = (await drafter?.guess()) ?? NO_GUESS;
        const guess = { tokens, chances: chances.slice(0, limit - reply.length) };
        const chosen = await cache.advance(unread, signal, guess, sampler);
        drafter?.follow(chosen);
        if (!chosen.every(take)) break;
        unread = chosen.slice(-1);
      }
    } finally {
      sampler?.dispose();
    }
    if (!forced) this.#last = { prompt, reply };
    return cached;
  }
}
