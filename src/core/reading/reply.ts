/**
 * Separates a reply's answer from its reasoning, for any world.
 *
 * Reasoning is what stands inside think tags or under an Observe, Orient or Decide heading. No
 * action is ever taken from it. The rest is searched in this order:
 * 1. the last labelled answer (`Act:`, `Action:`, `Answer:`, `<answer>`, `\boxed{}`);
 * 2. a plan (`Plan:` or a numbered list), whose first action counts;
 * 3. a last line that is only an action;
 * 4. prose that names exactly one action without denying it.
 */

import type { Answer } from "../contracts.ts";
import type { Rejection } from "../outcomes.ts";
import { closingOf, speechOf, withoutThinking } from "./thinking.ts";

/** An action as a world finds it in text. Equal keys mean the same action. */
export interface Mention<Action> {
  readonly action: Action;
  readonly key: string;
  readonly start: number;
  readonly end: number;
}

export type MentionFinder<Action> = (text: string) => Mention<Action>[];

const STAGES = "observe|observation|orient|orientation|decide|decision|reasoning|thought";
const LABELS = "act|(?:final |next |best |my )?(?:action|answer)|(?:final|next|best|my) move";
const DECORATION = "[ \\t*_`\"'\\]]{0,8}";
/** A heading opens a line or follows a sentence, and ends with a colon or the line. */
const HEADING = new RegExp(
  `(?:^[ \\t#>*_\`"'[{-]{0,12}(?:(?:step )?\\d[.):] ?)?|(?<=[.;,)!] ))${DECORATION}` +
    `(?:(?<stage>${STAGES})|(?<label>${LABELS})|plan)${DECORATION}(?::[*_]{0,2}|\\r?$)` +
    `|(?<tag><(?:answer|act|action)>|\\\\boxed\\{)`,
  "gim",
);
const LIST_ITEM = /^[ \t*_]{0,8}(?:step )?1[.):]/im;
const DENIED_BEFORE =
  /(?:\b(?:not|cannot|never|avoid|instead of|rather than)|n['’]t)\b[^.,;:\n]*$/i;
const DENIED_AFTER = /^[ *_`]{0,4}(?:is|would be) (?:not|blocked|illegal|invalid|bad|wrong)\b/i;

interface Section {
  readonly kind: "prose" | "stage" | "label" | "plan";
  /** Where the heading starts. */
  readonly start: number;
  readonly opensLine: boolean;
  readonly body: string;
}

function sectionsOf(text: string): Section[] {
  const headings = [...text.matchAll(HEADING)];
  const headed = headings.map((heading, i): Section => {
    const { stage, label, tag } = heading.groups ?? {};
    return {
      kind: stage ? "stage" : label || tag ? "label" : "plan",
      start: heading.index,
      opensLine: heading.index === 0 || text[heading.index - 1] === "\n",
      body: text.slice(heading.index + heading[0].length, headings[i + 1]?.index),
    };
  });
  return [
    { kind: "prose", start: 0, opensLine: true, body: text.slice(0, headings[0]?.index) },
    ...headed,
  ];
}

/** The reply up to its answer, ending in `Act:`, for a second call to complete. */
export function reasoningOf(reply: string): string {
  const { start, unclosed } = speechOf(reply);
  if (unclosed) return `${reply}${closingOf(unclosed)}Act:`;
  const label = sectionsOf(reply.slice(start)).findLast(({ kind }) => kind === "label");
  const kept = reply.slice(0, label && start + label.start).trimEnd();
  return kept === "" ? "Act:" : `${kept}\nAct:`;
}

function affirmed<Action>(text: string, find: MentionFinder<Action>): Mention<Action>[] {
  return find(text).filter(
    ({ start, end }) =>
      !DENIED_BEFORE.test(text.slice(Math.max(0, start - 40), start)) &&
      !DENIED_AFTER.test(text.slice(end, end + 30)),
  );
}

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

function first<Action>(mentions: readonly Mention<Action>[]): Answer<Action> {
  return mentions[0] ? { action: mentions[0].action } : { rejection: NO_ACTION };
}

function readLabelled<Action>(body: string, find: MentionFinder<Action>): Answer<Action> {
  const mentions = affirmed(body, find);
  const [one, two] = mentions;
  const offersBoth = one && two && /^\W*or\W*$/i.test(body.slice(one.end, two.start));
  return offersBoth ? { rejection: AMBIGUOUS } : first(mentions);
}

function readProse<Action>(text: string, find: MentionFinder<Action>): Answer<Action> {
  const lines = text.split("\n").filter((line) => /\w/.test(line) && !line.startsWith("```"));
  const isBare = (line: string): boolean => {
    const mentions = find(line);
    const gaps = mentions.map(({ end }, i) => line.slice(end, mentions[i + 1]?.start));
    return mentions.length > 0 && !/[a-z]/i.test(line.slice(0, mentions[0]?.start) + gaps.join(""));
  };
  // The bare actions that close a reply are its answer; several of them are a plan.
  const closing = lines.slice(lines.findLastIndex((line) => !isBare(line)) + 1);
  if (closing.length > 0) return first(find(closing.join("\n")));
  const list = text.search(LIST_ITEM);
  if (list >= 0) return first(affirmed(text.slice(list), find));
  const mentions = affirmed(text, find);
  return new Set(mentions.map(({ key }) => key)).size > 1
    ? { rejection: AMBIGUOUS }
    : first(mentions);
}

export function readAnswer<Action>(reply: string, find: MentionFinder<Action>): Answer<Action> {
  const sections = sectionsOf(withoutThinking(reply));
  const lastStage = sections.findLastIndex(({ kind }) => kind === "stage");
  // In the middle of a line, with more reasoning to come, a label is part of the reasoning.
  const labelAt = sections.findLastIndex(
    ({ kind, opensLine }, i) => kind === "label" && (opensLine || i > lastStage),
  );
  const [label, next] = labelAt < 0 ? [] : sections.slice(labelAt);
  if (label) {
    const headsPlan = next?.kind === "plan" && !/\w/.test(label.body);
    return readLabelled(headsPlan ? next.body : label.body, find);
  }
  if (lastStage >= 0) return { rejection: NO_ACTION };
  const plan = sections.findLast(({ kind }) => kind === "plan");
  return plan ? first(affirmed(plan.body, find)) : readProse(sections[0]?.body ?? "", find);
}
