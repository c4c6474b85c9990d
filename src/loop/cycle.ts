import { setImmediate } from "node:timers/promises";
import type { Random } from "../random.ts";
import type { ActReport, Answer, Body, Call, Message, Policy, World } from "./contracts.ts";
import { Judged } from "./judged.ts";
import type { Ending, Rejection } from "./outcomes.ts";
import { elapsedMs, type PhaseLatency, type StepRecord } from "./records.ts";

export interface Limits {
  readonly maxSteps: number;
  /** The episode ends on reaching the same state this many times. */
  readonly maxVisits: number;
  readonly stepTimeoutMs: number;
  readonly episodeTimeoutMs: number;
}

export interface EpisodeParts<State, Action> {
  readonly episode: number;
  readonly start: State;
  readonly world: World<State, Action>;
  readonly policy: Policy<State, Action>;
  readonly body: Body<State, Action>;
  readonly random: Random;
  readonly limits: Limits;
  /** Measured after the action, so it reaches neither the policy nor the latencies. */
  readonly regretOf?: ((state: State, action: Action) => number | Promise<number>) | undefined;
  readonly onStep: (step: StepRecord) => void;
}

interface Draft<State, Action> {
  readonly state: State;
  readonly latencyMs: PhaseLatency;
  readonly calls: Call[];
  prompt?: Message[];
  answer?: Answer<Action>;
  verdict?: Judged<State, Action> | Rejection;
  done?: { readonly report: ActReport | undefined };
}

/** The work of each phase of an episode. The machine decides their order and when to stop. */
export class Cycle<State, Action> {
  readonly #parts: EpisodeParts<State, Action>;
  readonly #visits = new Map<string, number>();
  #draft: Draft<State, Action> | undefined;
  #running: { readonly phase: keyof PhaseLatency; readonly since: number } | undefined;
  #recorded = Promise.resolve();
  steps = 0;
  /** The last state observed. */
  state: State;

  constructor(parts: EpisodeParts<State, Action>) {
    this.#parts = parts;
    this.state = parts.start;
  }

  get limits(): Limits {
    return this.#parts.limits;
  }

  reset(signal: AbortSignal): Promise<void> {
    return this.#parts.body.reset(this.#parts.start, signal);
  }

  async observe(signal: AbortSignal): Promise<Ending | undefined> {
    const since = performance.now();
    const state = await this.#parts.body.observe(signal);
    signal.throwIfAborted();
    this.state = state;
    const ending = this.#parts.world.ending(state) ?? this.#limitReached(state);
    const latencyMs = { observe: elapsedMs(since), orient: 0, decide: 0, act: 0 };
    this.#draft = { state, latencyMs, calls: [] };
    return ending;
  }

  async orient(): Promise<void> {
    const draft = this.#begin("orient");
    draft.prompt = this.#parts.world.describe(draft.state);
    this.#end();
  }

  /** Resolves to the rejection, when the answer is not a legal action. */
  async decide(signal: AbortSignal): Promise<Rejection | undefined> {
    const { world, policy, random } = this.#parts;
    const draft = this.#begin("decide");
    const { state, prompt = [] } = draft;
    const log = (call: Call): void => void draft.calls.push(call);
    const answer = await policy.decide({ state, prompt, random, signal, log });
    signal.throwIfAborted();
    draft.answer = answer;
    draft.verdict = answer.rejection ?? Judged.by(world, state, answer.action);
    this.#end();
    return draft.verdict instanceof Judged ? undefined : draft.verdict;
  }

  async act(signal: AbortSignal): Promise<void> {
    const draft = this.#begin("act");
    if (!(draft.verdict instanceof Judged)) throw new Error("no judged action to carry out");
    const report = await this.#parts.body.act(draft.verdict, signal);
    signal.throwIfAborted();
    draft.done = { report };
    this.#end();
  }

  /** Writes the current step, if a prompt was made for it. A stop waits for a write under way. */
  record(): Promise<void> {
    const write = (): Promise<void> => this.#write();
    this.#recorded = this.#recorded.then(write, write);
    return this.#recorded;
  }

  async halt(): Promise<void> {
    this.#end();
    await this.#parts.body.halt();
  }

  async #write(): Promise<void> {
    const { world, episode, regretOf, onStep } = this.#parts;
    const draft = this.#draft;
    this.#draft = undefined;
    if (!draft?.prompt) return;
    const { state, prompt, answer, verdict, done, latencyMs } = draft;
    const [first, ...later] = draft.calls;
    const asked = answer?.action === undefined ? undefined : world.spell(answer.action);
    const step: StepRecord = {
      episode,
      step: this.steps++,
      state: world.record(state),
      prompt,
      reply: first?.reply ?? "",
      ...(first?.tokens && { tokens: first.tokens }),
      ...(first?.timeToFirstTokenMs && { timeToFirstTokenMs: first.timeToFirstTokenMs }),
      ...(first?.rejection && { firstRejection: first.rejection }),
      ...(later.length > 0 && { calls: later }),
      action: done ? (asked ?? null) : null,
      ...(!done && asked !== undefined && { attempted: asked }),
      ...(verdict && !(verdict instanceof Judged) && { rejection: verdict }),
      latencyMs,
      ...(done?.report && { body: done.report }),
    };
    let regret: number | undefined;
    try {
      if (done && verdict instanceof Judged) regret = await regretOf?.(state, verdict.action);
    } finally {
      onStep(regret === undefined ? step : { ...step, regret });
    }
    // Phases that resolve at once would otherwise starve timers and signals.
    await setImmediate();
  }

  #begin(phase: keyof PhaseLatency): Draft<State, Action> {
    if (!this.#draft) throw new Error(`${phase} came before observe`);
    this.#running = { phase, since: performance.now() };
    return this.#draft;
  }

  #end(): void {
    if (this.#draft && this.#running) {
      this.#draft.latencyMs[this.#running.phase] = elapsedMs(this.#running.since);
    }
    this.#running = undefined;
  }

  #limitReached(state: State): Ending | undefined {
    const key = this.#parts.world.loopKey?.(state);
    if (key !== undefined) {
      const visits = (this.#visits.get(key) ?? 0) + 1;
      this.#visits.set(key, visits);
      if (visits >= this.limits.maxVisits) return { outcome: "repeated_loop" };
    }
    return this.steps >= this.limits.maxSteps ? { outcome: "step_limit" } : undefined;
  }
}
