import type { Answer, Call, Message, Policy } from "./contracts.ts";
import type { Random } from "./random.ts";
import { elapsedMs } from "./rows.ts";

/** One question to a policy. It may start before its state is observed, while the body moves. */
export class Thought<State, Action> {
  readonly calls: Call[] = [];
  readonly answer: Promise<Answer<Action>>;
  readonly #cancel = new AbortController();
  readonly #since = performance.now();
  #durationMs: number | undefined;

  constructor(
    policy: Policy<State, Action>,
    state: State,
    prompt: readonly Message[],
    random: Random,
  ) {
    const log = (call: Call): void => void this.calls.push(call);
    const cancel = this.#cancel;
    this.answer = policy.decide({
      state,
      prompt,
      random,
      log,
      // Node makes a signal when it is first read, which is costly, and a solver never reads it.
      get signal() {
        return cancel.signal;
      },
    });
    const end = (): void => {
      this.#durationMs = elapsedMs(this.#since);
    };
    this.answer.then(end, end);
  }

  /** How long the policy took, or has taken so far. */
  get durationMs(): number {
    return this.#durationMs ?? elapsedMs(this.#since);
  }

  cancel(): void {
    if (this.#durationMs === undefined) this.#cancel.abort();
  }
}
