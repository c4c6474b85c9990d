import type { Rejection } from "./outcomes.ts";

interface Referee<State, Action> {
  check(state: State, action: Action): Rejection | undefined;
}

/**
 * An action that a world found legal in a given state. Bodies accept nothing else, and the
 * private constructor and fields leave `Judged.by` as the only way to get one.
 */
export class Judged<State, Action> {
  readonly #state: State;
  readonly #action: Action;

  private constructor(state: State, action: Action) {
    this.#state = state;
    this.#action = action;
  }

  static by<State, Action>(
    world: Referee<State, Action>,
    state: State,
    action: Action,
  ): Judged<State, Action> | Rejection {
    return world.check(state, action) ?? new Judged(state, action);
  }

  get state(): State {
    return this.#state;
  }

  get action(): Action {
    return this.#action;
  }
}
