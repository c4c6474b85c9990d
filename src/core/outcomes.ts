/** Ways in which an answer can be wrong. Under the strict guard each ends the episode. */
export type Mistake =
  | "collision"
  | "invalid_move"
  | "bad_pick_or_drop"
  | "illegal_move"
  | "resigned"
  | "unparseable"
  | "truncated";

export type Outcome =
  | "success"
  | "win"
  | "draw"
  | "loss"
  | "wrong_move"
  | "wrong_answer"
  | Mistake
  | "repeated_loop"
  | "step_limit"
  | "time_limit"
  | "aborted"
  | "fault";

export interface Ending {
  readonly outcome: Outcome;
  /** A code from a closed list that refines the outcome, such as `diagonal`. */
  readonly reason?: string;
  readonly message?: string;
}

export interface Rejection extends Ending {
  readonly outcome: Mistake;
  readonly reason: string;
  /** One sentence, fit to show to the model. */
  readonly message: string;
}

/** Aborts and faults say nothing about the policy, so no rate counts them. */
export function isScored(outcome: Outcome): boolean {
  return outcome !== "aborted" && outcome !== "fault";
}

/** As in the SODA paper, a game succeeds by reaching its end with no forfeit, whoever wins. */
export const SUCCESSES: readonly Outcome[] = ["success", "win", "draw", "loss"];
