/** Whom to play next, and when to stop. */
import { at } from "../../../core/errors.ts";
import { RatingFit, type Result } from "./fit.ts";
import { LADDER, type Rung } from "./ladder.ts";

/** Until the first result is in, pairs climb the ladder in steps of this many rungs. */
const FIRST_STRIDE = 3;

export interface Pairing {
  /** A pair's opponent is chosen from the games at least this far before its first. */
  readonly lag: number;
  /** Play stops once the interval is no wider than twice this. */
  readonly margin?: number | undefined;
}

/**
 * The same for both games of a pair, and undefined to stop. A game tells most when its expected
 * score is a half, so it is the rung nearest the rating so far. `results` are by game, with a gap
 * for one that does not count.
 */
export function opponentFor(
  game: number,
  results: readonly (Result | undefined)[],
  { lag, margin = 0 }: Pairing,
): Rung | undefined {
  const pair = Math.floor(game / 2);
  const known = results.slice(0, Math.max(0, 2 * pair + 1 - lag));
  const rating = new RatingFit(known.filter((result) => result !== undefined)).rating();
  if (rating.elo === null) return at(LADDER, (FIRST_STRIDE * pair) % LADDER.length);
  const [low, high] = rating.eloCi95;
  if (high - low <= 2 * margin) return undefined;
  const gap = ({ elo }: Rung): number => Math.abs(elo - rating.elo);
  return LADDER.reduce((best, rung) => (gap(rung) < gap(best) ? rung : best));
}
