/** Reads a reply in a task whose actions are plain text. */
import type { Answer } from "../contracts.ts";
import { type Mention, NO_ACTION, readAnswer } from "./reply.ts";
import { withoutThinking } from "./thinking.ts";

const WORD = "[\\p{L}\\p{N}]";

function mentionsOf(spellings: readonly string[], text: string): Mention<string>[] {
  const longestFirst = spellings.toSorted((a, b) => b.length - a.length);
  const patterns = longestFirst.map((one) => `(${one.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&")})`);
  const anyAction = new RegExp(`(?<!${WORD})(?:${patterns.join("|")})(?!${WORD})`, "giu");
  return [...text.matchAll(anyAction)].map(({ 0: written, index, ...groups }) => {
    const alike = longestFirst.find((_, i) => groups[i + 1] !== undefined) ?? written;
    const action = spellings.includes(written) ? written : alike;
    return { action, key: action, start: index, end: index + written.length };
  });
}

/**
 * `spellings` are the legal actions. A committed answer that is none of them comes back as it was
 * written, so that the task can say why it is illegal.
 */
export function readListedAction(reply: string, spellings: readonly string[]): Answer<string> {
  const answer = readAnswer(reply, (text) => mentionsOf(spellings, text));
  if (answer.rejection !== NO_ACTION) return answer;
  const written = /^Act:(.*)$/m.exec(withoutThinking(reply))?.[1]?.trim();
  return written ? { action: written.slice(0, 200) } : answer;
}
