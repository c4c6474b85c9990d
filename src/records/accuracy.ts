/**
 * The share of questions answered rightly, by category, for any benchmark of questions. The
 * benchmarks call a category a task, and so do the stored fields.
 */

import type { Table } from "../core/picture.ts";
import type { EpisodeRecord, StepRecord } from "../core/rows.ts";
import { type Figure, percent, shareFigure } from "./figures.ts";
import type { RunSummary } from "./format.ts";
import { type Interval, wilson } from "./statistics.ts";
import type { Scorer, TableRun } from "./stored-task.ts";

/** A benchmark's own fields in `episodes.jsonl`. */
export interface Marks {
  readonly task: string;
  /** Its place among its task's items, from 0. */
  readonly item: number;
  /** The questions that it holds, whether or not all were reached. */
  readonly turns: number;
  /** Turns that ended with a readable answer. */
  readonly answered: number;
  readonly correct: number;
  readonly lastCorrect: boolean;
}

export interface Accuracy {
  readonly items: number;
  readonly turns: number;
  readonly correct: number;
  /** Turns that ended with no readable answer. They count as wrong. */
  readonly unanswered: number;
  /** Over all turns. */
  readonly accuracy: number;
  readonly accuracyCi95: Interval | null;
  readonly lastTurnAccuracy: number;
  readonly lastTurnAccuracyCi95: Interval | null;
  /** As `accuracy`, but an answer that needed a guard counts as wrong. */
  readonly unaidedAccuracy: number;
}

export interface AccuracyScore {
  readonly tasks: Readonly<Record<string, Accuracy>>;
  /** The mean of the tasks' accuracies. */
  readonly meanAccuracy: number | null;
}

class Counts {
  #items = 0;
  #turns = 0;
  #correct = 0;
  #last = 0;
  #answered = 0;
  #unaided = 0;
  #squaredShares = 0;

  add({ turns, answered, correct, lastCorrect }: Marks, steps: readonly StepRecord[]): void {
    this.#items += 1;
    this.#turns += turns;
    this.#correct += correct;
    this.#last += Number(lastCorrect);
    this.#squaredShares += (correct / turns) ** 2;
    this.#answered += answered;
    this.#unaided +=
      correct - steps.filter((step) => step.regret === 0 && step.firstRejection).length;
  }

  /**
   * Turns of one dialogue are alike, so Wilson's interval is taken on as many independent turns
   * as would vary this much (Kish's effective size): at least one for each item, at most all.
   */
  #interval(share: number): Interval | null {
    const variance = (this.#squaredShares / this.#items - share ** 2) / (this.#items - 1);
    const binomial = share * (1 - share);
    const asIfIndependent =
      this.#items < 2 || binomial === 0 ? 0 : binomial / Math.max(variance, 0);
    const size = Math.min(this.#turns, Math.max(this.#items, asIfIndependent));
    return wilson(share * size, size);
  }

  result(): Accuracy {
    const accuracy = this.#correct / this.#turns;
    return {
      items: this.#items,
      turns: this.#turns,
      correct: this.#correct,
      unanswered: this.#turns - this.#answered,
      accuracy,
      accuracyCi95: this.#interval(accuracy),
      lastTurnAccuracy: this.#last / this.#items,
      lastTurnAccuracyCi95: wilson(this.#last, this.#items),
      unaidedAccuracy: this.#unaided / this.#turns,
    };
  }
}

export class AccuracyScorer implements Scorer<Marks, AccuracyScore> {
  readonly #order: readonly string[];
  readonly #counts = new Map<string, Counts>();

  /** The result lists tasks in this order. */
  constructor(order: readonly string[]) {
    this.#order = order;
  }

  add(episode: EpisodeRecord & Marks, steps: readonly StepRecord[]): void {
    const counts = this.#counts.get(episode.task) ?? new Counts();
    this.#counts.set(episode.task, counts);
    counts.add(episode, steps);
  }

  result(): AccuracyScore {
    const tasks = [...this.#counts]
      .sort(([a], [b]) => this.#order.indexOf(a) - this.#order.indexOf(b))
      .map(([name, counts]) => [name, counts.result()] as const);
    const total = tasks.reduce((sum, [, { accuracy }]) => sum + accuracy, 0);
    return {
      tasks: Object.fromEntries(tasks),
      meanAccuracy: tasks.length === 0 ? null : total / tasks.length,
    };
  }
}

export function accuracyFigures({ tasks, meanAccuracy }: AccuracyScore): Figure[] {
  const lines = Object.entries(tasks).map(([name, task]): Figure => {
    const isDialogue = task.turns > task.items;
    const parts = [
      `${shareFigure(task.accuracy, task.accuracyCi95)}, ${task.correct} of ${task.turns} ${isDialogue ? "turns" : "items"}`,
      isDialogue && `last turn ${shareFigure(task.lastTurnAccuracy, task.lastTurnAccuracyCi95)}`,
      task.unaidedAccuracy < task.accuracy && `${percent(task.unaidedAccuracy)} without help`,
      task.unanswered > 0 && `${task.unanswered} unanswered`,
    ];
    return [name, parts.filter(Boolean).join("; ")];
  });
  const mean = meanAccuracy === null || lines.length < 2 ? "" : percent(meanAccuracy);
  return [...lines, ["Mean accuracy", mean]];
}

/** A row for each player and a column for each task, as in the SODA paper's tables. */
export function accuracyTable(
  players: readonly (readonly [name: string, score: AccuracyScore])[],
): { tasks: string[]; rows: string[][] } {
  const tasks = [...new Set(players.flatMap(([, score]) => Object.keys(score.tasks)))];
  const rows = players.map(([name, score]) => {
    const cells = new Map(
      Object.entries(score.tasks).map(([task, { accuracy, accuracyCi95 }]) => [
        task,
        shareFigure(accuracy, accuracyCi95).replaceAll("%", ""),
      ]),
    );
    return [name, ...tasks.map((task) => cells.get(task) ?? "-")];
  });
  return { tasks, rows };
}

/** The same as a table of `soda export`. */
export function accuracyTables(title: string, runs: readonly TableRun[]): Table[] {
  const { tasks, rows } = accuracyTable(
    runs.map(({ name, summary }) => [name, summary as RunSummary & AccuracyScore]),
  );
  return [{ title: `${title}, accuracy (%) with 95% intervals`, head: ["Model", ...tasks], rows }];
}
