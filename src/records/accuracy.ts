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
  /** The first of the rows that ask its question with the options rotated. They are one item. */
  readonly rotationOf?: number;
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
  /** Given where an item's turns are one question's rotations, of which none is the last. */
  readonly isRotated?: true;
}

export interface AccuracyScore {
  readonly tasks: Readonly<Record<string, Accuracy>>;
  /** The mean of the tasks' accuracies. */
  readonly meanAccuracy: number | null;
}

type Item = Pick<Marks, "turns" | "correct">;

class Counts {
  #items = 0;
  #turns = 0;
  #correct = 0;
  #last = 0;
  #answered = 0;
  #unaided = 0;
  /** Over the items. */
  readonly #sums = { correctSquared: 0, product: 0, turnsSquared: 0 };
  readonly #rotated = new Map<number, Item>();

  add(marks: Marks, steps: readonly StepRecord[]): void {
    const { rotationOf, turns, answered, correct, lastCorrect } = marks;
    const earlier = rotationOf === undefined ? undefined : this.#rotated.get(rotationOf);
    const item = {
      turns: turns + (earlier?.turns ?? 0),
      correct: correct + (earlier?.correct ?? 0),
    };
    if (rotationOf !== undefined) this.#rotated.set(rotationOf, item);
    this.#items += earlier ? 0 : 1;
    this.#turns += turns;
    this.#correct += correct;
    this.#last += Number(lastCorrect);
    if (earlier) this.#sum(earlier, -1);
    this.#sum(item, 1);
    this.#answered += answered;
    this.#unaided +=
      correct - steps.filter((step) => step.regret === 0 && step.firstRejection).length;
  }

  #sum({ turns, correct }: Item, sign: 1 | -1): void {
    this.#sums.correctSquared += sign * correct ** 2;
    this.#sums.product += sign * correct * turns;
    this.#sums.turnsSquared += sign * turns ** 2;
  }

  /**
   * Turns of one item are alike, so Wilson's interval is taken on as many independent turns
   * as would vary this much (Kish's effective size): at least one for each item, at most all.
   */
  #interval(share: number): Interval | null {
    const { correctSquared, product, turnsSquared } = this.#sums;
    const spread = correctSquared - 2 * share * product + share ** 2 * turnsSquared;
    const variance = (spread / this.#turns ** 2) * (this.#items / (this.#items - 1));
    const binomial = share * (1 - share);
    const asIfIndependent =
      this.#items < 2 || binomial === 0 ? 0 : binomial / Math.max(variance, 0);
    const size = Math.min(this.#turns, Math.max(this.#items, asIfIndependent));
    return wilson(share * size, size);
  }

  result(): Accuracy {
    const accuracy = this.#correct / this.#turns;
    const accuracyCi95 = this.#interval(accuracy);
    return {
      items: this.#items,
      turns: this.#turns,
      correct: this.#correct,
      unanswered: this.#turns - this.#answered,
      accuracy,
      accuracyCi95,
      lastTurnAccuracy: this.#last / this.#items,
      lastTurnAccuracyCi95: wilson(this.#last, this.#items),
      unaidedAccuracy: this.#unaided / this.#turns,
      ...(this.#rotated.size > 0 && {
        isRotated: true,
        lastTurnAccuracy: accuracy,
        lastTurnAccuracyCi95: accuracyCi95,
      }),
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
    const isDialogue = task.turns > task.items && !task.isRotated;
    const unit = task.isRotated
      ? `rotations of ${task.items} items`
      : isDialogue
        ? "turns"
        : "items";
    const parts = [
      `${shareFigure(task.accuracy, task.accuracyCi95)}, ${task.correct} of ${task.turns} ${unit}`,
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
