/**
 * The OODA prompt chain of the SODA paper's section 3.1, for any model and world. The model drafts
 * a blueprint, writes itself a prompt for each stage, and answers those in order: nine calls a step.
 * The paper publishes no prompts, so the wording is our own.
 */

import type { Message, Question } from "../contracts.ts";
import { at } from "../errors.ts";
import type { Rejection } from "../outcomes.ts";
import { withoutThinking } from "../reading/thinking.ts";
import { ModelPolicy, type Replied } from "./model.ts";

/** The most replies that one prompt of the chain quotes: three stages' notes and an instruction. */
export const CHAIN_NOTES = 4;

const STAGES = {
  Observe: "collect the facts that matter",
  Orient: "relate those facts to each other and to the goal",
  Decide: "work out the options and choose one",
  Act: "state that choice as the final answer",
} as const;

const BLUEPRINT = `Do not answer yet. First write a short blueprint for solving this in four stages, one line each, saying what that stage must find out.
${Object.entries(STAGES)
  .map(([name, purpose]) => `${name}: ${purpose}`)
  .join("\n")}`;

const promptFor = (name: string, purpose: string, blueprint: string): string =>
  `Do not answer yet. Here is a blueprint for solving this:
${blueprint}

Write the instruction for its ${name} stage, which must ${purpose}. Reply with that instruction alone, in one or two sentences.`;

function stageFor(name: string, instruction: string, notes: readonly string[]): string {
  const soFar = notes.length > 0 ? `Your work so far:\n${notes.join("\n")}\n\n` : "";
  const form =
    name === "Act"
      ? "Reply with the final answer alone, in the form that the task asks for."
      : "Reply with this stage alone, and no final answer.";
  return `${soFar}Now do the ${name} stage: ${instruction}\n${form}`;
}

/** The task comes first in every call, so that it is read once. */
function extended(prompt: readonly Message[], request: string): Message[] {
  const task = at(prompt, prompt.length - 1);
  return [...prompt.slice(0, -1), { ...task, content: `${task.content}\n\n${request}` }];
}

function headed(name: string, text: string): string {
  return text.toLowerCase().startsWith(`${name.toLowerCase()}:`) ? text : `${name}: ${text}`;
}

/** A guard takes the four stages together as the first reply. A cut-off call ends the chain. */
export class ChainPolicy<State, Action> extends ModelPolicy<State, Action> {
  protected override async firstAnswer(question: Question<State>): Promise<Replied<Action>> {
    const notes: string[] = [];
    const cutOff = (rejection: Rejection): Replied<Action> => ({
      reply: notes.join("\n"),
      answer: { rejection },
    });

    const blueprint = await this.#write(question, "blueprint", BLUEPRINT);
    if (typeof blueprint !== "string") return cutOff(blueprint);
    const requests: ((notes: readonly string[]) => string)[] = [];
    for (const [name, purpose] of Object.entries(STAGES)) {
      const stage = `${name.toLowerCase()} prompt`;
      const instruction = await this.#write(question, stage, promptFor(name, purpose, blueprint));
      if (typeof instruction !== "string") return cutOff(instruction);
      requests.push((earlier) => stageFor(name, instruction, earlier));
    }
    for (const [i, name] of ["Observe", "Orient", "Decide"].entries()) {
      const note = await this.#write(question, name.toLowerCase(), at(requests, i)(notes));
      if (typeof note !== "string") return cutOff(note);
      notes.push(headed(name, note));
    }
    const messages = extended(question.prompt, at(requests, 3)(notes));
    return this.ask(question, { messages, stage: "act" }, (reply) =>
      [...notes, headed("Act", withoutThinking(reply).trim())].join("\n"),
    );
  }

  async #write(
    question: Question<State>,
    stage: string,
    request: string,
  ): Promise<string | Rejection> {
    const call = await this.call(question, { messages: extended(question.prompt, request), stage });
    question.log(call);
    return call.rejection ?? withoutThinking(call.reply).trim();
  }
}
