import type { Message } from "../../../core/contracts.ts";
import type { Turn } from "./item.ts";
import { KINDS } from "./kinds.ts";
import { LETTERS, type SpodCategory } from "./names.ts";

export const SPOD_PROMPT_VERSION = 1;

export const SPOD_RULES = `Exactly one option is right. Answer in four lines:
Observe: the facts
Orient: your working
Decide: the option that fits
Act: its letter alone`;

/** The first question opens with its task's conventions. */
export function askedIn(task: SpodCategory, { question, options }: Turn, turn: number): string {
  const lines = options.map((option, place) => `${LETTERS[place]}: ${option}`);
  return [...(turn === 0 ? [KINDS[task].rules] : []), question, ...lines].join("\n");
}

/** Questions and the replies to them, in turn. Nothing in it says whether a reply was right. */
export function dialogueOf(questions: readonly string[], replies: readonly string[]): Message[] {
  const exchanges = questions.flatMap((content, i): Message[] => {
    const reply = replies[i];
    const asked: Message = { role: "user", content };
    return reply === undefined ? [asked] : [asked, { role: "assistant", content: reply }];
  });
  return [{ role: "system", content: SPOD_RULES }, ...exchanges];
}
