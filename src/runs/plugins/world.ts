/** A task's rules under one run's settings, with a default for each part that it leaves out. */

import type { Answer, Message, World } from "../../core/contracts.ts";
import type { Rejection } from "../../core/outcomes.ts";
import { readListedAction } from "../../core/reading/listed.ts";
import { NO_ACTION } from "../../core/reading/reply.ts";
import { withoutThinking } from "../../core/reading/thinking.ts";
import type { CommonSettings } from "../settings.ts";
import type { AnyRulesTask, Lesson } from "./task.ts";

const ANSWER_IN_STAGES = `Answer in four lines:
Observe: the facts that matter
Orient: how they bear on the goal
Decide: the options, and the one you choose
Act: that one action, and nothing else`;

const QUOTED_CHARACTERS = 80;

/** A stored state, less the fields that give the answer away. */
export function shownOf(recorded: object, withheld: readonly string[]): object {
  if (withheld.length === 0) return recorded;
  return Object.fromEntries(Object.entries(recorded).filter(([key]) => !withheld.includes(key)));
}

const illegal = (reason: string, message: string): Rejection => ({
  outcome: "illegal_move",
  reason,
  message,
});

const isAnswer = (read: unknown): read is Answer<unknown> =>
  typeof read === "object" && read !== null && ("action" in read || "rejection" in read);

export function lessonOf(taught: unknown): Lesson<unknown> {
  return isAnswer(taught) ? { ...taught, action: taught.action } : { action: taught };
}

export function worldOf(task: AnyRulesTask, settings: CommonSettings): World<unknown, unknown> {
  const spell = (action: unknown): string => task.spell?.(action) ?? (action as string);
  // Reading a reply and judging it ask about one state several times.
  let listed: { readonly state: unknown; readonly actions: readonly unknown[] } | undefined;
  const legalActions = (state: unknown): unknown[] => {
    if (!listed || listed.state !== state)
      listed = { state, actions: task.legalActions(state, settings) };
    return [...listed.actions];
  };
  const system = [task.instructions ?? [], ANSWER_IN_STAGES].flat().join("\n");
  const describe = (state: unknown): Message[] => {
    const described = task.describe(state, settings);
    if (typeof described !== "string") return [...described];
    return [
      { role: "system", content: system },
      { role: "user", content: described },
    ];
  };
  return {
    name: task.name,
    promptVersion: task.promptVersion ?? 1,
    describe,
    parse(reply, state, whole = reply) {
      if (!task.parse) return readListedAction(reply, legalActions(state).map(spell));
      const read = task.parse(withoutThinking(reply), state, whole);
      if (read === undefined) return { rejection: NO_ACTION };
      return isAnswer(read) ? read : { action: read };
    },
    check(state, action) {
      const against = task.check?.(state, action, settings);
      if (against !== undefined)
        return typeof against === "string" ? illegal("against_rules", against) : against;
      // Actions that are not text cannot be looked up in a list, so `check` has the last word.
      if (task.check && task.spell) return undefined;
      const spelled = spell(action);
      if (legalActions(state).some((legal) => spell(legal) === spelled)) return undefined;
      return illegal(
        "not_legal",
        `${JSON.stringify(spelled.slice(0, QUOTED_CHARACTERS))} is not a legal action here.`,
      );
    },
    legalActions,
    apply: (state, action) => task.apply(state, action, settings),
    ending(state) {
      const ending = task.ending(state, settings);
      return typeof ending === "string" ? { outcome: ending } : (ending ?? undefined);
    },
    spell,
    record: (state) => task.record?.(state) ?? (state as object),
    draw: (state) => task.draw?.(state) ?? describe(state).at(-1)?.content ?? "",
    ...(task.nextParts && { nextParts: task.nextParts.bind(task) }),
    ...(task.forfeit && { forfeit: task.forfeit.bind(task) }),
    ...(task.loopKey && { loopKey: task.loopKey.bind(task) }),
  };
}

export const restoreIn =
  (task: AnyRulesTask) =>
  (recorded: unknown): unknown =>
    task.restore ? task.restore(recorded) : recorded;

const USUAL_STEP_LIMIT = 200;

export function stepLimitOf(task: AnyRulesTask, start: unknown, settings: CommonSettings): number {
  return settings.maxSteps ?? task.stepLimit?.(start, settings) ?? USUAL_STEP_LIMIT;
}
