import type { Token } from "node-llama-cpp";
import type { Sampling } from "./addon.ts";

/** One reply to be written, in tokens. */
export interface Writing extends Sampling {
  readonly prompt: readonly Token[];
  /** Given at an episode's first reply: how much of the prompt comes before its question. */
  readonly preamble: number | undefined;
  /** Grows as `take` keeps tokens. */
  readonly reply: readonly Token[];
  readonly limit: number;
  readonly signal: AbortSignal;
  /** Given each token that the model chooses. False ends the reply. */
  readonly take: (token: Token) => boolean;
}

/** One sequence of a llama.cpp context. Its cache lasts from one reply to the next. */
export interface Sequence {
  /** Resolves to the number of the prompt's tokens that the cache held. */
  write(writing: Writing): Promise<number>;
}

export function commonLength(a: readonly Token[], b: readonly Token[]): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
