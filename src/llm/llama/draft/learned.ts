/** Drafts from habits that last for the whole run, so that even a first reply is mostly foreseen. */
import type { LlamaModel, Token } from "node-llama-cpp";
import { Clues } from "./clues.ts";
import { type Drafter, type Drafting, type Guess, MAX_DRAFT } from "./contracts.ts";
import { Habits, type Hunch } from "./habits.ts";

/** A token less likely than this to be kept would never be worth checking. */
const MIN_CHANCE = 0.3;

/** For each token, a number that it shares with its form after a space. */
function wordsOf(model: LlamaModel): Int32Array {
  const numbers = new Map<string, number>();
  return Int32Array.from(model.fileInfo.metadata.tokenizer.ggml.tokens, (text) => {
    const word = text.replace(/^[ Ġ▁]/, "");
    if (!numbers.has(word)) numbers.set(word, numbers.size);
    return numbers.get(word) ?? 0;
  });
}

class LearnedDrafter implements Drafter {
  readonly #habits: Habits;
  readonly #clues: Clues;
  readonly #end: Token | null;
  /** One for each token of the last guess, and one for the place after it. */
  #hunches: Hunch[] = [];

  constructor(habits: Habits, clues: Clues, end: Token | null) {
    this.#habits = habits;
    this.#clues = clues;
    this.#end = end;
  }

  guess(): Guess {
    const tokens: Token[] = [];
    const chances: number[] = [];
    this.#hunches = [];
    for (let chanceOfAll = 1; ; ) {
      const hunch = this.#habits.likeliest(this.#clues);
      const { token, chance } = hunch;
      this.#hunches.push(hunch);
      chanceOfAll *= chance;
      const isEnough =
        chanceOfAll < MIN_CHANCE || token === this.#end || tokens.length === MAX_DRAFT;
      if (isEnough && tokens.length > 0) break;
      tokens.push(token);
      chances.push(chanceOfAll);
      this.#clues.add(token);
    }
    this.#clues.retract(tokens.length);
    return { tokens, chances };
  }

  follow(chosen: readonly Token[]): void {
    chosen.forEach((token, place) => {
      const hunch = this.#hunches[place] ?? this.#habits.likeliest(this.#clues);
      this.#habits.learn(this.#clues, hunch, token);
      this.#clues.add(token);
    });
  }
}

/** Gives each session its drafting. All of them learn together. */
export function learnedDrafting(model: LlamaModel): () => Drafting {
  const [habits, words] = [new Habits(), wordsOf(model)];
  return () => {
    const clues = new Clues(words);
    const drafter = new LearnedDrafter(habits, clues, model.tokens.eos);
    return ({ prompt }, last) => {
      clues.begin(prompt, last);
      return drafter;
    };
  };
}
