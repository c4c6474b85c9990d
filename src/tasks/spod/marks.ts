/** How a dialogue is marked, and how its stored turns are held to those marks. */

import { isDeepStrictEqual } from "node:util";
import type { Marks } from "../../records/accuracy.ts";
import type { Replay } from "../../records/stored-task.ts";
import type { Turn } from "./rules/item.ts";
import { UNANSWERED } from "./rules/names.ts";
import { type SpodState, spodWorld, turnOf } from "./rules/world.ts";

export function marksOf({ task, turns, past }: SpodState): Omit<Marks, "item"> {
  const marks = past.map(({ answer, key }) => answer === key);
  return {
    task,
    turns,
    answered: past.filter(({ answer }) => answer !== UNANSWERED).length,
    correct: marks.filter(Boolean).length,
    lastCorrect: marks[turns - 1] ?? false,
  };
}

export function spodStateOf(state: unknown): SpodState {
  const { task, turns, past, question, options, key } = state as SpodState & Turn;
  return { task, turns, past, current: { question, options, key } };
}

/** A reply's text is left out, for a policy may have put it together from several calls. */
const answersIn = (past: SpodState["past"]): string[][] =>
  past.map(({ asked, answer, key }) => [asked, answer, key]);

export const spodReplay: Partial<Replay<SpodState>> = {
  contradiction({ steps }, step, { past }) {
    if (step.regret !== Number(step.action !== turnOf(spodStateOf(step.state)).key))
      return "its mark does not follow from its answer and the key";
    const next = steps[step.step + 1];
    return !next || isDeepStrictEqual(answersIn(spodStateOf(next.state).past), answersIn(past))
      ? undefined
      : "the next turn's dialogue does not follow from this reply";
  },
  endsAsRecorded({ record, steps: [first] }, last) {
    const state = last ?? (first && spodStateOf(first.state));
    if (!state) return record?.correct === 0;
    const isMarked = Object.entries(marksOf(state)).every(
      ([key, value]) => record?.[key] === value,
    );
    return (
      isMarked &&
      (record?.outcome === "success") === (spodWorld.ending(state)?.outcome === "success")
    );
  },
};
