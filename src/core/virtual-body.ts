import type { Body, World } from "./contracts.ts";
import { Fault } from "./errors.ts";
import type { Judged } from "./judged.ts";

/** A body that is only the world's own state: a bare grid, say. */
export class VirtualBody<State, Action> implements Body<State, Action> {
  readonly #world: World<State, Action>;
  #state: State | undefined;

  constructor(world: World<State, Action>) {
    this.#world = world;
  }

  async reset(start: State): Promise<void> {
    this.#state = start;
  }

  async observe(): Promise<State> {
    if (this.#state === undefined) throw new Fault("the body was observed before its reset");
    return this.#state;
  }

  async act(judged: Judged<State, Action>): Promise<undefined> {
    if (judged.state !== this.#state) throw new Fault("the action was judged on another state");
    this.#state = this.#world.apply(judged.state, judged.action);
  }

  async halt(): Promise<void> {}
}
