/** Drafts from habits that last for the whole run, so that even a first reply is mostly foreseen. */
import type { LlamaModel, Token } from "node-llama-cpp";
import { Clues } from "./clues.ts";
import { type Drafter, type Drafting, MAX_DRAFT } from "./contracts.ts";
import { Habits } from "./habits.ts";

/** A guess less likely than this to be kept costs more in its pass than it saves. */
const MIN_CHANCE = 0.3;
/** A right guess that was this sure has nothing to teach. */
const SURE = 0.95;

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
  /** For each place in the last guess, its token if that was sure. */
  #sure: (Token | undefined)[] = [];

  constructor(habits: Habits, clues: Clues, end: Token | null) {
    this.#habits = habits;
    this.#clues = clues;
    this.#end = end;
  }

  /** Never empty: llama.cpp computes a pass of one token by other arithmetic. */
  guess(): Token[] {
    const draft: Token[] = [];
    this.#sure = [];
    for (let chanceOfAll = 1; draft.length < MAX_DRAFT; ) {
      const { token, chance } = this.#habits.likeliest(this.#clues);
      chanceOfAll *= chance;
      this.#sure.push(chance > SURE ? token : undefined);
      if (draft.length > 0 && (chanceOfAll < MIN_CHANCE || token === this.#end)) break;
      draft.push(token);
      this.#clues.add(token);
    }
    this.#clues.retract(draft.length);
    return draft;
  }

  follow(chosen: readonly Token[]): void {
    chosen.forEach((token, place) => {
      if (this.#sure[place] !== token) this.#habits.learn(this.#clues, token);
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
    return (prompt, last) => {
      clues.begin(prompt, last);
      return drafter;
    };
  };
}
