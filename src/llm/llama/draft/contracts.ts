/**
 * A draft guesses how a reply goes on. The model checks a whole guess in one pass and keeps only the
 * tokens that it would have chosen itself, so a guess changes speed only.
 */
import type { Token } from "node-llama-cpp";

export const MAX_DRAFT = 48;

export interface Guess {
  readonly tokens: readonly Token[];
  /** For each token, the chance that it and all before it are right. */
  readonly chances: readonly number[];
}

export const NO_GUESS: Guess = { tokens: [], chances: [] };

/** What a reply is written to. */
export interface Asking {
  readonly prompt: readonly Token[];
  /** Given at an episode's first reply: how much of the prompt comes before its question. */
  readonly preamble: number | undefined;
  readonly signal: AbortSignal;
}

export interface Exchange {
  readonly prompt: readonly Token[];
  readonly reply: readonly Token[];
}

/** Serves one reply. The decoder checks as much of each guess as is worth its cost. */
export interface Drafter {
  guess(): Guess | Promise<Guess>;
  /** What the model chose in the pass that checked the last guess. */
  follow(chosen: readonly Token[]): void;
}

/** Starts a session's reply, which ends the one before. `last` is missing in a new episode. */
export type Drafting = (asking: Asking, last: Exchange | undefined) => Drafter;
