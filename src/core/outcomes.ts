/**
 * How an episode ended. A task may add words of its own, such as `collision`; these are the ones
 * that the runtime gives.
 */
export type Outcome =
  | "success"
  | "illegal_move"
  | "unparseable"
  | "truncated"
  | "repeated_loop"
  | "step_limit"
  | "time_limit"
  | "filtered"
  | "aborted"
  | "fault"
  | (string & {});

export interface Ending {
  readonly outcome: Outcome;
  /** A code from a closed list that refines the outcome, such as `diagonal`. */
  readonly reason?: string;
  readonly message?: string;
}

/** Why an answer is wrong. Under the strict guard it ends the episode. */
export interface Rejection extends Ending {
  readonly reason: string;
  /** One sentence, fit to show to the model. */
  readonly message: string;
}

/** An episode that a stop or a fault broke off is played again on a resume. Any other is settled. */
export function isSettled(outcome: Outcome): boolean {
  return outcome !== "aborted" && outcome !== "fault";
}

/** Aborts, faults and a server's filter say nothing about the policy, so no rate counts them. */
export function isScored(outcome: Outcome): boolean {
  return isSettled(outcome) && outcome !== "filtered";
}

/** The outcomes that count as a success, in a task that names no others. */
export const USUAL_SUCCESSES: readonly Outcome[] = ["success", "win"];
