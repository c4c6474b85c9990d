import type { Token } from "node-llama-cpp";
import type { Sampling } from "./addon.ts";
import type { Asking, Drafter } from "./draft/contracts.ts";

/** One reply to be written, in tokens. */
export interface Writing extends Asking, Sampling {
  /** Grows as `take` keeps tokens. */
  readonly reply: readonly Token[];
  readonly limit: number;
  /** Where the grammar leaves little to choose: what it forces, in place of any other draft. */
  readonly forced?: Drafter | undefined;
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
