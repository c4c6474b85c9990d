/**
 * Guesses how a reply goes on, from the model's own last reply. The model checks a whole guess in
 * one pass and keeps only the tokens that it would have chosen itself, so a guess changes speed only.
 */

const MAX_DRAFT = 12;
const FIRST_DRAFT = 4;
const LONGEST_MATCH = 8;

export class Drafter<Token> {
  readonly #earlier: readonly Token[];
  /** Where in the earlier reply the next token is expected. */
  #cursor = 0;
  #length = FIRST_DRAFT;
  #missesInARow = 0;

  constructor(earlier: readonly Token[]) {
    this.#earlier = earlier;
  }

  guess(): Token[] {
    return this.#earlier.slice(this.#cursor, this.#cursor + this.#length);
  }

  /** The last `added` tokens of `reply` are new. */
  follow(reply: readonly Token[], added: number): void {
    this.#cursor += added;
    if (this.#earlier[this.#cursor - 1] === reply.at(-1)) {
      this.#length = Math.min(MAX_DRAFT, 2 * this.#length + 2);
      this.#missesInARow = 0;
      return;
    }
    this.#missesInARow = added > 1 ? 0 : this.#missesInARow + 1;
    this.#length = this.#missesInARow < 2 ? FIRST_DRAFT : this.#missesInARow < 4 ? 2 : 0;
    this.#cursor = this.#realign(reply);
  }

  /**
   * The place whose past agrees best with the reply's end, and the nearest of equals. Staying put
   * supposes that one token took another's place, which is worth as much as one that agrees.
   */
  #realign(reply: readonly Token[]): number {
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
    const isUnique =
      earlier.indexOf(reply.at(-1) as Token) === earlier.lastIndexOf(reply.at(-1) as Token);
    let [best, bestScore] = [this.#cursor, this.#missesInARow === 0 && !isUnique ? 1 : 0];
    for (let end = 1; end <= earlier.length; end++) {
      const score = agreement(end) - Math.abs(end - this.#cursor) / (earlier.length + 1);
      if (score > bestScore) [best, bestScore] = [end, score];
    }
    return best;
  }
}
