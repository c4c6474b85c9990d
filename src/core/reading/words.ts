/** The word lists that the reader's cues are made of, each as the source of a pattern. */

/** One of some phrases, which are parted by a comma and a space. */
export const any = (phrases: string): string => `(?:${phrases.trim().split(/,\s+/).join("|")})`;

export const VERB = any(`chooses?, chose, chosen, choosing, pick(?:s|ed|ing)?, select(?:s|ed|ing)?,
  decided?, settled?, opt, stick(?:ing)?, recommend, suggest, say, answer, respond, reply,
  play(?:s|ing)?, moves?, moving, makes?, making, takes?, taking, uses?, do, go(?:es|ing)?, steps?,
  heads?, push(?:es)?, develops?, advance, retreat, bring, performs?, executes?, proceeds?, continues?`);

export const SMALL = any(`the, my, our, will, shall, am, are, have, has, is, be, to, with, for, on,
  now, here, first, just, simply, then, so, therefore, thus, hence, instead, actually, finally,
  definitely, clearly, probably, really, ok, okay, sure, yes, please, option, letter, number, action, act,
  direction, pawn, bestmove, uci, san, one step, one cell, diagonally`);

/** Words and marks that add nothing to the action after them. */
export const FILLER = `(?:[\\s:=>→([{|✅✔✓👉🎯]|(?:${VERB}|${SMALL})(?![\\w'])){0,24}`;

export const SUBJECT = `\\b${any("(?:i|we)(?:'ll|'m|'ve|'re)?, let's, let us, let me, arm, agent, robot")}`;

export const BEST = any(`final, best, correct, right, optimal, strongest, safest, chosen, selected,
  recommended, corrected, revised, new, only, next, legal, valid, closest, nearest, matching`);

export const CHOICE =
  any(`act, answer, move, action, choice, option, step, decision, direction, pick,
  play, selection, continuation, response, thing, way`);

export const IS = any("is, 's, would be, will be, should be, must be, has to be, remains");

export const LINK = any(`is, 's, are, was, were, would, will, might, may, could, must, should,
  looks?, seems?, leads?, runs?, goes, hits?, enters?`);

export const NOT = "(?:\\b(?:not|never|cannot|no longer)|n't)";

export const BAD =
  any(`no good, blocked, illegal, invalid, impossible, incorrect, wrong, forbidden, occupied,
  unavailable, bad, worse, worst, poor, weak, weaker, losing, inferior, dubious, risky, dangerous,
  unsafe, slow, slower, passive, longer, far, farther, premature, rejected, avoided, ruled out,
  eliminated, out, off, mistake, blunder, error, typo, wall, obstacle, dead end, trap, collision,
  fails?, loses?, drops?, hangs?, blunders, collides?, crash(?:es)?`);

export const GOOD = any(`legal, valid, possible, allowed, available, playable, free, open, good,
  great, right, correct, safe, best, ideal, optimal, works?, help, fit, match, do, it, option,
  answer, move, choice`);

export const DEGREE = `(?: ${any(`a, an, the, my, be, to, into, by, too, just, also, actually,
  clearly, probably, very, really, simply, still, already, quite, even, best, big, serious,
  terrible`)}){0,4}`;

/** What is said of a bad action: " is a mistake", " would hit the wall", " doesn't work". */
export const FAULT = `(?: ?${LINK}){0,2}${any(`${DEGREE} ${BAD},
  (?: (?:does|do|can|wo|ca))? ?${NOT}${DEGREE} ${GOOD},
  [ ]?(?:cannot|can't|must not|should not|shouldn't) be`)}(?![\\w'-])`;

export const INTERJECTION = any(
  "no, nope, nah, wait, oops, whoops, sorry, hmm+, oh, actually, hold on",
);

/** The words that start a clause. */
export const CONJUNCTION = any(`so, because, since, then, therefore, which, although, though, while,
  however, or, if, unless, otherwise, instead of, rather than, and (?:then|i|we|not),
  (?<!anything |everything |all )but`);
