import type { Judged } from "./judged.ts";
import type { Ending, Rejection } from "./outcomes.ts";
import type { Random } from "./random.ts";

export interface Message {
  readonly role: "system" | "user" | "assistant";
  readonly content: string;
}

/** What a reply came to: an action, or the reason it holds none that can be used. */
export type Answer<Action> =
  | { readonly action: Action; readonly rejection?: undefined }
  | { readonly action?: Action | undefined; readonly rejection: Rejection };

/** The rules of a task, as pure functions. */
export interface World<State, Action> {
  readonly name: string;
  /** Raised whenever the text that a model sees changes. */
  readonly promptVersion: number;
  describe(state: State): Message[];
  /** Where `reply` only ends a reply that took several calls, `whole` is all of that one. */
  parse(reply: string, state: State, whole?: string): Answer<Action>;
  /** Why the action is illegal, or undefined when it is legal. */
  check(state: State, action: Action): Rejection | undefined;
  legalActions(state: State): Action[];
  /**
   * For actions too many to list, such as one move for each agent: the texts that can follow
   * `begun` in a legal action's spelling, each with a space before it. None once it is whole.
   */
  nextParts?(state: State, begun: string): string[];
  /** What a refused answer counts as where the task goes on after it, as a dialogue does. */
  forfeit?(state: State): Action | undefined;
  /** The state after a legal action. */
  apply(state: State, action: Action): State;
  /** Defined once the task is over by its own rules. */
  ending(state: State): Ending | undefined;
  /** Equal for equal situations. A world with its own repetition rule leaves it out. */
  loopKey?(state: State): string;
  /** The spelling used in logs. `parse` reads it back. */
  spell(action: Action): string;
  /** The state as it is stored in the run folder. */
  record(state: State): object;
  /** A picture for the terminal. */
  draw(state: State): string;
}

export interface Tokens {
  readonly prompt: number;
  /** The part of `prompt` that did not need evaluating again. */
  readonly cached: number;
  readonly reply: number;
  /** The part of `reply` that was thinking, shown or hidden. Absent when there was none. */
  readonly reasoning?: number;
}

/** One call to a language model. */
export interface Call {
  /** Its place in the OODA prompt chain. Of those calls, only `act` gives an answer. */
  readonly stage?: string;
  readonly prompt: readonly Message[];
  /** The start of the reply, when it was given to the model. */
  readonly prefill?: string;
  readonly reply: string;
  readonly tokens?: Tokens;
  readonly timeToFirstTokenMs?: number;
  readonly latencyMs?: number;
  /** Why a guard did not accept this reply. */
  readonly rejection?: Rejection;
}

export interface Question<State> {
  readonly state: State;
  readonly prompt: readonly Message[];
  readonly random: Random;
  readonly signal: AbortSignal;
  /** Reports each call as it ends, so that a step cut short still has its record. */
  readonly log: (call: Call) => void;
}

/** Gets an answer. The loop judges it, whatever the policy has checked itself. */
export interface Policy<State, Action> {
  decide(question: Question<State>): Promise<Answer<Action>>;
}

/** What a body measured while acting, such as `motionS`. */
export type ActReport = Readonly<Record<string, number>>;

export interface ActResult {
  readonly report?: ActReport;
  /** The world changed under the action, which was called off. The body is where it was before. */
  readonly superseded?: string;
}

/** Senses and acts. Any rejection of these promises is a fault, never the policy's mistake. */
export interface Body<State, Action> {
  /** Brings the body to an episode's start. Until `halt`, it may call `alarm` to end the episode. */
  reset(start: State, signal: AbortSignal, alarm: (fault: Error) => void): Promise<void>;
  /**
   * Where someone else takes turns with the policy: their action, if it is their turn. It goes to
   * `act` before the next Observe, and its time is in no step's latency.
   */
  turnOfOther?(signal: AbortSignal): Promise<Judged<State, Action> | undefined>;
  /** Gives the very same value as last time when nothing has changed. */
  observe(signal: AbortSignal): Promise<State>;
  /** Resolves once the action is confirmed done. */
  act(judged: Judged<State, Action>, signal: AbortSignal): Promise<ActResult | undefined>;
  /** Resolves once nothing moves. Safe to call at any time. */
  halt(): Promise<void>;
}

/** By the number of characters. */
export function longestOf(prompts: readonly Message[][]): Message[] {
  const sizeOf = (prompt: readonly Message[]): number =>
    prompt.reduce((sum, { content }) => sum + content.length, 0);
  return prompts.reduce((a, b) => (sizeOf(b) > sizeOf(a) ? b : a));
}
