import type { EpisodeRecord, StepRecord } from "../../core/rows.ts";
import { type AccuracyScore, AccuracyScorer, type Marks } from "../../records/accuracy.ts";
import type { Scorer } from "../../records/stored-task.ts";
import { isRight, type SpaceState } from "./rules/world.ts";

/** Questions with an image or a video, for each task that was read. It is kept in `run.json`. */
export type Skipped = Readonly<Record<string, number>>;

export interface SpaceScore extends AccuracyScore {
  readonly skipped: number;
  readonly skippedByTask: Skipped;
  /** Wrong answers that differ from the key only as "3" does from 3. */
  readonly quotedNumbers: number;
}

export function marksOf(state: SpaceState): Marks {
  const { task, item, rotationOf, given } = state;
  const right = given !== undefined && isRight(state, given);
  return {
    task,
    item,
    ...(rotationOf !== undefined && { rotationOf }),
    turns: 1,
    answered: Number(given !== undefined),
    correct: Number(right),
    lastCorrect: right,
  };
}

export class SpaceScorer implements Scorer<Marks, SpaceScore> {
  readonly #skipped: Skipped;
  readonly #accuracy: AccuracyScorer;
  #quoted = 0;

  constructor(skipped: Skipped) {
    this.#skipped = skipped;
    this.#accuracy = new AccuracyScorer(Object.keys(skipped));
  }

  add(episode: EpisodeRecord & Marks, steps: readonly StepRecord[]): void {
    this.#accuracy.add(episode, steps);
    if (episode.reason === "quoted_number") this.#quoted += 1;
  }

  result(): SpaceScore {
    return {
      ...this.#accuracy.result(),
      skipped: Object.values(this.#skipped).reduce((sum, count) => sum + count, 0),
      skippedByTask: this.#skipped,
      quotedNumbers: this.#quoted,
    };
  }
}
