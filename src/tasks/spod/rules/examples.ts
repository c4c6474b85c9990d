import { at } from "../../../core/errors.ts";
import { retryPrompt } from "../../../core/policies/retry.ts";
import type { Random } from "../../../core/random.ts";
import { NO_ACTION } from "../../../core/reading/reply.ts";
import type { Example, Word } from "../../../core/teaching/example.ts";
import { type Flaw, withoutAct } from "../../../core/teaching/stages.ts";
import { drawItem } from "./item.ts";
import { KINDS } from "./kinds.ts";
import { LETTERS, type SpodCategory, turnsIn } from "./names.ts";
import { askedIn, dialogueOf, SPOD_RULES } from "./prompt.ts";
import { flawIn, teachItem } from "./teacher.ts";

export interface Lessons {
  /** The most turns of a dialogue. */
  readonly turns: number;
  /** Whether every dialogue runs to that many. */
  readonly wholeDialogues?: boolean;
  /** The share of examples that follow a refused answer. */
  readonly retryShare: number;
}

/** Unless kept whole, a dialogue is cut after any of its turns, each equally often. */
export function spodExample(
  task: SpodCategory,
  { turns, wholeDialogues, retryShare }: Lessons,
  random: Random,
): Example | Flaw {
  const most = Math.min(turns, turnsIn(task));
  const item = drawItem(task, "training", random, wholeDialogues ? most : random.int(1, most));
  const replies = teachItem(item);
  const flaw = flawIn(task, item.turns, replies);
  if (flaw) return flaw;
  const last = replies.length - 1;
  const reply = at(replies, last);
  const questions = item.turns.map((turn, i) => askedIn(task, turn, i));
  let prompt = dialogueOf(questions, replies.slice(0, last));
  const accepted = prompt.flatMap(({ role }, index) => (role === "assistant" ? [index] : []));
  if (random.float() < retryShare) prompt = retryPrompt(prompt, withoutAct(reply), NO_ACTION);
  return {
    messages: [...prompt, { role: "assistant", content: reply }],
    answers: [at(item.turns, last).key],
    ...(accepted.length > 0 && { accepted }),
  };
}

/** An option's letter and its first value are one word, so finding that value finds the letter. */
export function spodValues(task: SpodCategory): Word[] {
  const { rules, words = [], openings = [] } = KINDS[task];
  const lettered = LETTERS.flatMap((letter): Word[] => {
    const option = `option ${letter}`;
    return [
      ...[` ${letter}`, `\n${letter}:`, ` matches ${option}`].map((text) => ({
        text,
        parts: [option],
      })),
      ...openings.map(({ text, parts = [] }) => ({
        text: `\n${letter}:${text}`,
        parts: [option, ...parts],
      })),
    ];
  });
  return [{ text: SPOD_RULES }, { text: `${rules}\n` }, ...words, ...openings, ...lettered];
}
