import type { LiveCell } from "./cell.ts";
import type { Body, Question } from "./contracts.ts";
import type { StepRecord } from "./rows.ts";

/** What a station measured during one episode. */
export interface Measurements {
  /** Fields for the episode's row in `episodes.jsonl`. */
  readonly facts?: object | undefined;
  /** Rows to add to each of the plan's `logs`, by file name. Each row is given its `episode`. */
  readonly logs?: Readonly<Record<string, readonly object[]>> | undefined;
}

/**
 * What one episode in flight needs for itself, such as a robot or an engine. A run opens a station
 * for each of its `--parallel` places, and plays one episode after another there.
 */
export interface Station<State, Action> {
  /** Where this gives no body, actions change the state alone. */
  bodyFor?(start: State, episode: number): Body<State, Action> | undefined;
  /** In place of the task's `teacher`, for `--policy solver`. No other policy can reach it. */
  solve?(question: Question<State>): Action | Promise<Action>;
  /** In place of the task's `regret`. */
  regret?(state: State, action: Action): number | undefined | Promise<number>;
  /** Acting takes real time, which the next decision can share. */
  readonly thinkAhead?: boolean;
  /** Its robot and table, for the live page. */
  readonly cell?: LiveCell | undefined;
  /** Called with each step once it is stored. */
  onStep?(step: StepRecord): void;
  /** Called once as each episode ends, however it ended. */
  takeMeasurements?(): Measurements;
  close?(): void | Promise<void>;
}
