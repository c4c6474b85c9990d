import type { Random } from "../../../core/random.ts";
import type { Word } from "../../../core/teaching/example.ts";
import type { Sheet } from "./arithmetic.ts";

export interface Working {
  readonly observed: string;
  /** Spelled as the options are. */
  readonly result: string;
  /** In a dialogue, what the next turn starts from. */
  readonly kept?: string;
}

/** A task. The scene is what sibling questions share, and the move is where they differ. */
export interface Kind<Scene, Move> {
  /** The conventions, which the first question states. */
  readonly rules: string;
  /** How far rounded working may end from the right option. Without it, answers are exact. */
  readonly tolerance?: number;
  /** Values worth one token each, and those among them that can open an option. */
  readonly words?: readonly Word[];
  readonly openings?: readonly Word[];
  scene(random: Random): Scene;
  move(scene: Scene, random: Random): Move;
  /** A move near another, which makes the options close. Without it, siblings are drawn afresh. */
  vary?(move: Move, random: Random, scene: Scene): Move;
  /** Undefined where the answer is not unique, or rounding could change it. */
  answer(scene: Scene, move: Move): string | undefined;
  /** Whether two answers cannot both be options. By default, when rounding could confuse them. */
  clash?(a: string, b: string): boolean;
  /** The scene of a dialogue's next turn, where a move changes it. */
  next?(scene: Scene, move: Move): Scene;
  /** Ways to word the question. Turns count from 0. */
  wordings(scene: Scene, move: Move, turn: number, random: Random): string[];
  /** Works from the question's own numbers, and from what the turn before kept. */
  work(scene: Scene, move: Move, sheet: Sheet, kept: string | undefined): Working;
  /** Whether a step of working that is no sum follows from the question's text. */
  holds?(step: string, question: string): boolean;
}

/** A number from `min` to `max` that `digits` decimals spell exactly. */
export function drawDecimal(random: Random, min: number, max: number, digits: number): number {
  const scale = 10 ** digits;
  return random.int(Math.round(min * scale), Math.round(max * scale)) / scale;
}

/** As `drawDecimal`, within `reach` of `centre`. */
export function drawNear(
  random: Random,
  centre: number,
  reach: number,
  [min, max]: readonly [number, number],
  digits: number,
): number {
  return drawDecimal(random, Math.max(min, centre - reach), Math.min(max, centre + reach), digits);
}

/** Each name as a word that follows a space. */
export function named(names: readonly string[]): Word[] {
  return names.map((name) => ({ text: ` ${name}`, parts: [name] }));
}
