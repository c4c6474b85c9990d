import type { World } from "../../../core/contracts.ts";
import { withoutThinking } from "../../../core/reading/thinking.ts";
import type { Turn } from "./item.ts";
import { LETTERS, type Letter, type SpodCategory, UNANSWERED } from "./names.ts";
import { parseChoice } from "./parse.ts";
import { askedIn, dialogueOf, SPOD_PROMPT_VERSION } from "./prompt.ts";

export interface SpodAction {
  readonly answer: Letter | typeof UNANSWERED;
  /** The reply as later turns show it. */
  readonly reply: string;
}

export interface Exchange extends SpodAction {
  readonly asked: string;
  readonly key: Letter;
}

export interface SpodState {
  readonly task: SpodCategory;
  readonly turns: number;
  readonly past: readonly Exchange[];
  /** Undefined after the last turn. */
  readonly current: Turn | undefined;
  /** Every turn. A stored step has none, for it records nothing that is yet to be asked. */
  readonly script?: readonly Turn[];
}

export function startOf(task: SpodCategory, script: readonly Turn[]): SpodState {
  return { task, turns: script.length, past: [], current: script[0], script };
}

export function turnOf({ current }: SpodState): Turn {
  if (!current) throw new RangeError("the dialogue is over");
  return current;
}

export const choose = (answer: Letter): SpodAction => ({ answer, reply: `Act: ${answer}` });

const asking = (state: SpodState): string => askedIn(state.task, turnOf(state), state.past.length);

/** Multiple-choice questions and dialogues. Every letter is legal; a wrong one only scores less. */
export const spodWorld: World<SpodState, SpodAction> = {
  name: "spod",
  promptVersion: SPOD_PROMPT_VERSION,
  describe: (state) =>
    dialogueOf(
      [...state.past.map(({ asked }) => asked), asking(state)],
      state.past.map(({ reply }) => reply),
    ),
  parse(reply, state, whole = reply) {
    const { action: answer, rejection } = parseChoice(reply, turnOf(state).options);
    return rejection ? { rejection } : { action: { answer, reply: withoutThinking(whole).trim() } };
  },
  check: () => undefined,
  legalActions: () => LETTERS.map(choose),
  forfeit: ({ past, turns }) =>
    past.length + 1 < turns ? { answer: UNANSWERED, reply: "(no answer)" } : undefined,
  apply(state, action) {
    const past = [...state.past, { asked: asking(state), ...action, key: turnOf(state).key }];
    return { ...state, past, current: state.script?.[past.length] };
  },
  ending({ past, turns }) {
    if (past.length < turns) return undefined;
    const wrong = past.filter(({ answer, key }) => answer !== key).length;
    if (wrong === 0) return { outcome: "success" };
    return {
      outcome: "wrong_answer",
      message:
        turns === 1
          ? `it chose ${past[0]?.answer}, and ${past[0]?.key} is right`
          : `${turns - wrong} of ${turns} turns are right`,
    };
  },
  spell: ({ answer }) => answer,
  record(state) {
    const { task, turns, past } = state;
    const { question, options, key } = turnOf(state);
    return { task, turn: past.length, turns, question, options, key, past };
  },
  draw: asking,
};
