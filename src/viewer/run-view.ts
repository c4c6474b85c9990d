/** Turns a run's episodes, one at a time and in bounded space, into what the page shows. */

import { isScored, type Outcome } from "../core/outcomes.ts";
import type { Table } from "../core/picture.ts";
import { type StepRecord, stepMs } from "../core/rows.ts";
import { meanFigure } from "../records/figures.ts";
import type { RunSummary } from "../records/format.ts";
import type { StoredEpisode } from "../records/read-episodes.ts";
import { callsOf, forfeitIn, verdictOf } from "../records/replay.ts";
import { Scoreboard } from "../records/scoreboard.ts";
import type { OpenRun } from "../records/stored-task.ts";
import type { EpisodeRow, LatencyPoint, RunView, StepView } from "./view.ts";

export interface ViewLimits {
  /** Of steps, for failures and again for the rest. */
  readonly characters: number;
  readonly rows: number;
  /** Episodes that baselines are worked out on. */
  readonly sample: number;
}

const MAX_POINTS = 4000;

const rounded = (value: number): number => Number(value.toPrecision(4));

function phaseTable(summary: RunSummary): Table {
  const { observe, orient, decide, act } = summary.phaseLatencyMs;
  const samples = {
    Observe: observe,
    Orient: orient,
    Decide: decide,
    Act: act,
    "Step, without Act": summary.stepLatencyMs,
    "First token": summary.timeToFirstTokenMs,
  };
  return {
    title: "Latency in milliseconds",
    head: ["Phase", "Mean", "p50", "p95", "p99", "Most"],
    rows: Object.entries(samples)
      .filter(([, { count }]) => count > 0)
      .map(([name, sample]) => [
        name,
        meanFigure(sample, "", 3),
        ...[sample.p50, sample.p95, sample.p99, sample.max].map(String),
      ]),
  };
}

export class RunViewBuilder {
  readonly #open: OpenRun;
  readonly #limits: ViewLimits;
  readonly #scoreboard: Scoreboard;
  readonly #texts = new Map<string, number>();
  readonly #steps: Record<number, StepView[]> = {};
  readonly #sample: StoredEpisode[] = [];
  readonly #kinds = {
    failures: { rows: [] as EpisodeRow[], count: 0, shown: 0, characters: 0 },
    others: { rows: [] as EpisodeRow[], count: 0, shown: 0, characters: 0 },
  };
  #points: LatencyPoint[] = [];
  #stride = 1;
  #stepCount = 0;

  private constructor(open: OpenRun, limits: ViewLimits, scoreboard: Scoreboard) {
    this.#open = open;
    this.#limits = limits;
    this.#scoreboard = scoreboard;
  }

  static async of(open: OpenRun, limits: ViewLimits): Promise<RunViewBuilder> {
    return new RunViewBuilder(open, limits, await Scoreboard.of(open));
  }

  add(whole: StoredEpisode): void {
    const { episode, record, steps } = whole;
    if (record) this.#scoreboard.add(record, steps);
    for (const step of steps) this.#plot(step);
    if (record && isScored(record.outcome) && steps[0] && this.#sample.length < this.#limits.sample)
      this.#sample.push({ ...whole, steps: [steps[0]] });
    const failed = this.#isFailure(record?.outcome);
    const kind = this.#kinds[failed ? "failures" : "others"];
    if (++kind.count > this.#limits.rows) return;
    const details = [record?.task, record?.map, record?.puzzle, record?.message ?? record?.reason];
    const totalMs = steps.reduce((sum, step) => sum + stepMs(step), 0);
    kind.rows.push({
      episode,
      outcome: record?.outcome ?? "unfinished",
      failed,
      detail: details.filter((detail) => typeof detail === "string").join(": "),
      steps: steps.length,
      latencyMs: steps.length > 0 ? rounded(totalMs / steps.length) : null,
    });
    if (kind.characters >= this.#limits.characters) return;
    const textIndex = (text: string): number => {
      if (!this.#texts.has(text)) kind.characters += text.length;
      const index = this.#texts.get(text) ?? this.#texts.size;
      this.#texts.set(text, index);
      return index;
    };
    const views = steps.map((step) => this.#stepView(whole, step, textIndex));
    this.#steps[episode] = views;
    kind.characters += JSON.stringify(views).length;
    kind.shown += 1;
  }

  async view(notices: readonly string[] = []): Promise<RunView> {
    const { name, run, task } = this.#open;
    const summary = this.#scoreboard.summary();
    const { failures, others } = this.#kinds;
    const rows = [...failures.rows, ...others.rows];
    const player = run.model
      ? `${run.model.name}${summary.policy === "chain" ? " in the prompt chain" : ""} on ${run.device?.name ?? "workers"},${run.settings.guard ? ` guard ${run.settings.guard},` : ""} temperature ${run.settings.temperature}`
      : `the ${summary.policy} policy`;
    return {
      name,
      description: `${summary.scoredEpisodes} of ${run.plannedEpisodes} ${run.command} episodes with ${player}, seed ${run.seed}. Started ${run.startedAt.slice(0, 16).replace("T", " ")} UTC, SODA ${run.packageVersion}.`,
      notices: [
        ...(summary.status === "finished"
          ? []
          : ["This run is unfinished. The figures cover the episodes that ended."]),
        ...task.notices,
        ...summary.notices,
        ...notices,
      ],
      figures: task
        .figures(summary)
        .filter(([label]) => label !== "Run folder" && label !== "Outcomes"),
      outcomes: Object.entries(summary.outcomes).map(([outcome, count = 0]) => ({
        outcome,
        count,
        failed: this.#isFailure(outcome),
      })),
      panels:
        this.#limits.sample > 0 && summary.scoredEpisodes > 0
          ? await task.panels(summary, this.#sample)
          : [],
      phases: phaseTable(summary),
      points: this.#points,
      stride: this.#stride,
      rows,
      omitted:
        failures.shown + others.shown === failures.count + others.count
          ? ""
          : `This page holds the steps of the first ${failures.shown} of ${failures.count} failures and the first ${others.shown} of ${others.count} other episodes, and lists ${rows.length}. "soda replay RUN --episode N" shows any other.`,
      steps: this.#steps,
      texts: [...this.#texts.keys()],
    };
  }

  #isFailure(outcome: Outcome | undefined): boolean {
    return outcome === undefined || !this.#open.task.successes.includes(outcome);
  }

  #plot(step: StepRecord): void {
    if (this.#stepCount++ % this.#stride !== 0) return;
    const { tokens, calls, latencyMs } = step;
    const written = (calls ?? []).reduce(
      (sum, call) => sum + (call.tokens?.reply ?? 0),
      tokens?.reply ?? 0,
    );
    this.#points.push({
      step: this.#stepCount - 1,
      ms: rounded(stepMs(step)),
      tokensPerS: written > 0 ? rounded((1000 * written) / latencyMs.decide) : null,
    });
    if (this.#points.length < MAX_POINTS) return;
    this.#stride *= 2;
    this.#points = this.#points.filter((point) => point.step % this.#stride === 0);
  }

  #stepView(whole: StoredEpisode, step: StepRecord, textIndex: (text: string) => number): StepView {
    const { task } = this.#open;
    const drawn = task.pictureOf(whole, step);
    const { legend, caption, rowNames, colNames, ...picture } = drawn ?? {};
    const regret = step.regret === undefined ? "" : `Regret ${step.regret} ${task.regretUnit} · `;
    const tokens = step.tokens ? ` · ${step.tokens.reply} reply tokens` : "";
    return {
      picture: drawn && picture,
      look: textIndex(JSON.stringify({ legend, caption, rowNames, colNames })),
      calls: callsOf(step).map(({ stage, prompt, prefill, reply, rejection }) => ({
        stage,
        prompt: prompt.map(({ role, content }) => [role, textIndex(content)]),
        prefill,
        reply,
        refusal: rejection?.message,
      })),
      verdict: verdictOf(step),
      isRefused: (step.action === null && !step.isCall) || forfeitIn(step) !== undefined,
      measures: `${regret}${stepMs(step).toFixed(1)} ms${tokens}`,
    };
  }
}
