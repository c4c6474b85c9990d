/** One episode as the page plays it, within a budget of characters. */
import { at } from "../core/errors.ts";
import type { Picture } from "../core/picture.ts";
import { type StepRecord, stepMs } from "../core/rows.ts";
import type { StoredEpisode } from "../records/read-episodes.ts";
import { callsOf, forfeitIn, verdictOf } from "../records/replay.ts";
import type { StoredTask } from "../records/stored-task.ts";
import { rounded, tokensOf } from "./latencies.ts";
import type { EpisodeView, PackedPicture, StepView } from "./view.ts";

export const counted = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? "" : "s"}`;

export function endingOf({ record }: StoredEpisode): string {
  if (!record) return "The run ended inside this episode.";
  const { outcome, reason, message } = record;
  const refined = reason && reason !== outcome ? ` (${reason})` : "";
  return `${outcome}${refined}${message ? `: ${message}` : ""}`;
}

/** A legal action that a stop cut short was not refused, and must not be drawn so. */
export function asDrawn(step: StepRecord): StepRecord {
  const { attempted: _, ...rest } = step;
  return step.rejection ? step : rest;
}

function measuresOf(step: StepRecord, regretUnit: string): string {
  const { observe, orient, decide, act } = step.latencyMs;
  const ms = (value: number): string => `${rounded(value, 3)} ms`;
  const phases = ` (observe ${ms(observe)}, orient ${ms(orient)}, decide and judge ${ms(decide)}), then act ${ms(act)}`;
  const calls = counted(1 + (step.calls?.length ?? 0), "call");
  return [
    `${ms(stepMs(step))}${step.isCall ? "" : phases}.`,
    step.waitedMs !== undefined && `Thought ahead; the body waited ${ms(step.waitedMs)}.`,
    step.tokens &&
      `${calls}: ${tokensOf(step, "prompt")} prompt tokens (${tokensOf(step, "cached")} cached), ${tokensOf(step, "reply")} reply tokens.`,
    step.regret !== undefined && `Regret: ${step.regret} ${regretUnit}`.trim(),
  ]
    .filter(Boolean)
    .join(" ");
}

export class EpisodeViewer {
  readonly #task: StoredTask;
  readonly #texts = new Map<string, number>();
  /** Of everything that it has given, its texts included. */
  characters = 0;

  constructor(task: StoredTask) {
    this.#task = task;
  }

  get texts(): string[] {
    return [...this.#texts.keys()];
  }

  /** Steps are taken from the start and the end in turn, until they fill `budget` characters. */
  view(whole: StoredEpisode, budget: number): EpisodeView {
    const full = this.characters + budget;
    const [head, tail]: [StepView[], StepView[]] = [[], []];
    const { length } = whole.steps;
    for (let taken = 0; taken < length && (taken < 2 || this.characters < full); taken++) {
      if (taken % 2 === 0) head.push(this.#step(whole, at(whole.steps, head.length)));
      else tail.push(this.#step(whole, at(whole.steps, length - 1 - tail.length)));
    }
    const steps = [...head, ...tail.reverse()];
    const { lines = [], picture } = this.#task.recapOf(whole);
    if (picture)
      steps.push(
        this.#counted({
          step: whole.steps.length,
          picture: this.#pack(picture),
          calls: [],
          verdict: "",
          measures: "The last state, worked out by the rules from the recorded moves.",
        }),
      );
    return { lines: this.#counted([["Ended", endingOf(whole)], ...lines]), steps };
  }

  #counted<const Part>(part: Part): Part {
    this.characters += JSON.stringify(part).length;
    return part;
  }

  #place(text: string): number {
    if (!this.#texts.has(text)) this.#texts.set(this.#counted(text), this.#texts.size);
    return this.#texts.get(text) ?? 0;
  }

  #pack(picture: Picture | undefined): PackedPicture | undefined {
    if (!picture) return undefined;
    const { legend, caption, rowNames, colNames, ...own } = picture;
    return [own, this.#place(JSON.stringify({ legend, caption, rowNames, colNames }))];
  }

  /** The step as if the answer that a guard refused had been its last. */
  #refusedPicture(whole: StoredEpisode, step: StepRecord, reply: string): Picture | undefined {
    const { rules } = this.#task;
    // A stored picture is of the step as it went.
    if (!rules || step.picture) return undefined;
    const { action } = rules.world.parse(reply, rules.stateAt(whole, step));
    if (action === undefined) return undefined;
    const attempted = rules.world.spell(action);
    return this.#task.pictureOf(whole, { ...step, action: null, attempted });
  }

  #step(whole: StoredEpisode, step: StepRecord): StepView {
    const picture = this.#task.pictureOf(whole, asDrawn(step));
    const calls = callsOf(step);
    const isRefused = (step.rejection ?? forfeitIn(step)) !== undefined;
    const isWrong = !isRefused && step.action !== null && picture?.isWrong === true;
    return this.#counted({
      step: step.step,
      picture: this.#pack(picture),
      calls: calls.map(({ stage, prompt, prefill, reply, rejection }, i) => ({
        stage,
        prompt: prompt.map(({ role, content }) => [role, this.#place(content)] as const),
        prefill,
        reply,
        ...(rejection &&
          i < calls.length - 1 && {
            refusal: rejection.message,
            picture: this.#pack(this.#refusedPicture(whole, step, reply)),
          }),
      })),
      verdict: isWrong ? `Wrong answer: ${step.action}` : verdictOf(step),
      tone: isRefused || isWrong ? "bad" : step.action === null ? "neutral" : undefined,
      measures: measuresOf(step, this.#task.regretUnit),
    });
  }
}
