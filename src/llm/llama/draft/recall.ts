/**
 * Drafts from the episode's last reply, and from what has changed in the prompt since. It remembers
 * nothing else, so an episode has the same passes wherever and whenever it is played.
 */
import type { Token } from "node-llama-cpp";
import type { Drafter, Drafting, Exchange } from "./contracts.ts";

const LONGEST_DRAFT = 32;
const FIRST_DRAFT = 4;
const AFTER_A_LANDMARK = 8;
const LONGEST_MATCH = 8;
const MAX_REPLACED = 3;

/** Each token that another has replaced. None, unless the prompts are otherwise the same. */
function replacements(before: readonly Token[], now: readonly Token[]): [Token, Token][] {
  const pairs: [Token, Token][] = [];
  if (before.length !== now.length) return pairs;
  for (const [i, token] of now.entries())
    if (before[i] !== token) pairs.push([before[i] as Token, token]);
  return pairs.length <= MAX_REPLACED ? pairs : [];
}

class Recall implements Drafter {
  readonly #reply: Token[] = [];
  readonly #earlier: Token[];
  /**
   * Where the earlier reply names something that the prompt has since taken up, such as the cell
   * that it planned to enter. A new reply tends to turn off after that, or to leave it out.
   */
  readonly #overtaken = new Set<number>();
  /** Where in the earlier reply the next token is expected. */
  #cursor = 0;
  #length = FIRST_DRAFT;
  #missesInARow = 0;

  constructor(prompt: readonly Token[], last: Exchange | undefined) {
    this.#earlier = [...(last?.reply ?? [])];
    const replaced = replacements(last?.prompt ?? [], prompt);
    for (const [old, fresh] of replaced) {
      for (const [i, token] of last?.reply.entries() ?? [])
        if (token === fresh) this.#overtaken.add(i);
      // A reply starts by repeating what it was told.
      const repeated = last?.reply.indexOf(old) ?? -1;
      if (repeated >= 0) this.#earlier[repeated] = fresh;
    }
    if (replaced.length === 1) this.#length = LONGEST_DRAFT;
  }

  guess(): Token[] {
    let end = this.#cursor + this.#length;
    for (const place of this.#overtaken) if (place > this.#cursor) end = Math.min(end, place + 1);
    return this.#earlier.slice(this.#cursor, end);
  }

  follow(chosen: readonly Token[]): void {
    const [earlier, reply, added] = [this.#earlier, this.#reply, chosen.length];
    reply.push(...chosen);
    const last = reply.at(-1) as Token;
    this.#cursor += added;
    if (earlier[this.#cursor - 1] === last) {
      this.#length = Math.min(LONGEST_DRAFT, 2 * this.#length + 2);
      this.#missesInARow = 0;
      return;
    }
    this.#missesInARow = added > 1 ? 0 : this.#missesInARow + 1;
    const isUnique = earlier.indexOf(last) === earlier.lastIndexOf(last);
    const isLandmark = isUnique && earlier.includes(last);
    if (this.#missesInARow === 0) this.#length = isLandmark ? AFTER_A_LANDMARK : FIRST_DRAFT;
    else this.#length = isLandmark ? 1 : 0;
    this.#cursor = this.#realign(reply, this.#missesInARow === 0 && !isUnique);
    if (this.#overtaken.has(this.#cursor)) this.#cursor += 1;
  }

  /**
   * The place whose past agrees best with the reply's end, and the nearest of equals. Staying put
   * supposes that one token took another's place, which is worth as much as one that agrees.
   */
  #realign(reply: readonly Token[], mayStay: boolean): number {
    const earlier = this.#earlier;
    const agreement = (end: number): number => {
      let length = 0;
      while (
        length < Math.min(LONGEST_MATCH, end) &&
        earlier[end - 1 - length] === reply.at(-1 - length)
      )
        length++;
      return length;
    };
    let [best, bestScore] = [this.#cursor, mayStay ? 1 : 0];
    for (let end = 1; end <= earlier.length; end++) {
      const score = agreement(end) - Math.abs(end - this.#cursor) / (earlier.length + 1);
      if (score > bestScore) [best, bestScore] = [end, score];
    }
    return best;
  }
}

export const recalling: Drafting = (prompt, last) => new Recall(prompt, last);
