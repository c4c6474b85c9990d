/** Gives each passage its actions, and what the lines around it say of them. */
import { isAnswer, type Passage } from "./layout.ts";
import { type MaskedLine, maskedLine, type Vocabulary } from "./mentions.ts";
import { type LineContext, type Scope, scopeAfter } from "./remarks.ts";
import { FIRMNESS } from "./stance.ts";

type Masked<Action> = Passage & MaskedLine<Action>;
export type Line<Action> = Masked<Action> & LineContext;

const TITLE = /^[\p{L}' -]{1,40}$/u;
const OPENS_WITH_ACTION = /^§(?! [a-z])/;
const COMMENTS_ON_ACTION = /§ ?[-:,(|→]/;

/** A line that ends in a colon, or is a title, governs the paragraph or the list under it. */
function scopeOf({ heading, after, isItem }: Passage, above: Line<unknown> | undefined): Scope {
  if (!above || above.role === "reasoning") return {};
  const runsOn = after === "words" && !/[.!?]$/.test(above.text);
  if (runsOn || above.text.endsWith(":") || (!heading && TITLE.test(above.text)))
    return scopeAfter(above.text);
  const goesOn = after === "line" ? isItem || !above.isItem : isItem && above.isItem;
  return goesOn && !heading && !above.heading ? { mood: above.mood, heads: above.heads } : {};
}

/** An action alone on its line is stated. Among others, or with a comment, it is one of a list. */
function bareFirmness(
  line: Masked<unknown>,
  above?: Masked<unknown>,
  below?: Masked<unknown>,
): number {
  const headsOthers =
    below?.after === "line" && !below.heading && OPENS_WITH_ACTION.test(below.text);
  if (line.heading && isAnswer(line))
    return headsOthers && isAnswer(below) ? FIRMNESS.listed : FIRMNESS.answer;
  // A second action under a label's line is a rival to the answer, and no item of a list.
  const endsOthers =
    line.after === "line" &&
    above !== undefined &&
    !above.isItem &&
    isAnswer(above) === isAnswer(line) &&
    /^§|§$/.test(above.text);
  const hasComment = above !== undefined && COMMENTS_ON_ACTION.test(line.text);
  return line.isItem || headsOthers || endsOthers || hasComment ? FIRMNESS.listed : FIRMNESS.stated;
}

export function linesOf<Action>(
  passages: readonly Passage[],
  vocabulary: Vocabulary<Action>,
): Line<Action>[] {
  const masked = passages.map((one) => ({
    ...one,
    ...maskedLine(one.text, vocabulary, isAnswer(one)),
  }));
  const lines: Line<Action>[] = [];
  for (const [i, line] of masked.entries()) {
    const above = lines.at(-1);
    lines.push({
      ...line,
      ...scopeOf(line, above),
      bareFirmness: bareFirmness(line, above, masked[i + 1]),
    });
  }
  return lines;
}
