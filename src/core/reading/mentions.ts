/** What a task tells the reader about its actions, and the rule that an action is a whole token. */
import { ENDS_ACTION, IS_INTERJECTION } from "./cues.ts";

/** An action as a task finds it in text. Equal keys mean the same action. */
export interface Mention<Action> {
  /** Undefined where the text is meant as an action, and is not understood. */
  readonly action: Action | undefined;
  readonly key: string;
  readonly start: number;
  readonly end: number;
  /** It is also an everyday word or a mere place, so it counts only among understood words. */
  readonly isWeak?: boolean;
}

export interface Vocabulary<Action> {
  /** Rewrites the task's own notation, in a reply that has lost its markup. */
  readonly tidy?: (text: string) => string;
  /** The actions in one line, in order. */
  readonly find: (line: string) => Mention<Action>[];
  /** Where it is given, a later answer replaces an illegal one without a word of correction. */
  readonly isLegal?: (action: Action) => boolean;
  /** Whether `next` can only be what comes after `first`, and no rival to it. */
  readonly follows?: (first: Action, next: Mention<Action>) => boolean;
}

/** Actions with nothing but a comma, an "and" or an "or" between them. What is said is said of all. */
export interface Group<Action> {
  readonly mentions: [Mention<Action>, ...Mention<Action>[]];
  /** It has two different actions that cannot be a sequence, such as alternatives. */
  isSplit: boolean;
}

export interface MaskedLine<Action> {
  /** In small letters, with `§` for each group. */
  readonly text: string;
  readonly groups: readonly Group<Action>[];
}

const STARTS_TOKEN = /(?:^|[\s([{<:;,>→=|/]|\.)$/;
const ENDS_TOKEN = /^(?:$|[\s→|]|\(\p{L}{2}|[.,;:!?)\]}>]+(?![\p{L}\p{N}]))/u;
const CALCULATES = /^ ?(?:[+*×^%]|\/ ?\d|x ?\d|-\d|\d+(?![.)\d])|twice|thrice)/i;
const JOINS = /^[\s,;→)\]]*(?:(?:and|&) )?(?:\d{1,3}(?:\.{1,3}|\)) ?|\.{3} ?)?$/i;
const SPLITS = /^[\s,;)\]]*(?:(?:n?or|and\/or|vs\.?|versus)(?! rather)\b|[/|([:=-])[\s([]*$/i;
const WINDOW = 48;

function wholeTokens<Action>(
  line: string,
  found: readonly Mention<Action>[],
  isAnswer: boolean,
): Mention<Action>[] {
  return found.flatMap((mention, i) => {
    const { start, end, isWeak } = mention;
    const written = line.slice(start, end).toLowerCase();
    const before = line.slice(Math.max(0, start - WINDOW), start);
    const after = line.slice(end, end + WINDOW).toLowerCase();
    const gap = i + 1 < found.length ? line.slice(end, found[i + 1]?.start) : "";
    // `3,3` and `N-E` are each one token.
    const isTight =
      gap === "" ||
      gap === "-" ||
      (gap.length === 1 && /\d\S\d/.test(line.slice(end - 1, end + 2)));
    const isJoined = !isTight && gap.length < WINDOW && (JOINS.test(gap) || SPLITS.test(gap));
    // A move's number may touch it, but in `0.3` the mark is part of a number.
    const startsToken =
      STARTS_TOKEN.test(before) && !(/\d[.,:/]$/.test(before) && /^\d/.test(written));
    const isWhole =
      startsToken && (isJoined || (ENDS_TOKEN.test(after) && !CALCULATES.test(after)));
    if (!isWeak) return isWhole ? mention : { start, end, action: undefined, key: `${written}?` };
    const exclaims =
      IS_INTERJECTION.test(written) &&
      !/(?<!\bn|\bo)\w ?$/i.test(before) &&
      /^\W+(?!because|since)\b\w/.test(after) &&
      !(isAnswer && start === 0);
    return isWhole && !exclaims && (isJoined || ENDS_ACTION.test(after)) ? mention : [];
  });
}

export function maskedLine<Action>(
  line: string,
  vocabulary: Vocabulary<Action>,
  isAnswer: boolean,
): MaskedLine<Action> {
  const groups: Group<Action>[] = [];
  let [text, end] = ["", 0];
  const wordsUntil = (stop?: number): string => line.slice(end, stop).replaceAll("§", "¶");
  for (const mention of wholeTokens(line, vocabulary.find(line), isAnswer)) {
    const gap = wordsUntil(mention.start);
    const group = gap.length < WINDOW ? groups.at(-1) : undefined;
    // After a bracket, a colon or a dash, an action with more words to it starts a comment.
    const comments =
      /[([:-]/.test(gap) && /^ (?!or\b)[a-z]/i.test(line.slice(mention.end, mention.end + 4));
    const splits = group !== undefined && SPLITS.test(gap) && (!comments || /\w/.test(gap));
    if (group && (splits || JOINS.test(gap))) {
      group.isSplit ||= splits && mention.key !== group.mentions[0].key;
      group.mentions.push(mention);
    } else {
      groups.push({ mentions: [mention], isSplit: false });
      text += `${gap}§`;
    }
    end = mention.end;
  }
  const bare = (text + wordsUntil())
    .replace(/(?<![\w.])(?:\d{1,3}\.{1,3}|\.{3}) ?§|[([{<]{1,2} ?§ ?[)\]}>]{1,2}|§[)\]]/g, "§")
    .replace(/\(-?[\d.]{1,9}, ?-?[\d.]{1,9}\)/g, "cell")
    .toLowerCase();
  return { text: bare, groups };
}
