import { isDeepStrictEqual } from "node:util";
import type { World } from "../../../core/contracts.ts";
import type { Rejection } from "../../../core/outcomes.ts";
import { withoutThinking } from "../../../core/reading/thinking.ts";
import { answerIn } from "./parse.ts";

/** Any JSON value but null. */
export interface SpaceAnswer {
  readonly answer: unknown;
}

export interface SpaceState {
  readonly task: string;
  /** Its place in the task's file, from 0. */
  readonly item: number;
  /** The `item` of the first of its question's rotations. A stored step has none. */
  readonly rotationOf?: number;
  readonly question: string;
  readonly key: unknown;
  /** What the random policy and the constrained guard choose from. A stored step has none. */
  readonly choices?: readonly unknown[];
  readonly given?: SpaceAnswer;
}

const NO_ANSWER: Rejection = {
  outcome: "unparseable",
  reason: "no_json_answer",
  message: 'the reply does not end with a JSON object that has an "answer".',
};

/** Through JSON, so that 0 and -0 are one answer, as they are in a stored run. */
const stored = (value: unknown): unknown => JSON.parse(JSON.stringify(value));

const quotes = (text: unknown, number: unknown): boolean =>
  typeof number === "number" && text === String(number);

export function isRight({ key }: SpaceState, { answer }: SpaceAnswer): boolean {
  return isDeepStrictEqual(stored(answer), stored(key));
}

/** One question of the SPACE benchmark (Ramakrishnan et al., 2025), in its own words. */
export const spaceWorld: World<SpaceState, SpaceAnswer> = {
  name: "space",
  promptVersion: 1,
  describe: ({ question }) => [{ role: "user", content: question }],
  parse(reply, { key }) {
    const answer = answerIn(withoutThinking(reply), key);
    return answer === undefined ? { rejection: NO_ANSWER } : { action: { answer } };
  },
  check: () => undefined,
  legalActions: ({ choices = [] }) => choices.map((answer) => ({ answer })),
  apply: (state, action) => ({ ...state, given: action }),
  ending(state) {
    const { given, key } = state;
    if (!given) return undefined;
    if (isRight(state, given)) return { outcome: "success" };
    const isQuoted = quotes(given.answer, key) || quotes(key, given.answer);
    return { outcome: "wrong_answer", ...(isQuoted && { reason: "quoted_number" }) };
  },
  spell: ({ answer }) => JSON.stringify({ answer }),
  record: ({ task, item, question, key }) => ({ task, item, question, key }),
  draw: ({ question }) => question,
};
