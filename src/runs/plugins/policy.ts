/** The built-in policies, and the one that a plug-in's function becomes. */

import type { Message, Policy, Question, World } from "../../core/contracts.ts";
import { Fault } from "../../core/errors.ts";
import type { ModelSession } from "../../core/model.ts";
import { randomPolicy, scriptedPolicy } from "../../core/policies/baselines.ts";
import { ChainPolicy } from "../../core/policies/chain.ts";
import { ModelPolicy } from "../../core/policies/model.ts";
import { retryPrompt } from "../../core/policies/retry.ts";
import { Random } from "../../core/random.ts";
import { elapsedMs } from "../../core/rows.ts";
import type { CommonSettings } from "../settings.ts";
import { shownOf } from "./world.ts";

export interface PolicyQuestion<State = unknown> {
  /** A frozen copy of the state as the run folder stores it, less what the task withholds. */
  readonly state: State;
  /** What a model would be sent. After a refusal under the retry guard, it ends with the reason. */
  readonly prompt: readonly Message[];
  readonly legalActions: readonly string[];
  /** Seeded by the run, the episode and the step. */
  readonly random: Random;
  readonly signal: AbortSignal;
  /** Asks the run's model, and logs the call. It is for a policy that sets `usesModel`. */
  readonly ask: (messages: readonly Message[]) => Promise<string>;
}

/** Its text is read and judged like a model's reply. A legal action's spelling is enough. */
export type PolicyFunction<State = unknown> = {
  decide(question: PolicyQuestion<State>): string | Promise<string>;
}["decide"] & { usesModel?: boolean };

/** All that a policy is made from, for one episode. */
export interface PolicyKit {
  readonly world: World<unknown, unknown>;
  readonly settings: CommonSettings;
  readonly session: ModelSession | undefined;
  readonly withheld: readonly string[];
  /** The teacher's choice. */
  solve(question: Question<unknown>): unknown;
}

/** What a policy function is turned into, and how the guards and the prompt chain are written. */
export interface PolicyMaker {
  readonly usesModel: boolean;
  make(kit: PolicyKit): Policy<unknown, unknown>;
}

function sessionOf({ session }: PolicyKit): ModelSession {
  if (!session) throw new Fault("it asks a model, but does not set usesModel");
  return session;
}

export const BUILT_IN_POLICIES: Readonly<Record<string, PolicyMaker>> = {
  model: {
    usesModel: true,
    make: (kit) => new ModelPolicy(kit.world, sessionOf(kit), kit.settings),
  },
  chain: {
    usesModel: true,
    make: (kit) => new ChainPolicy(kit.world, sessionOf(kit), kit.settings),
  },
  solver: {
    usesModel: false,
    make: (kit) => scriptedPolicy(kit.world, (question) => kit.solve(question)),
  },
  random: { usesModel: false, make: ({ world }) => randomPolicy(world) },
};

function frozen<Value>(value: Value): Value {
  if (typeof value === "object" && value !== null)
    Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

/** Actions that come in parts, such as a move for each of many agents, can be too many to list. */
const MAX_LISTED_IN_PARTS = 1000;

function spellingsOf(world: World<unknown, unknown>, state: unknown): string[] {
  if (!world.nextParts) return world.legalActions(state).map((action) => world.spell(action));
  const whole: string[] = [];
  const extend = (begun: string): void => {
    const parts = world.nextParts?.(state, begun) ?? [];
    if (parts.length === 0) whole.push(begun.trim());
    for (const part of parts) if (whole.length < MAX_LISTED_IN_PARTS) extend(begun + part);
  };
  extend("");
  return whole;
}

async function askModel(
  kit: PolicyKit,
  { random, signal, log }: Question<unknown>,
  messages: readonly Message[],
): Promise<string> {
  const { maxTokens, temperature } = kit.settings;
  const since = performance.now();
  const seed = random.int(0, 2 ** 31 - 1);
  const request = { messages, maxTokens, temperature, seed, signal };
  const { text, tokens, timeToFirstTokenMs } = await sessionOf(kit).complete(request);
  const latencyMs = elapsedMs(since);
  log({ stage: "ask", prompt: messages, reply: text, tokens, timeToFirstTokenMs, latencyMs });
  return text;
}

/** The retry guard asks it again. No grammar can limit a function, so `constrained` acts as `strict`. */
function functionPolicy(decide: PolicyFunction, kit: PolicyKit): Policy<unknown, unknown> {
  const { world, settings, withheld } = kit;
  return {
    async decide(question) {
      const { state, random, signal, log } = question;
      let prompt = question.prompt;
      for (let left = settings.guard === "retry" ? settings.retries : 0; ; left--) {
        const reply = await decide({
          state: frozen(structuredClone(shownOf(world.record(state), withheld))),
          prompt: frozen(structuredClone(prompt)),
          get legalActions() {
            return spellingsOf(world, state);
          },
          random,
          signal,
          ask: (messages) => askModel(kit, question, messages),
        });
        const answer = world.parse(reply, state);
        const rejection = answer.rejection ?? world.check(state, answer.action);
        log({
          ...(decide.usesModel && { stage: "act" }),
          prompt,
          reply,
          ...(rejection && { rejection }),
        });
        if (!rejection) return answer;
        if (left === 0) return { action: answer.action, rejection };
        prompt = retryPrompt(prompt, reply, rejection);
      }
    },
  };
}

export function makerOf(policy: PolicyFunction | PolicyMaker): PolicyMaker {
  return typeof policy === "function"
    ? { usesModel: policy.usesModel === true, make: (kit) => functionPolicy(policy, kit) }
    : policy;
}
