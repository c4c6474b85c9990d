import type { Message } from "../contracts.ts";

/** How a reply is learned, where not every part of it alike. Numbers count its characters. */
export interface Emphasis {
  /** Spans that are read but not learned. */
  readonly given?: readonly (readonly [start: number, end: number])[];
  /** Spans whose tokens count `weight` times in the loss, where the others count once. */
  readonly weights?: readonly (readonly [start: number, end: number, weight: number])[];
  /** The token at `offset` is read as written, and the first of `text` is learned in its place. */
  readonly instead?: readonly (readonly [offset: number, text: string])[];
}

/** One row of training data. The last message is the reply to learn. */
export interface Example extends Emphasis {
  readonly messages: readonly Message[];
  /** Every action that counts as right. */
  readonly answers: readonly string[];
  /** Earlier replies to learn too, by their place in `messages`. A worked or refused one is not. */
  readonly accepted?: readonly number[];
}

/**
 * A piece of text worth one token in a model trained from scratch. Words that name the same
 * `parts`, such as a row, share those parts of their embedding while they train.
 */
export interface Word {
  readonly text: string;
  readonly parts?: readonly string[];
}
