/**
 * Reads the action that a reply commits to, in any task. The thinking and the dress come off, the
 * headings say which passages are answers, the task finds its actions in them, and each clause
 * chooses, denies or doubts one. Where doubt is left, the reply is refused.
 */
import type { Answer } from "../contracts.ts";
import type { Rejection } from "../outcomes.ts";
import { Choice } from "./choice.ts";
import { REVISES } from "./cues.ts";
import { withoutJson } from "./json.ts";
import { isAnswer, type Passage, passagesOf } from "./layout.ts";
import { type Line, linesOf } from "./lines.ts";
import type { Vocabulary } from "./mentions.ts";
import { plainText } from "./plain.ts";
import { remarksOf, scopeAfter } from "./remarks.ts";
import { FIRMNESS } from "./stance.ts";
import { withoutThinking } from "./thinking.ts";

/** Raised whenever some reply would be read differently. A run that records none has version 1. */
export const READING_VERSION = 2;

export const NO_ACTION: Rejection = {
  outcome: "unparseable",
  reason: "no_action",
  message: "the reply does not end with an action.",
};
export const TRUNCATED: Rejection = {
  outcome: "truncated",
  reason: "token_limit",
  message: "the reply was too long and was cut off.",
};
export const AMBIGUOUS: Rejection = {
  outcome: "unparseable",
  reason: "ambiguous",
  message: "the reply names several actions and chooses none.",
};

export function plainPassages(reply: string, tidy = (text: string): string => text): Passage[] {
  return passagesOf(tidy(plainText(withoutJson(withoutThinking(reply)))));
}

/** Reasoning may take an answer back. Only its closing lines can state one. */
function hearUnlabelled<Action>(choice: Choice<Action>, line: Line<Action>): void {
  if (line.role === "reasoning" && !choice.chosen) return;
  if (line.role === "reasoning" && line.heading) choice.hearStage(line.heading);
  const least = line.role === "prose" ? FIRMNESS.liked : FIRMNESS.stated;
  for (const remark of remarksOf(line, line)) {
    if (line.role === "reasoning" && remark.kind !== "retraction" && remark.kind !== "denial")
      continue;
    const isTooLoose =
      remark.kind === "proposal" &&
      (choice.chosen
        ? remark.firmness === FIRMNESS.implied && !remark.toRival
        : remark.firmness < least);
    choice.hear(isTooLoose ? { kind: "doubt", group: remark.group } : remark);
  }
}

/** Once an action is chosen, an answer under "Then:" or "Another way:" is no correction of it. */
function hearLabelled<Action>(
  choice: Choice<Action>,
  label: Line<Action>,
  answer: Choice<Action>,
): void {
  const { heading = "", role, mood, voids, after } = label;
  const qualifier = /\((.*)\)/.exec(heading)?.[1] ?? "";
  if (voids || scopeAfter(qualifier).mood || (mood === "doubt" && after === "words")) return;
  if ((mood && choice.chosen) || (heading.includes("next") && choice.isLabelled)) return;
  choice.hearAnswer(answer, role === "act" ? FIRMNESS.act : FIRMNESS.answer, REVISES.test(heading));
}

/** The four stages as they were asked for, with no markup, and no label that could rival the last. */
const AS_ASKED =
  /^Observe: [^\n<[{\\]+\nOrient: [^\n<[{\\]+\nDecide: [^\n<[{\\:]+\nAct: ([\w(), ]{1,80})$/;

/** Most replies of a trained model leave nothing to weigh, and weighing takes ten times as long. */
function actionAsAsked<Action>(
  reply: string,
  { find, tidy }: Vocabulary<Action>,
): Action | undefined {
  const act = /^[ -~\n]*$/.test(reply) ? AS_ASKED.exec(reply)?.[1] : undefined;
  if (act === undefined || (tidy && tidy(act) !== act)) return undefined;
  const [only] = find(act);
  return only?.start === 0 && only.end === act.length ? only.action : undefined;
}

export function readAnswer<Action>(reply: string, vocabulary: Vocabulary<Action>): Answer<Action> {
  const plain = actionAsAsked(reply, vocabulary);
  if (plain !== undefined) return { action: plain };
  const lines = linesOf(plainPassages(reply, vocabulary.tidy), vocabulary);
  const choice = new Choice(vocabulary);
  for (const [i, line] of lines.entries()) {
    if (!isAnswer(line)) hearUnlabelled(choice, line);
    if (!isAnswer(line) || !line.heading) continue;
    const answer = new Choice(vocabulary);
    const remarks = [remarksOf(line, { bareFirmness: line.bareFirmness, isLabelled: true })];
    for (let j = i + 1, next; (next = lines[j]) && isAnswer(next) && !next.heading; j++)
      remarks.push(remarksOf(next, { ...next, isLabelled: true }));
    for (const remark of remarks.flat()) answer.hear(remark);
    hearLabelled(choice, line, answer);
  }
  const action = choice.chosen?.action;
  if (action !== undefined) return { action };
  return { rejection: !choice.chosen && choice.contenders.size > 1 ? AMBIGUOUS : NO_ACTION };
}
