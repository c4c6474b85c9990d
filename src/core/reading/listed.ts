/** Reads a reply in a task whose actions are plain text. */

import type { Answer } from "../contracts.ts";
import { matchesIn } from "../patterns.ts";
import { colours } from "./cues.ts";
import { isAnswer } from "./layout.ts";
import type { Mention } from "./mentions.ts";
import { plainText } from "./plain.ts";
import { NO_ACTION, plainPassages, readAnswer } from "./reply.ts";
import { withoutThinking } from "./thinking.ts";

const MAX_WRITTEN = 200;
const TOKEN = /[\p{L}\p{M}]+|\p{N}+|[^\s_]|(?<!\p{L})_|_(?!\p{L})/gu;

const tokensOf = (text: string): RegExpExecArray[] => matchesIn(text, TOKEN);

/** The spellings, token by token, so that the time to read does not grow with their number. */
interface Branch {
  readonly next: Map<string, Branch>;
  /** Those that end here, by their plain text. They differ in capitals, spaces or dress. */
  readonly ends: [plain: string, spelling: string][];
}

function treeOf(spellings: readonly string[]): Branch {
  const root: Branch = { next: new Map(), ends: [] };
  for (const spelling of new Set(spellings)) {
    const plain = plainText(spelling).trim();
    let branch = root;
    for (const [token] of tokensOf(plain.toLowerCase())) {
      const next = branch.next.get(token) ?? { next: new Map(), ends: [] };
      branch.next.set(token, next);
      branch = next;
    }
    branch.ends.push([plain, spelling]);
  }
  return root;
}

/** Finds the longest spelling at each place. Text that fits two alike is not understood. */
export function spellingFinder(spellings: readonly string[]): (line: string) => Mention<string>[] {
  const root = treeOf(spellings);
  return (line) => {
    const tokens = tokensOf(line);
    const mentions: Mention<string>[] = [];
    for (const [i, { index: start }] of tokens.entries()) {
      if (start < (mentions.at(-1)?.end ?? 0)) continue;
      let longest: Mention<string> | undefined;
      let branch: Branch | undefined = root;
      for (
        let j = i, token;
        (token = tokens[j]) && (branch = branch.next.get(token[0].toLowerCase()));
        j++
      ) {
        if (branch.ends.length === 0) continue;
        const end = token.index + token[0].length;
        const written = line.slice(start, end);
        const [only, other] =
          branch.ends.length > 1 ? branch.ends.filter(([plain]) => plain === written) : branch.ends;
        const action = other ? undefined : only?.[1];
        longest = { action, key: action ?? written, start, end, isWeak: true };
      }
      if (longest) mentions.push(longest);
    }
    return mentions;
  };
}

/** The text of the last labelled answer, or of a reply that is as short as an action. */
function writtenIn(reply: string, spellings: readonly string[]): string | undefined {
  const passages = plainPassages(reply);
  const wordsIn = (text: string): number => text.split(" ").length;
  const [only, second] = passages;
  const isBare =
    only?.role === "prose" &&
    !only.isItem &&
    !second &&
    spellings.some((one) => wordsIn(only.text) <= wordsIn(one) + 1);
  const answer = isBare
    ? only
    : passages.findLast((passage) => isAnswer(passage) && passage.heading);
  const written = answer?.text.slice(0, MAX_WRITTEN).replace(/\.$/, "");
  return written && !colours(written) && !spellings.includes(written) ? written : undefined;
}

/**
 * `spellings` are the legal actions. A committed answer that is none of them comes back as it was
 * written, so that the task can say why it is illegal.
 */
export function readListedAction(reply: string, spellings: readonly string[]): Answer<string> {
  // A spelling may look like markup, a label or a denial, so the exact text is tried first.
  const said = withoutThinking(reply).trim();
  const [, ...answers] = said.split(/^Act:/m);
  const lone = answers.length === 1 ? answers[0] : undefined;
  const exact = [reply, said, lone?.slice(1), lone?.trim()].find(
    (text) => text !== undefined && spellings.includes(text),
  );
  if (exact !== undefined) return { action: exact };

  const answer = readAnswer(reply, { find: spellingFinder(spellings) });
  const written = answer.rejection === NO_ACTION ? writtenIn(reply, spellings) : undefined;
  return written === undefined ? answer : { action: written };
}
