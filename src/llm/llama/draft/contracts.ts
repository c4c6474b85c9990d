/**
 * A draft guesses how a reply goes on. The model checks a whole guess in one pass and keeps only the
 * tokens that it would have chosen itself, so a guess changes speed only.
 */
import type { Token } from "node-llama-cpp";

export const MAX_DRAFT = 48;

export interface Exchange {
  readonly prompt: readonly Token[];
  readonly reply: readonly Token[];
}

/** Serves one reply. */
export interface Drafter {
  guess(): Token[];
  /** What the model chose in the pass that checked the last guess. */
  follow(chosen: readonly Token[]): void;
}

/** Starts a reply, which ends the one before. `last` is from the same episode. */
export type Drafting = (prompt: readonly Token[], last: Exchange | undefined) => Drafter;
