import type { Message } from "../contracts.ts";

/** One row of training data. The last message is the reply to learn. */
export interface Example {
  readonly messages: readonly Message[];
  /** Every action that counts as right. */
  readonly answers: readonly string[];
}

/**
 * A piece of text worth one token in a model trained from scratch. Words that name the same
 * `parts`, such as a row, share those parts of their embedding while they train.
 */
export interface Word {
  readonly text: string;
  readonly parts?: readonly string[];
}
