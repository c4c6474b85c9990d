/** Turns a run's episodes, one at a time and in bounded space, into what the page shows. */

import { isScored, type Outcome } from "../core/outcomes.ts";
import type { Table } from "../core/picture.ts";
import { stepMs } from "../core/rows.ts";
import { settingsInWords } from "../records/compare.ts";
import { meanFigure } from "../records/figures.ts";
import type { RunSummary } from "../records/format.ts";
import type { StoredEpisode } from "../records/read-episodes.ts";
import { Scoreboard } from "../records/scoreboard.ts";
import type { OpenRun } from "../records/stored-task.ts";
import { counted, EpisodeViewer } from "./episode-view.ts";
import { LatencyLog, rounded } from "./latencies.ts";
import type { EpisodeRow, EpisodeView, RunView } from "./view.ts";

export interface ViewLimits {
  /** Of steps, for failures and again for the rest. */
  readonly characters: number;
  readonly rows: number;
  /** Episodes that baselines are worked out on. */
  readonly sample: number;
}

/** Of the characters for its kind, what one episode may take. */
const EPISODE_SHARE = 1 / 4;

function phaseTable(summary: RunSummary): Table {
  const { observe, orient, decide, act } = summary.phaseLatencyMs;
  const samples = {
    Observe: observe,
    Orient: orient,
    "Decide and judge": decide,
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

/** It holds the words of the cards, so that the filter finds them. */
function detailOf({ record, steps }: StoredEpisode): string {
  const names = [record?.task, record?.map, record?.puzzle, record?.reason, record?.message];
  const helped = steps.flatMap((step) => (step.action !== null && step.firstRejection) || []);
  const mistakes = new Set(steps.flatMap(({ firstRejection }) => firstRejection?.reason ?? []));
  mistakes.delete(record?.reason ?? "");
  return [
    names.filter((name) => typeof name === "string").join(": "),
    helped.length > 0 && `${counted(helped.length, "refusal")} recovered`,
    mistakes.size > 0 && `mistakes: ${[...mistakes].join(", ")}`,
  ]
    .filter(Boolean)
    .join("; ");
}

export class RunViewBuilder {
  readonly #open: OpenRun;
  readonly #limits: ViewLimits;
  readonly #scoreboard: Scoreboard;
  readonly #viewer: EpisodeViewer;
  readonly #latencies = new LatencyLog();
  readonly #episodes: Record<number, EpisodeView> = {};
  readonly #sample: StoredEpisode[] = [];
  readonly #kinds = {
    failures: { rows: [] as EpisodeRow[], count: 0, shown: 0, characters: 0 },
    others: { rows: [] as EpisodeRow[], count: 0, shown: 0, characters: 0 },
  };
  #fault: string | undefined;

  private constructor(open: OpenRun, limits: ViewLimits, scoreboard: Scoreboard) {
    this.#open = open;
    this.#limits = limits;
    this.#scoreboard = scoreboard;
    this.#viewer = new EpisodeViewer(open.task);
  }

  static async of(open: OpenRun, limits: ViewLimits): Promise<RunViewBuilder> {
    return new RunViewBuilder(open, limits, await Scoreboard.of(open));
  }

  /** Gives its row, where the page will hold its steps too. */
  add(whole: StoredEpisode): EpisodeRow | undefined {
    const { episode, record, steps } = whole;
    if (record) this.#scoreboard.add(record, steps);
    if (record?.outcome === "fault")
      this.#fault ??= `Episode ${episode} faulted: ${record.message}`;
    for (const step of steps) this.#latencies.add(step);
    if (record && isScored(record.outcome) && steps[0] && this.#sample.length < this.#limits.sample)
      this.#sample.push({ ...whole, steps: [steps[0]] });
    const failed = this.#isFailure(record?.outcome);
    const kind = this.#kinds[failed ? "failures" : "others"];
    if (++kind.count > this.#limits.rows) return undefined;
    const totalMs = steps.reduce((sum, step) => sum + stepMs(step), 0);
    const row = {
      episode,
      outcome: record?.outcome ?? "unfinished",
      failed,
      detail: detailOf(whole),
      steps: steps.length,
      latencyMs: steps.length > 0 ? rounded(totalMs / steps.length) : null,
    };
    kind.rows.push(row);
    if (kind.characters >= this.#limits.characters) return undefined;
    const before = this.#viewer.characters;
    this.#episodes[episode] = this.#viewer.view(whole, this.#limits.characters * EPISODE_SHARE);
    kind.characters += this.#viewer.characters - before;
    kind.shown += 1;
    return row;
  }

  async view(notices: readonly string[] = []): Promise<RunView> {
    const { name, run, task } = this.#open;
    const summary = this.#scoreboard.summary();
    const { failures, others } = this.#kinds;
    const rows = [...failures.rows, ...others.rows];
    const player = run.model
      ? `${run.model.name}${summary.policy === "chain" ? " in the prompt chain" : ""} on ${run.device?.name ?? "workers"},${run.settings.guard ? ` guard ${run.settings.guard},` : ""} temperature ${run.settings.temperature}`
      : `the ${summary.policy} policy`;
    const isFinished = summary.status === "finished";
    const done = `${summary.scoredEpisodes} of ${counted(summary.plannedEpisodes, "episode")}`;
    const figures = new Map([...task.headline(summary), ...task.figures(summary)]);
    for (const label of ["Run folder", "Outcomes"]) figures.delete(label);
    return {
      name,
      progress: isFinished ? `Finished: ${done}.` : `Unfinished: the figures cover only ${done}.`,
      isFinished,
      description: `The task ${run.command} with ${player}, seed ${run.seed}. Started ${run.startedAt.slice(0, 16).replace("T", " ")} UTC, SODA ${run.packageVersion}.`,
      settings: [...settingsInWords(run)],
      notices: [
        ...(this.#fault === undefined ? [] : [this.#fault]),
        ...task.notices,
        ...summary.notices,
        ...notices,
      ],
      figures: summary.scoredEpisodes > 0 ? [...figures].filter(([, value]) => value !== "") : [],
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
      latencies: this.#latencies.view(),
      rows,
      omitted:
        failures.shown + others.shown === failures.count + others.count
          ? ""
          : `This page holds the steps of ${failures.shown + others.shown} episodes, of which ${failures.shown} failed, and lists ${rows.length} of ${failures.count + others.count}. "soda replay RUN --episode N" shows any other.`,
      episodes: this.#episodes,
      texts: this.#viewer.texts,
    };
  }

  #isFailure(outcome: Outcome | undefined): boolean {
    return outcome === undefined || !this.#open.task.successes.includes(outcome);
  }
}
