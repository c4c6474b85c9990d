import { setImmediate } from "node:timers/promises";
import type { ActReport, Answer, Body, Message, Policy, World } from "./contracts.ts";
import { Fault } from "./errors.ts";
import { Judged, judge } from "./judged.ts";
import type { Ending, Rejection } from "./outcomes.ts";
import type { Random } from "./random.ts";
import { elapsedMs, type PhaseLatency, type StepRecord } from "./rows.ts";
import { Thought } from "./thought.ts";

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
  readonly randomFor: (step: number) => Random;
  /** Decide on the predicted next state while the body moves. */
  readonly thinkAhead?: boolean;
  /** Resolves when the body may act, which is at once unless the run is paused. */
  readonly untilRunning?: () => Promise<void>;
  readonly limits: Limits;
  /** Measured after the action, so it reaches neither the policy nor the latencies. */
  readonly regretOf?:
    | ((state: State, action: Action) => number | undefined | Promise<number>)
    | undefined;
  readonly onStep: (step: StepRecord) => void;
}

/** Where an episode stands, for those who watch it. */
export interface Moment<State> {
  readonly step: number;
  /** What that step observed or, on the other side's turn before it, what that side faces. */
  readonly state: State;
  readonly isOthersTurn?: boolean;
  /** The action, from the time that the body is given it. */
  readonly action: string | undefined;
  /** The step that the policy was last asked about: this one or, while thinking ahead, the next. */
  readonly thinkingFor: number;
}

const MAX_SUPERSEDED_IN_A_ROW = 50;

interface Draft<State, Action> {
  readonly state: State;
  readonly latencyMs: PhaseLatency;
  thought?: Thought<State, Action>;
  thoughtAhead?: boolean;
  superseded?: string;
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
  readonly #alarm: (fault: Error) => void;
  /** A thought about a predicted state, under that state's record and prompt. */
  #ahead: { readonly about: string; readonly thought: Thought<State, Action> } | undefined;
  #actions = 0;
  #stand: Omit<Moment<State>, "action" | "thinkingFor"> & { given?: Judged<State, Action> };
  #thinkingFor = 0;
  #supersededInARow = 0;
  steps = 0;
  /** The last state observed or, where two take turns, the one after the last action. */
  state: State;

  constructor(parts: EpisodeParts<State, Action>, alarm: (fault: Error) => void) {
    this.#alarm = alarm;
    this.#parts = parts;
    this.state = parts.start;
    this.#stand = { step: 0, state: parts.start };
  }

  get limits(): Limits {
    return this.#parts.limits;
  }

  get moment(): Moment<State> {
    const { given, ...stand } = this.#stand;
    const action = given && this.#parts.world.spell(given.action);
    return { ...stand, action, thinkingFor: this.#thinkingFor };
  }

  async reset(signal: AbortSignal): Promise<void> {
    const { start, body, untilRunning } = this.#parts;
    await untilRunning?.();
    signal.throwIfAborted();
    if (this.#parts.thinkAhead && !body.turnOfOther) this.#thinkAbout(start, 0);
    await body.reset(start, signal, this.#alarm);
  }

  async observe(signal: AbortSignal): Promise<Ending | undefined> {
    if (this.#parts.body.turnOfOther) await this.#letOtherAct(signal);
    const since = performance.now();
    const state = await this.#parts.body.observe(signal);
    signal.throwIfAborted();
    this.state = state;
    this.#stand = { step: this.steps, state };
    const ending = this.#parts.world.ending(state) ?? this.#limitReached(state);
    const latencyMs = { observe: elapsedMs(since), orient: 0, decide: 0, act: 0 };
    this.#draft = { state, latencyMs };
    return ending;
  }

  async orient(): Promise<void> {
    const draft = this.#begin("orient");
    draft.prompt = this.#parts.world.describe(draft.state);
    this.#end();
  }

  /** Resolves to the rejection, when the answer is not a legal action. */
  async decide(signal: AbortSignal): Promise<Rejection | undefined> {
    const { world, policy, randomFor } = this.#parts;
    const draft = this.#begin("decide");
    const { state, prompt = [] } = draft;
    const ahead = this.#ahead;
    this.#ahead = undefined;
    if (ahead && ahead.about === this.#about(state, prompt)) {
      draft.thought = ahead.thought;
      draft.thoughtAhead = true;
    } else ahead?.thought.cancel();
    this.#thinkingFor = this.steps;
    draft.thought ??= new Thought(policy, state, prompt, randomFor(this.steps));
    const given = await draft.thought.answer;
    signal.throwIfAborted();
    const forfeit = given.rejection && world.forfeit?.(state);
    const answer: Answer<Action> = forfeit === undefined ? given : { action: forfeit };
    draft.answer = answer;
    draft.verdict = answer.rejection ?? judge(world, state, answer.action);
    this.#end();
    return draft.verdict instanceof Judged ? undefined : draft.verdict;
  }

  /** Waits out any pause, then judges the action again if the world has changed meanwhile. */
  async check(signal: AbortSignal): Promise<void> {
    const { world, body, untilRunning } = this.#parts;
    const draft = this.#draft;
    if (!(draft?.verdict instanceof Judged)) throw new Error("no judged action to check");
    await untilRunning?.();
    signal.throwIfAborted();
    const newest = await body.observe(signal);
    signal.throwIfAborted();
    if (newest === draft.state) return;
    const verdict = judge(world, newest, draft.verdict.action);
    if (verdict instanceof Judged) draft.verdict = verdict;
    else draft.superseded = verdict.message;
  }

  async act(signal: AbortSignal): Promise<void> {
    const { world, body, thinkAhead } = this.#parts;
    const draft = this.#begin("act");
    if (draft.superseded === undefined && draft.verdict instanceof Judged) {
      const { state, action } = draft.verdict;
      this.#stand.given = draft.verdict;
      if (thinkAhead && !body.turnOfOther)
        this.#thinkAbout(world.apply(state, action), this.steps + 1);
      const result = await body.act(draft.verdict, signal);
      signal.throwIfAborted();
      if (result?.superseded !== undefined) draft.superseded = result.superseded;
      else draft.done = { report: result?.report };
      if (draft.done && body.turnOfOther) this.state = world.apply(state, action);
    }
    this.#end();
    this.#actions += draft.done ? 1 : 0;
    this.#supersededInARow = draft.done ? 0 : this.#supersededInARow + 1;
    if (this.#supersededInARow >= MAX_SUPERSEDED_IN_A_ROW)
      throw new Fault("the world changes faster than the policy can act");
  }

  /** Writes the current step, if a prompt was made for it. A stop waits for a write under way. */
  record(): Promise<void> {
    const write = (): Promise<void> => this.#write();
    this.#recorded = this.#recorded.then(write, write);
    return this.#recorded;
  }

  async halt(): Promise<void> {
    this.#end();
    this.#draft?.thought?.cancel();
    this.#ahead?.thought.cancel();
    await this.#parts.body.halt();
  }

  async #letOtherAct(signal: AbortSignal): Promise<void> {
    const { world, body, thinkAhead, untilRunning } = this.#parts;
    this.#stand = { step: this.steps, state: this.state, isOthersTurn: true };
    const theirs = await body.turnOfOther?.(signal);
    signal.throwIfAborted();
    if (!theirs) return;
    await untilRunning?.();
    signal.throwIfAborted();
    const next = world.apply(theirs.state, theirs.action);
    if (thinkAhead) this.#thinkAbout(next, this.steps);
    this.#stand.given = theirs;
    await body.act(theirs, signal);
    this.state = next;
  }

  async #write(): Promise<void> {
    const { world, episode, regretOf, onStep } = this.#parts;
    const draft = this.#draft;
    this.#draft = undefined;
    if (!draft?.prompt) return;
    const { state, prompt, answer, verdict, done, latencyMs, thought, superseded } = draft;
    const [first, ...later] = thought?.calls ?? [];
    const firstRejection = thought?.calls.find(({ rejection }) => rejection)?.rejection;
    const ahead = thought &&
      draft.thoughtAhead && {
        latencyMs: { ...latencyMs, decide: thought.durationMs },
        waitedMs: latencyMs.decide,
      };
    const asked = answer?.action === undefined ? undefined : world.spell(answer.action);
    const step: StepRecord = {
      episode,
      step: this.steps++,
      state: world.record(state),
      ...(first?.stage && { stage: first.stage }),
      prompt: first?.prompt ?? prompt,
      reply: first?.reply ?? "",
      ...(first?.tokens && { tokens: first.tokens }),
      ...(first?.timeToFirstTokenMs && { timeToFirstTokenMs: first.timeToFirstTokenMs }),
      ...(firstRejection && { firstRejection }),
      ...(later.length > 0 && { calls: later }),
      action: done ? (asked ?? null) : null,
      ...(!done && asked !== undefined && { attempted: asked }),
      ...(verdict && !(verdict instanceof Judged) && { rejection: verdict }),
      ...(superseded !== undefined && { superseded }),
      latencyMs,
      ...ahead,
      ...(done?.report && { body: done.report }),
    };
    let regret: number | undefined;
    try {
      if (done && verdict instanceof Judged)
        regret = await regretOf?.(verdict.state, verdict.action);
    } finally {
      onStep(regret === undefined ? step : { ...step, regret });
    }
    // Phases that resolve at once would otherwise starve timers and signals.
    await setImmediate();
  }

  #about(state: State, prompt: readonly Message[]): string {
    return JSON.stringify([this.#parts.world.record(state), prompt]);
  }

  #thinkAbout(state: State, step: number): void {
    const { world, policy, randomFor } = this.#parts;
    if (world.ending(state)) return;
    const prompt = world.describe(state);
    this.#thinkingFor = step;
    this.#ahead = {
      about: this.#about(state, prompt),
      thought: new Thought(policy, state, prompt, randomFor(step)),
    };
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
    // A policy that was sent back to a state did not loop there.
    if (key !== undefined && this.#supersededInARow === 0) {
      const visits = (this.#visits.get(key) ?? 0) + 1;
      this.#visits.set(key, visits);
      if (visits >= this.limits.maxVisits) return { outcome: "repeated_loop" };
    }
    return this.#actions >= this.limits.maxSteps ? { outcome: "step_limit" } : undefined;
  }
}
