import type { Answer } from "../../../core/contracts.ts";
import { spellingFinder } from "../../../core/reading/listed.ts";
import type { Mention } from "../../../core/reading/mentions.ts";
import { readAnswer } from "../../../core/reading/reply.ts";
import { LETTERS, type Letter } from "./names.ts";

/** Reads a letter, or an option's own text. */
export function parseChoice(reply: string, options: readonly string[]): Answer<Letter> {
  const find = spellingFinder([...LETTERS, ...options]);
  const letterOf = (text = ""): Letter | undefined =>
    LETTERS.find((letter) => letter === text) ?? LETTERS[options.indexOf(text)];
  return readAnswer(reply, {
    // In "B) 3 km" and "B. 3 km" the letter and the text are one answer, and must agree.
    tidy: (text) => text.replace(/(?<![\w(])\(?([A-D])[.)] (?=[\d(-])/g, "$1: "),
    find: (line) =>
      find(line).map((mention): Mention<Letter> => {
        const action = letterOf(mention.action);
        // "A" is also the article.
        const isWeak = !/^[B-D]$/.test(line.slice(mention.start, mention.end));
        return { ...mention, action, key: action ?? mention.key, isWeak };
      }),
  });
}
