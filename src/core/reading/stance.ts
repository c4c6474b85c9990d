/** What the words of one clause say of an action in it. */
import * as cue from "./cues.ts";

/** How firmly an action is put forward, from the least to the most. */
export const FIRMNESS = {
  /** Among words that are not understood. It chooses nothing. */
  none: -1,
  /** "Develop with Nc3". It counts only under a label. */
  implied: 0,
  /** "Nc3 is good". */
  liked: 1,
  /** An item of a list, or a step of a plan. */
  listed: 2,
  /** "Nc3 is best", "I would play Nc3". */
  preferred: 3,
  /** "I'll play Nc3", or a line with nothing else on it. */
  stated: 4,
  /** Under `Move`, `Answer` or the like, in a box, or in JSON. */
  answer: 5,
  /** Under `Act` or `Final answer`. */
  act: 6,
} as const;

/** Why an action is not put forward. An `aside` is someone else's, or for another turn. */
export type Mood = "denial" | "doubt" | "aside";

/** The words on each side of an action, up to the ends of its clause or the next action. */
export interface Setting {
  readonly lead: string;
  readonly tail: string;
  /** Nothing comes before the clause in its sentence, or only a denial or a retraction. */
  readonly isFirst: boolean;
  /** The clause draws a conclusion, as with "so". */
  readonly infers: boolean;
}

export function moodBefore(lead: string): Mood | undefined {
  if (cue.ASIDE.test(lead) && !cue.PLANS.test(lead)) return "aside";
  if (cue.DENIES.test(lead)) return "denial";
  return cue.HEDGES.test(lead) ? "doubt" : undefined;
}

export function moodAfter(tail: string): Mood | undefined {
  if (cue.IS_FAULTY.test(tail)) return "denial";
  if (cue.IS_DEFERRED.test(tail)) return "aside";
  return cue.IS_ANOTHER.test(tail) ? "doubt" : undefined;
}

/** A mood that lasts from these words to the end of their sentence. */
export function moodFrom(words: string): Mood | undefined {
  if (cue.SUPPOSES.test(words) || cue.OFFERS.test(words)) return "doubt";
  return cue.DEFERS.test(words) ? "aside" : undefined;
}

/** `bare` where nothing is said of the action, and undefined where the words are not understood. */
export function firmnessOf({ lead, tail, isFirst, infers }: Setting): number | "bare" | undefined {
  const isAlone = cue.NOTHING_BEFORE.test(lead);
  if (isAlone) {
    if (cue.IS_CHOSEN.test(tail)) return FIRMNESS.stated;
    if (cue.IS_BEST.test(tail)) return FIRMNESS.preferred;
    if (cue.IS_GOOD.test(tail)) return FIRMNESS.liked;
  }
  if (cue.IS_JUDGED.test(tail)) return undefined;
  if (cue.STATES.test(lead)) return FIRMNESS.stated;
  if (cue.LEANS.test(lead)) return FIRMNESS.preferred;
  if (isAlone && cue.NOTHING_AFTER.test(tail) && (infers || isFirst))
    return infers ? FIRMNESS.stated : "bare";
  if (cue.LIKES.test(lead)) return FIRMNESS.liked;
  return isAlone || cue.IMPLIES.test(lead) ? FIRMNESS.implied : undefined;
}
