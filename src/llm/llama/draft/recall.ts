/**
 * Drafts by finding where the reply's end has stood before: in the prompt, in the episode's earlier
 * replies or in this one. It remembers nothing else, so an episode has the same passes wherever and
 * whenever it is played.
 */
import type { Token } from "node-llama-cpp";
import { type Drafter, type Drafting, type Guess, MAX_DRAFT } from "./contracts.ts";

/** How much of a prompt's end stands before each reply, so that replies are found by their start. */
const CUE = 6;
const REMEMBERED_TOKENS = 2048;
/** Agreement gains two for each token that matches, up to this, and fades at one that does not. */
const [MAX_AGREEMENT, FADE] = [24, 0.7];
/** A token less likely than this to be kept is never worth checking. */
const MIN_CHANCE = 0.1;
const BOUNDARY = -1;

/** How a token came to stand in the text. */
const [GIVEN, FORESEEN, SURPRISING] = [0, 1, 2];
/** For each number of tokens that match exactly before a place, its column below. */
const COLUMN_OF_RUN = [0, 1, 2, 3, 3, 4, 4, 4, 5];
const COLUMNS = 6;
/** The chance that a token is written again, until the episode shows otherwise. A row for each origin. */
const FIRST_CHANCES = [
  [0.35, 0.25, 0.55, 0.6, 0.75, 0.9],
  [0.55, 0.6, 0.8, 0.85, 0.9, 0.95],
  [0.25, 0.25, 0.4, 0.45, 0.5, 0.7],
].flat();
/** How many tokens' worth of evidence those stand for. */
const FIRST_WEIGHT = 6;

const kindOf = (origin: number, run: number): number =>
  origin * COLUMNS + (COLUMN_OF_RUN[run] ?? COLUMNS - 1);

class Recall implements Drafter {
  readonly #ends: readonly (Token | null)[];
  readonly #hits = FIRST_CHANCES.map((chance) => chance * FIRST_WEIGHT);
  readonly #tries = FIRST_CHANCES.map(() => FIRST_WEIGHT);
  /** The prompt, and then the replies, each after its cue. */
  #text: number[] = [];
  #origins: number[] = [];
  #promptLength = 0;
  /** For each place, how well what stands before it agrees with the text's end. */
  #agreement = new Uint8Array(0);
  /** The place that agrees best, and the latest of equals. */
  #best = 0;

  constructor(ends: readonly (Token | null)[]) {
    this.#ends = ends;
  }

  begin(prompt: readonly Token[]): this {
    const from = Math.max(this.#promptLength, this.#text.length - REMEMBERED_TOKENS);
    this.#text = (prompt as readonly number[]).concat(this.#text.slice(from), BOUNDARY);
    this.#origins = Array<number>(prompt.length)
      .fill(GIVEN)
      .concat(this.#origins.slice(from), GIVEN);
    this.#promptLength = prompt.length;
    this.#agreement.fill(0);
    for (const token of prompt.slice(-CUE)) this.#add(token, GIVEN);
    return this;
  }

  guess(): Guess {
    const tokens: Token[] = [];
    const chances: number[] = [];
    const run = this.#run();
    for (let i = 0, chance = 1; this.#best > 0 && i < MAX_DRAFT; i++) {
      const token = (this.#text[this.#best + i] ?? BOUNDARY) as Token;
      const kind = kindOf(this.#origins[this.#best + i] ?? GIVEN, run + i);
      chance *= (this.#hits[kind] ?? 0) / (this.#tries[kind] ?? 1);
      if (token === BOUNDARY || this.#ends.includes(token) || chance < MIN_CHANCE) break;
      tokens.push(token);
      chances.push(chance);
    }
    return { tokens, chances };
  }

  /** Every token teaches, whether or not a guess at it was checked. */
  follow(chosen: readonly Token[]): void {
    for (const token of chosen) {
      const isRight = this.#best > 0 && this.#text[this.#best] === token;
      if (this.#best > 0) {
        const kind = kindOf(this.#origins[this.#best] ?? GIVEN, this.#run());
        this.#hits[kind] = (this.#hits[kind] ?? 0) + Number(isRight);
        this.#tries[kind] = (this.#tries[kind] ?? 0) + 1;
      }
      this.#add(token, isRight ? FORESEEN : SURPRISING);
    }
  }

  #run(): number {
    const text = this.#text;
    let run = 0;
    while (run < COLUMN_OF_RUN.length && text[this.#best - 1 - run] === text[text.length - 1 - run])
      run++;
    return run;
  }

  #add(token: Token, origin: number): void {
    const text = this.#text;
    const last = text.push(token) - 1;
    this.#origins.push(origin);
    if (this.#agreement.length <= last) {
      const grown = new Uint8Array(2 * text.length);
      grown.set(this.#agreement);
      this.#agreement = grown;
    }
    const agreement = this.#agreement;
    let best = 0;
    let most = 0;
    for (let place = last; place > 0; place--) {
      const before = agreement[place - 1] as number;
      const now =
        text[place - 1] === token ? Math.min(before + 2, MAX_AGREEMENT) : (before * FADE) | 0;
      agreement[place] = now;
      // The prompt's own end agrees with the cue, and nothing follows it.
      if (now > most && text[place] !== BOUNDARY) {
        best = place;
        most = now;
      }
    }
    this.#best = best;
  }
}

/** A session's drafting. `ends` are the tokens that end a reply, which need no checking. */
export function recalling(ends: readonly (Token | null)[]): Drafting {
  let recall = new Recall(ends);
  return ({ prompt }, last) => {
    if (!last) recall = new Recall(ends);
    return recall.begin(prompt);
  };
}
