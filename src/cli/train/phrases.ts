/** Finds the fixed phrases in a task's examples. As single tokens, they leave a model only what varies. */

import type { Message } from "../../core/contracts.ts";
import { anyText } from "../../core/patterns.ts";

/** A run of words, or one letter or digit with the space before it. */
const PHRASE = /(?: ?\p{L}{2,}(?![\p{L}\d]))+[.,:]?| [\p{L}\d](?![\p{L}\d])/gu;
const COMMON_SHARE = 0.05;
/** A message's start mark, role, end mark and newline. */
const TOKENS_PER_MESSAGE = 4;

type Chat = readonly Message[];

/** Each text that `piecesOf` finds in at least `share` of the chats. */
function found(
  chats: readonly Chat[],
  share: number,
  piecesOf: (chat: Chat) => string[],
): string[] {
  const counts = new Map<string, number>();
  for (const chat of chats)
    for (const piece of new Set(piecesOf(chat))) counts.set(piece, (counts.get(piece) ?? 0) + 1);
  return [...counts].flatMap(([piece, count]) =>
    count >= share * chats.length && piece.length > 1 ? piece : [],
  );
}

/** The lines of every chat's instructions, and the phrases that are common in the rest. */
export function phrasesOf(chats: readonly Chat[]): string[] {
  const linesOf = (chat: Chat): string[] => chat.flatMap(({ content }) => content.split(/(?<=\n)/));
  const fixed = found(chats, 1, (chat) => linesOf(chat.filter(({ role }) => role === "system")));
  const common = found(chats, COMMON_SHARE, (chat) =>
    linesOf(chat).flatMap((line) =>
      // A stage's heading is a token already, with the line break before it.
      fixed.includes(line) ? [] : (line.replace(/^\p{L}+:/u, "").match(PHRASE) ?? []),
    ),
  );
  return [...fixed, ...common];
}

/** The tokens in the longest chat, where each of `words` is one and so is every other byte. */
export function longestChat(chats: readonly Chat[], words: readonly string[]): number {
  const word = anyText(words.toSorted((a, b) => b.length - a.length));
  const tokensOf = ({ content }: Message): number =>
    Buffer.byteLength(content.replace(word, "w")) + TOKENS_PER_MESSAGE;
  return Math.max(...chats.map((chat) => chat.reduce((sum, one) => sum + tokensOf(one), 0)));
}
