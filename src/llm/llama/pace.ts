/** What passes cost, and so how much of a guess is worth checking. */
import type { Guess } from "./draft/contracts.ts";

/** Fixed, never timed, so that an episode has the same passes wherever and whenever it is played. */
export interface Pace {
  /** What a pass costs before its first token, in tokens. */
  readonly passCost: number;
  /** Weights are applied to this many tokens at a time, and read again for any that are left over. */
  readonly tile: number;
  /** Every pass that chooses a token checks a draft at least this long. */
  readonly leastDraft: number;
}

export const PACES = {
  tiny: { passCost: 8, tile: 1, leastDraft: 0 },
  cpu: { passCost: 3, tile: 4, leastDraft: 0 },
  gpu: { passCost: 24, tile: 1, leastDraft: 0 },
} as const satisfies Record<string, Pace>;

/**
 * The length of draft, the same for all guesses, that promises the most tokens for the batch's cost.
 * `unread` tokens go before the drafts, and `guessCost` is that of making one token of one.
 */
export function bestWidth(
  guesses: readonly Pick<Guess, "chances">[],
  { passCost, tile }: Pace,
  { unread = guesses.length, guessCost = 0 },
): number {
  const count = guesses.length;
  let [best, bestRate, expected] = [0, 0, count];
  for (let width = 0, isLonger = true; isLonger; width++) {
    const size = unread + count * width;
    const sweeps = size > tile && size % tile > 0 ? 1.5 : 1;
    const rate = expected / (sweeps * passCost + count * (1 + width * (1 + guessCost)));
    if (rate > bestRate) [best, bestRate] = [width, rate];
    isLonger = false;
    for (const { chances } of guesses) {
      isLonger ||= width < chances.length;
      expected += chances[width] ?? 0;
    }
  }
  return best;
}
