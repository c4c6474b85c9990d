import type { Message } from "../../../core/contracts.ts";
import { at } from "../../../core/errors.ts";
import { retryPrompt } from "../../../core/policies/retry.ts";
import type { Random } from "../../../core/random.ts";
import { NO_ACTION } from "../../../core/reading/reply.ts";
import type { Example, Word } from "../../../core/teaching/example.ts";
import { type Flaw, withoutAct } from "../../../core/teaching/stages.ts";
import { mazeVocabulary } from "../../maze/rules/examples.ts";
import { generateProblem, PAPER_SHAPE } from "./generate.ts";
import type { ControlCategory } from "./names.ts";
import { planAfter, startsOf, stepsIn } from "./planner.ts";
import { CONTROL_RULES, describeControl } from "./prompt.ts";
import {
  AGENT_COUNT,
  CONTROL_REASONS,
  type ControlState,
  checkMoves,
  MOVES,
  spellMoves,
} from "./rules.ts";
import { flawIn, teachControl } from "./teacher.ts";

/** The prompt after moves at random, or after no action where those happen to be legal. */
function afterMistake(state: ControlState, reply: string, random: Random): Message[] {
  const moves = state.agents.map(() => random.pick(MOVES));
  const rejection = checkMoves(state, moves);
  const wrong = withoutAct(reply) + (rejection ? `\nAct: ${spellMoves(moves)}` : "");
  return retryPrompt(describeControl(state), wrong, rejection ?? NO_ACTION);
}

/** One step of the teacher's plan for a new problem. */
export function controlExample(
  task: ControlCategory,
  retryShare: number,
  random: Random,
): Example | Flaw {
  const { start, plan: whole } = generateProblem(task, PAPER_SHAPE, "training", random);
  const plan = planAfter(whole, random.int(0, stepsIn(whole) - 1));
  const state = { ...start, agents: startsOf(plan) };
  const { reply, answers } = teachControl(state, plan);
  const prompt =
    random.float() < retryShare ? afterMistake(state, reply, random) : describeControl(state);
  return (
    flawIn(state, reply) ?? {
      messages: [...prompt, { role: "assistant", content: reply }],
      answers,
    }
  );
}

export function controlValues(): Word[] {
  const phrases = [
    ...Object.values(CONTROL_RULES),
    ...Object.values(CONTROL_REASONS).map((reason) => at(reason, 1)),
    AGENT_COUNT.message,
  ];
  return [
    ...phrases.map((text) => ({ text })),
    ...MOVES.flatMap((move) => [` ${move}`, `:${move}`].map((text) => ({ text, parts: [move] }))),
    ...mazeVocabulary(PAPER_SHAPE).filter(({ text }) => text.startsWith(" (")),
  ];
}
