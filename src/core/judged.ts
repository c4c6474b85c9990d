import type { Rejection } from "./outcomes.ts";

interface Referee<State, Action> {
  check(state: State, action: Action): Rejection | undefined;
}

interface Scribe<State, Action> {
  record(state: State): unknown;
  spell(action: Action): string;
}

const FOUND_LEGAL = Symbol("found legal");

/**
 * An action that a task's rules found legal in a given state. Bodies accept nothing else. Its
 * private fields keep a look-alike object from compiling, and only this module can construct one.
 */
export class Judged<State, Action> {
  readonly #state: State;
  readonly #action: Action;

  constructor(proof: typeof FOUND_LEGAL, state: State, action: Action) {
    if (proof !== FOUND_LEGAL) throw new TypeError("only a task's rules can judge an action");
    this.#state = state;
    this.#action = action;
    Object.freeze(this);
  }

  get state(): State {
    return this.#state;
  }

  get action(): Action {
    return this.#action;
  }
}

export function judge<State, Action>(
  world: Referee<State, Action>,
  state: State,
  action: Action,
): Judged<State, Action> | Rejection {
  return world.check(state, action) ?? new Judged(FOUND_LEGAL, state, action);
}

/** The same verdict, with the state and the action as a run folder has them. */
export function asRecorded<State, Action>(
  world: Scribe<State, Action>,
  { state, action }: Judged<State, Action>,
): Judged<unknown, string> {
  return new Judged(FOUND_LEGAL, structuredClone(world.record(state)), world.spell(action));
}
