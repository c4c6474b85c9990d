import type { Tokens } from "../core/contracts.ts";
import { isScored, type Outcome } from "../core/outcomes.ts";
import { type EpisodeRecord, type PhaseLatency, type StepRecord, stepMs } from "../core/rows.ts";
import {
  type Interval,
  increment,
  type RateSummary,
  rateOf,
  Sample,
  type SampleSummary,
} from "./statistics.ts";

/** The figures of `summary.json` that every task has. Only scored episodes count in a rate. */
export interface Figures {
  readonly episodes: number;
  /** Episodes that were not aborted, filtered or ended by a fault. */
  readonly scoredEpisodes: number;
  readonly outcomes: Partial<Record<Outcome, number>>;
  readonly successRate: number | null;
  readonly successRateCi95: Interval | null;
  /** Successes with no help from a guard, and steps whose first answer was legal. */
  readonly unaided: { readonly success: RateSummary; readonly legalSteps: RateSummary };
  /** Why first answers were refused. */
  readonly mistakes: Partial<Record<string, number>>;
  /** Observe + orient + decide. */
  readonly stepLatencyMs: SampleSummary;
  readonly phaseLatencyMs: Readonly<Record<keyof PhaseLatency, SampleSummary>>;
  readonly timeToFirstTokenMs: SampleSummary;
  /** Totals over every call, scored or not. */
  readonly tokens: Required<Tokens> & { readonly calls: number };
  /** The task's `figures`, over the episodes that gave each. */
  readonly figures?: Readonly<Record<string, SampleSummary | RateSummary>>;
}

/** How many episodes need not be played again. */
export function settledIn({ scoredEpisodes, outcomes }: Figures): number {
  return scoredEpisodes + (outcomes.filtered ?? 0);
}

export function successOf({ successRate, scoredEpisodes }: Figures): RateSummary {
  return rateOf(Math.round((successRate ?? 0) * scoredEpisodes), scoredEpisodes);
}

/** One of a task's `figures`: a mean of numbers, or a rate of truth values. */
class OwnFigure {
  readonly #values = new Sample();
  #isRate = true;

  add(value: number | boolean): void {
    this.#isRate &&= typeof value === "boolean";
    this.#values.addGroup([Number(value)]);
  }

  summary(): SampleSummary | RateSummary {
    const sample = this.#values.summary();
    const { count, mean } = sample;
    return this.#isRate ? rateOf(Math.round((mean ?? 0) * count), count) : sample;
  }
}

export class Tally {
  readonly #successes: readonly Outcome[];
  readonly #own = new Map<string, OwnFigure>();
  readonly #outcomes: Figures["outcomes"] = {};
  readonly #mistakes: Figures["mistakes"] = {};
  readonly #tokens = { calls: 0, prompt: 0, cached: 0, reply: 0, reasoning: 0 };
  readonly #step = new Sample();
  readonly #firstToken = new Sample();
  readonly #observe = new Sample();
  readonly #orient = new Sample();
  readonly #decide = new Sample();
  readonly #act = new Sample();
  #episodes = 0;
  #scored = 0;
  #succeeded = 0;
  #unaidedSuccesses = 0;
  #answers = 0;
  #legalAnswers = 0;

  constructor(successes: readonly Outcome[]) {
    this.#successes = successes;
  }

  add({ outcome, figures = {} }: EpisodeRecord, steps: readonly StepRecord[]): void {
    this.#episodes += 1;
    increment(this.#outcomes, outcome);
    for (const step of steps) this.#countTokens(step);
    if (!isScored(outcome)) return;
    this.#scored += 1;
    if (this.#successes.includes(outcome)) {
      this.#succeeded += 1;
      if (!steps.some((step) => step.firstRejection)) this.#unaidedSuccesses += 1;
    }
    for (const [name, value] of Object.entries(figures)) {
      const figure = this.#own.get(name) ?? new OwnFigure();
      this.#own.set(name, figure);
      figure.add(value);
    }

    for (const step of steps) {
      const mistake = step.firstRejection ?? step.rejection;
      if (mistake) increment(this.#mistakes, mistake.reason);
      else if (step.action !== null || step.superseded !== undefined) this.#legalAnswers += 1;
      if (!step.isCall) this.#answers += 1;
    }
    const times = steps.map((step) => step.latencyMs);
    this.#step.addGroup(steps.map(stepMs));
    this.#observe.addGroup(times.map(({ observe }) => observe));
    this.#orient.addGroup(times.map(({ orient }) => orient));
    this.#decide.addGroup(times.map(({ decide }) => decide));
    this.#act.addGroup(
      steps.flatMap(({ action, latencyMs }) => (action === null ? [] : latencyMs.act)),
    );
    this.#firstToken.addGroup(steps.flatMap((step) => step.timeToFirstTokenMs ?? []));
  }

  #countTokens(step: StepRecord): void {
    for (const { tokens } of [step, ...(step.calls ?? [])]) {
      if (!tokens) continue;
      this.#tokens.calls += 1;
      for (const key of ["prompt", "cached", "reply", "reasoning"] as const)
        this.#tokens[key] += tokens[key] ?? 0;
    }
  }

  figures(): Figures {
    const success = rateOf(this.#succeeded, this.#scored);
    const own = [...this.#own].map(([name, figure]) => [name, figure.summary()] as const);
    return {
      episodes: this.#episodes,
      scoredEpisodes: this.#scored,
      outcomes: this.#outcomes,
      successRate: success.rate,
      successRateCi95: success.ci95,
      unaided: {
        success: rateOf(this.#unaidedSuccesses, this.#scored),
        legalSteps: rateOf(this.#legalAnswers, this.#answers),
      },
      mistakes: this.#mistakes,
      stepLatencyMs: this.#step.summary(),
      phaseLatencyMs: {
        observe: this.#observe.summary(),
        orient: this.#orient.summary(),
        decide: this.#decide.summary(),
        act: this.#act.summary(),
      },
      timeToFirstTokenMs: this.#firstToken.summary(),
      tokens: this.#tokens,
      ...(own.length > 0 && { figures: Object.fromEntries(own) }),
    };
  }
}
