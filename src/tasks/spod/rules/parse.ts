import type { Answer } from "../../../core/contracts.ts";
import { type Mention, readAnswer } from "../../../core/reading/reply.ts";
import { LETTERS, type Letter } from "./names.ts";

/** A capital that is a word of its own, unless it is the article that opens a phrase. */
const CAPITAL =
  /(?<![\p{L}\d°]|\p{L}['’-])(?:[B-D]|A(?! (?!(?:is|or|and|because|matches|fits)\b)[a-z]))(?![\p{L}\d]|['’-]\p{L})/gu;
/** A small letter counts only where nothing else is said. */
const ALONE = /^[\W_]{0,16}(?:option )?([a-d])[\W_]{0,16}$/i;
const DECLARED = /\b(?:answer|choice|option) is[\s:*_`("']{1,8}(?:option )?$/i;
const OPTION_LINE = /^[\W_]{0,4}[A-D][:.)]/gm;

function mentionsIn(text: string, options: readonly string[]): Mention<Letter>[] {
  const mention = (place: number, start: number, end: number): Mention<Letter>[] => {
    const letter = LETTERS[place];
    return letter ? [{ action: letter, key: letter, start, end }] : [];
  };
  const placeOf = (letter = ""): number => LETTERS.indexOf(letter.toUpperCase() as Letter);
  const alone = ALONE.exec(text);
  if (alone) return mention(placeOf(alone[1]), 0, text.length);

  const letters = [...text.matchAll(CAPITAL)].flatMap(({ 0: letter, index }) =>
    mention(placeOf(letter), index, index + 1),
  );
  const [first] = letters;
  if (!first) {
    const bare = (words: string): string => words.replace(/[\s*_`]|\.\s{0,8}$/g, "").toLowerCase();
    return mention(options.map(bare).indexOf(bare(text)), 0, text.length);
  }
  const declared = letters.findLastIndex(({ start }) =>
    DECLARED.test(text.slice(Math.max(0, start - 32), start)),
  );
  if (declared >= 0) {
    const rest = letters.slice(declared);
    const offersMore = /^\W{1,4}or\b/.test(text.slice(rest[0]?.end));
    return offersMore ? rest : rest.slice(0, 1);
  }
  if (letters.some(({ key }) => key !== first.key) && /^[\W_A-D]*$/.test(text)) return [];
  // Lines that list or weigh several options choose none, unless the choice heads them.
  const isList = (text.match(OPTION_LINE)?.length ?? 0) > 1;
  const heads = !/\p{L}/u.test(text.slice(0, first.start));
  const weighs = text.trim().includes("\n") && letters.some(({ key }) => key !== first.key);
  const standsAlone = heads && /^[^\n\w]*\n/.test(text.slice(first.end));
  return standsAlone || !(isList || (weighs && !heads)) ? letters : [];
}

/** Reads a letter, or an option's own text where the answer is only that. */
export function parseChoice(reply: string, options: readonly string[]): Answer<Letter> {
  return readAnswer(reply, (text) => mentionsIn(text, options));
}
