/**
 * The English by which a reply chooses, denies or doubts an action. Each pattern is tried on part of
 * one clause, in small letters, in which `§` stands for the actions that it names.
 *
 * A cue that chooses must account for every word before the action, so unknown words choose
 * nothing. A cue that denies or doubts need only be found somewhere.
 */
import {
  any,
  BAD,
  BEST,
  CHOICE,
  DEGREE,
  FAULT,
  FILLER,
  GOOD,
  INTERJECTION,
  IS,
  LINK,
  NOT,
  SMALL,
  SUBJECT,
  VERB,
} from "./words.ts";

const holding = (phrases: string): RegExp => new RegExp(`\\b${any(phrases)}(?![\\w'-])`);
const starting = (phrases: string): RegExp => new RegExp(`^ ?${any(phrases)}\\b`);
const wholly = (phrases: string): RegExp => new RegExp(`^${FILLER}${any(phrases)}${FILLER}$`, "u");
const either = (...cues: RegExp[]): RegExp =>
  new RegExp(cues.map(({ source }) => source).join("|"));

// What stands before an action.

/** What leads up to the subject and is passed over: "but", "since it is blocked", "I think". */
export const PREAMBLE = new RegExp(
  `^ ?(?:${any("and, but, yet, so, therefore, thus, hence, overall, now, then, actually, instead")} ){0,3}` +
    `(?:${any(`as, since, because, given, to, in, for, with, based, after, of, out of, among, considering,
      that's why, that is why, this means, which means`)}\\b.{0,120}?` +
    `(?=\\b(?:i\\b|we\\b|let's|my ${CHOICE}|the (?:${BEST} |${CHOICE} )))` +
    "|(?:i|we) (?:think|believe|feel|conclude|meant?) (?:that )?)?",
);
export const NOTHING_BEFORE = wholly("");
const THE_CHOICE = `(?:(?:my|our|the)(?: first (?=move|step|action)| )|(?:${BEST} ){1,3})${CHOICE}`;
export const STATES = wholly(`${SUBJECT}(?![\\w']), here(?: is|'s) (?:my|the) ${CHOICE}, act\\b,
  ${THE_CHOICE}(?: (?:for|in|to|here|now|from|at|that|i)\\b[\\w' ]{0,40}?)? ?(?:${IS}\\b|:)`);
export const LEANS = wholly(`
  ${SUBJECT}(?:'d| (?:would|should|must|needs? to|ha(?:ve|s) to|prefer))(?: rather| prefer)?,
  ${SUBJECT}(?:'d)? ${FILLER}(?<=${VERB} (?:the|my|a|with) )[\\w' -]{1,60}(?: move| option| with| by|:),
  (?:it(?: is|'s) )?(?:best|better|strongest|winner|conclusion|verdict)(?: one| of \\w+)?(?: is| to|:),
  (?:(?:this|that|which|it) )?(?:matches|corresponds to), which is option`);
export const LIKES = wholly(
  `i like, i want, it(?: is|'s| must be), a (?:good|strong|solid|natural) ${CHOICE} ${IS}, [^:]{1,60}:`,
);
/** Under a label these lead to the action, whatever comes before them. */
export const IMPLIES = new RegExp(`(?:\\b(?:with|by|via|using|that is|${VERB})|/)${FILLER}$`, "u");
/** Whatever comes before it, the speaker is choosing: "although on balance I prefer". */
export const ENDS_IN_CHOICE = new RegExp(
  `(?:${SUBJECT}(?:'d| would)?(?: rather| prefer)?|\\b${CHOICE} ${IS})${FILLER}$`,
  "u",
);
/** The action is the object of a remark: "it supports", "to prepare", "compared with". */
export const DESCRIBES = new RegExp(
  `\\b${any(`[a-z]{3,}(?:s|ing), (?:to|helps?) [a-z]+, to, of, for, on, at, over, with, from, like, the`)} $`,
);
export const EXPLAINS = starting("since, because, as, given");
export const INFERS = starting("so, therefore, thus, hence, in conclusion");
/** It ends the weighing of other actions. */
export const CONCLUDES =
  holding(`therefore, thus, hence, so, overall, ultimately, conclusion, final,
  choose, chose, choice, decided?, settle, go with`);
export const REVISES = holding("instead(?! of), final, corrected, revised, updated");

export const DENIES = either(
  holding(`not, never, cannot, \\w+n't, no, neither, nor, none, nothing, except, unlike, versus, vs,
    instead of, than, opposite, undo, cancel, unable, anything but, nicht, kein, pas, non, não, nunca,
    (?!drop)${BAD}(?= ?:| ${CHOICE}| ?$)`),
  // In "to avoid the wall I ..." it is the wall that is avoided.
  holding(`(?:avoid|reject|refus|skip|exclud|eliminat|discard|declin|forget|ignor)\\w*(?!.{0,80}\\b(?:i|we|by)\\b),
    against, rul\\w+ out`),
  /§ over $|不|не /,
);
/** "Not blocked" neither denies nor finds fault. */
export const DOUBLE_NEGATIVE =
  /(?:\bnot|n't) (?:an? )?(?:blocked|illegal|bad|wall|obstacle)\b|\bno (?:choice|option) but\b/g;
export const HEDGES =
  holding(`maybe, perhaps, possibly, might, may, could, can, either, whether, guess,
  try, trying, consider(?:ed|ing)?, tempted, tempting, thought, about, another, other, second, also,
  alternative, alternatively, candidate, option \\d, unsure`);
/** It heads several actions, of which none is chosen yet. */
export const LISTS = holding(
  "options, candidates, alternatives, possibilities, choices, ideas, moves(?= ?:)",
);
export const PLANS = holding("plan, route, path, sequence, steps");
/** The action is someone else's, or only explains the answer. */
export const ASIDE = holding(`opponent(?:'s)?, they, their, he, his, threats?, threaten(?:s|ing)?,
  prepar(?:es?|ing), plans?, planning, idea(?=:), intend(?:s|ing)?, allow(?:s|ing)?, enabl(?:es?|ing),
  prevent(?:s|ing)?, followed, follow-up, before, until, without, previous(?:ly)?, last, earlier,
  already, played, moved, was`);

// What bears on the rest of its sentence.

export const SUPPOSES = holding(`(?<!even )if, unless, otherwise, suppose, supposing, assuming,
  provided, in case, draft, tentative(?:ly)?, example, e\\.g, such as, the format is`);
export const DEFERS = either(
  starting(`(?:and |so )?(?:then|next|finally)\\b(?! (?:move|action|step)(?: is|:)|,? i (?:choose|decide)),
    once, when`),
  holding(`later, afterwards?, eventually, subsequently, soon, from there, next turn, future,
    after(?! (?:all|some|much|careful|consider|analy|weigh|think|evaluat|review|check|compar|look))`),
);
export const CONTRASTS = starting("but, however, yet, though, still");
export const OR = starting("or(?! rather)");
export const OFFERS = either(OR, starting("alternatively, otherwise"));
export const QUALIFIES = either(OFFERS, starting("if, unless, assuming, provided"));

// What stands after an action.

export const NOTHING_AFTER =
  /^(?:[\s.,;:!)\]}|✅✔✓]|now|here|first|instead|please|then|again|this turn)*$|^ (?:to|towards?|in order) /u;
/** It says something of the action. Unless another cue knows what, the action is not chosen. */
export const IS_JUDGED = starting(`${LINK}, not, does, can, cannot, \\w+n't,
  (?!towards|thanks|perhaps|this)[a-z]{3,}s`);
export const IS_FAULTY = new RegExp(`^${FAULT}`);
export const IS_CHOSEN = starting(
  `it is, ${IS}${DEGREE} (?:final )?(?:answer|choice|pick|(?<=my )move)`,
);
export const IS_BETTER = holding("better, stronger, safer, preferable, (?<!second.)best, correct");
const SEEMS = `(?:${IS}|looks|seems)${DEGREE}`;
export const IS_BEST = starting(
  `${SEEMS} (?:right|optimal|strongest|closest|nearest|only), ${SEEMS} ${IS_BETTER.source}`,
);
export const IS_GOOD =
  starting(`${SEEMS} (?:${GOOD}|solid|strong|natural|fine), develops, wins, works,
  fits, matches, mates, defends, protects, guards, controls, attacks, captures, brings, gets, reaches`);
export const IS_ANOTHER = either(
  starting(
    "[\\w' ]{0,20}\\b(?:also|equally|as well|another|alternative|too(?! \\w)), maybe, perhaps, i guess",
  ),
  /^ ?\?/,
);
export const IS_DEFERRED = either(
  starting("(?:comes |is )?next"),
  holding(`later, afterwards?, eventually, soon, follows?, next (?:turn|time|move),
    in (?:a few|two|\\d+) (?:moves|steps|turns)`),
);
/** After an everyday word, only these show that the word was the whole action. */
export const ENDS_ACTION = either(
  /^ ?(?:$|[.!?;:)\]}|→✅✔✓])|^ [-(]/,
  // In "up, left" and "move 1, 2" the comma is within the action.
  new RegExp(`^ ?,(?! ?\\d| (?!(?:${SMALL}|${INTERJECTION}|maybe|perhaps)\\b)[a-z]+[.!]?$)`),
  starting(`because, since, as, so, which, but, or, if, then, now, here, first, instead, please, again,
    it is, this turn, rather than, not, is, was, would, seems, looks, wrong, and (?:then|i|we|it),
    towards? the, in order,
    to (?!(?:the|you|left|right|one|two|three|four|five|six|seven|eight|nine|ten)\\b)[a-z]{3,}`),
);

// Clauses that name no action.

export const IS_INTERJECTION = new RegExp(`^(?:${INTERJECTION}|yes|right|ok|okay|well|stop)$`);
export const INTERJECTS = new RegExp(`^ ?(?:(?:but|or|ah) )?(?:${INTERJECTION} ?){1,3}[^\\w§]*$`);
export const RETRACTS = either(
  INTERJECTS,
  /^ ?(?:undo|cancel|abort|not (?:that|this)(?: one)?)[^\w§]*$/,
  starting("(?:(?:but|or|oh|ah|no) )?(?:wait(?! for| until)|actually|oops|sorry(?! for| about))"),
  starting("(?:instead|rather)(?! of| than), revised(?=:), switch(?:ing)? to, replace \\w+ with"),
  holding(`correction, typo(?=:| for), (?:edit|update|fix|changed?)(?=:), i meant?, or rather, or not,
    just kidding, never ?mind, make it(?= §), take (?:that|it) back,
    (?:scra(?:tch|p)|strike|forget|ignore|cancel|disregard|make) (?:that|the above),
    second thoughts?, on reflection, reconsider(?:ing)?, rethink, redo, (?:think|try) again, my mistake, my bad,
    i was wrong, i disagree, i retract, i withdraw, chang(?:e|ed|ing) (?:my|that|it|to),
    (?:better|a different|(?:pick|choose|need|find) another) (?:move|option|choice|action|idea),
    (?:don't|do not) (?:do|play) (?:that|this|it), (?:i'll|i will|let's|let me) [\\w ]{1,30}instead(?! of),
    i (?:can't|cannot|won't|will not|shouldn't|should not) (?:do|play|go) (?:that|this|it|there),
    (?:choose|pick|select|with|prefer|play) (?:option \\d|number|the (?:first|second|third|last|other|former|latter))`),
);
const THAT = `(?:that|this|it|which)(?: ${CHOICE}| cell| square| one)?(?: just| actually)?`;
/** It finds fault with the action last named: "but that is a wall", "illegal". */
export const FAULTS_IT = new RegExp(
  `^ ?(?:(?:but|however|though|although|and|unfortunately|${INTERJECTION}(?= (?:that|this|it))) )?` +
    "(?:i (?:just |now )?(?:see|think|notice|reali[sz]e)d? (?:that (?=this|it|that))?)?" +
    any(`${THAT}${FAULT}, (?=${LINK} )${FAULT},
      (?:${DEGREE}|${FAULT}|${BAD}|${NOT} ${GOOD}){1,2}(?<=\\w)[^\\w§]*$`),
);
export const WAVERS = either(
  new RegExp(`${NOT} (?:sure|certain|decide|know)\\b|\\bunsure\\b`),
  /^ ?(?:maybe|perhaps|possibly|i guess|tentative|draft|example|placeholder|not final)\W*$/,
);
/** Between two labelled answers, it shows that the second replaces the first. */
export const OBJECTS = holding(
  `not, never, cannot, \\w+n't, ${BAD}, but, however, better, instead, again`,
);

/** Whether words that stand beside an action could change what it means. */
export function colours(words: string): boolean {
  const text = ` ${words.toLowerCase()}`;
  return [DENIES, HEDGES, SUPPOSES, OFFERS, RETRACTS, FAULTS_IT, /\?/].some((cue) =>
    cue.test(text),
  );
}
