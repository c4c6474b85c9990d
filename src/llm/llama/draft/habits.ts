/**
 * What a model tends to write next, learned from its replies as they come: a logistic regression
 * over hashed clues, trained by AdaGrad. It knows no world, starts out knowing nothing, and has a bounded size.
 */
import type { Token } from "node-llama-cpp";
import { CLUES, type Clues, type Repeat } from "./clues.ts";

const WEIGHTS = 2 ** 17;
const RATE = 0.4;
/** Smaller errors are not worth a step. */
const MIN_ERROR = 0.02;
const MAX_FOLLOWERS = 96;
const MAX_LOG_ODDS = 50;

/** A right guess that was this sure has nothing to teach. */
const SURE = 0.95;
const KINDS = 4096;
const TRUST_RATE = 0.03;
/** Where the last reply is repeated this reliably, weighing other candidates is not worth its time. */
const TRUSTED = 0.98;

export interface Hunch {
  readonly token: Token;
  readonly chance: number;
  readonly repeat: Repeat;
}

export class Habits {
  readonly #weights = new Float32Array(WEIGHTS);
  readonly #squaredErrors = new Float32Array(WEIGHTS);
  /** For each token, those that have come after it. Only they are candidates there. */
  readonly #followers = new Map<Token, Token[]>();
  /** For each kind of place, how often the last reply was repeated there of late. */
  readonly #trust = new Float32Array(KINDS);
  // For each candidate weighed last: where its clues' weights are, and its odds against no candidate.
  readonly #places = new Int32Array(MAX_FOLLOWERS * CLUES);
  readonly #odds = new Float64Array(MAX_FOLLOWERS);

  likeliest(clues: Clues): Hunch {
    const repeat = clues.repeat();
    const trust = this.#trust[repeat.kind % KINDS] ?? 0;
    if (repeat.token !== undefined && trust > TRUSTED)
      return { token: repeat.token, chance: trust, repeat };
    const candidates = this.#followers.get(clues.last) ?? [];
    const total = this.#weigh(clues, candidates);
    const odds = this.#odds;
    let best = 0;
    for (let i = 1; i < candidates.length; i++) if ((odds[i] ?? 0) > (odds[best] ?? 0)) best = i;
    const token = candidates[best];
    if (token === undefined) return { token: clues.last, chance: 0, repeat };
    return { token, chance: (odds[best] ?? 0) / total, repeat };
  }

  /** The model wrote `token` next, where `hunch` was the guess. */
  learn(clues: Clues, hunch: Hunch, token: Token): void {
    const kind = hunch.repeat.kind % KINDS;
    const trust = this.#trust[kind] ?? 0;
    this.#trust[kind] = trust + TRUST_RATE * (Number(hunch.repeat.token === token) - trust);
    if (hunch.token === token && hunch.chance > SURE) return;

    const candidates = this.#followers.get(clues.last) ?? [];
    this.#followers.set(clues.last, candidates);
    if (!candidates.includes(token) && candidates.unshift(token) > MAX_FOLLOWERS) candidates.pop();
    const total = this.#weigh(clues, candidates);
    for (let i = 0; i < candidates.length; i++) {
      const error = Number(candidates[i] === token) - (this.#odds[i] ?? 0) / total;
      if (Math.abs(error) >= MIN_ERROR) this.#correct(i, error);
    }
  }

  /** Gives the sum of all odds. */
  #weigh(clues: Clues, candidates: readonly Token[]): number {
    const weights = this.#weights;
    const places = this.#places;
    clues.describe(candidates, places);
    let total = 1;
    for (let i = 0; i < candidates.length; i++) {
      let sum = 0;
      for (let k = i * CLUES; k < (i + 1) * CLUES; k++)
        sum += weights[(places[k] ?? 0) & (WEIGHTS - 1)] ?? 0;
      total += this.#odds[i] = Math.exp(Math.min(sum, MAX_LOG_ODDS));
    }
    return total;
  }

  #correct(candidate: number, error: number): void {
    for (let k = candidate * CLUES; k < (candidate + 1) * CLUES; k++) {
      const place = (this.#places[k] ?? 0) & (WEIGHTS - 1);
      const squares = (this.#squaredErrors[place] ?? 0) + error * error;
      this.#squaredErrors[place] = squares;
      this.#weights[place] =
        (this.#weights[place] ?? 0) + (RATE * error) / Math.sqrt(squares + 0.1);
    }
  }
}
