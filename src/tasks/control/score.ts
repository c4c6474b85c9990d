import type { EpisodeRecord, StepRecord } from "../../core/rows.ts";
import { type RateSummary, rateOf, Sample, type SampleSummary } from "../../records/statistics.ts";
import type { Scorer } from "../../records/stored-task.ts";
import { CONTROL_CATEGORIES, type ControlCategory, hasMany } from "./rules/names.ts";

/** The control world's own fields in `episodes.jsonl`. */
export interface ControlFacts {
  readonly task: ControlCategory;
  /** The file's base name, and the line of the first agent's row. */
  readonly map?: string;
  readonly mapLine?: number;
  readonly rows: number;
  readonly cols: number;
  readonly agents: number;
  readonly obstacles: number;
  readonly teacherSteps: number;
  /** Travelled by all agents together, where a diagonal is √2. */
  readonly length: number;
  /** Known for a lone agent only. */
  readonly optimalLength?: number;
}

export interface CategoryScore {
  readonly success: RateSummary;
  /** Of solved trials, and the teacher's on those same trials. */
  readonly steps: SampleSummary;
  readonly teacherSteps: SampleSummary;
  /** A lone agent's solved trials that wasted no length. */
  readonly shortestPath: RateSummary | null;
}

export interface ControlScore {
  readonly tasks: Partial<Record<ControlCategory, CategoryScore>>;
}

export class ControlScorer implements Scorer<ControlFacts, ControlScore> {
  readonly #tasks = new Map<
    ControlCategory,
    { trials: number; shortest: number; own: Sample; teacher: Sample }
  >();

  add(episode: EpisodeRecord & ControlFacts, steps: readonly StepRecord[]): void {
    const task = this.#tasks.get(episode.task) ?? {
      trials: 0,
      shortest: 0,
      own: new Sample(),
      teacher: new Sample(),
    };
    this.#tasks.set(episode.task, task);
    task.trials += 1;
    if (episode.outcome !== "success") return;
    task.own.addGroup([steps.length]);
    task.teacher.addGroup([episode.teacherSteps]);
    if (steps.every(({ regret }) => regret === 0)) task.shortest += 1;
  }

  result(): ControlScore {
    const scores = CONTROL_CATEGORIES.flatMap((name) => {
      const task = this.#tasks.get(name);
      if (!task) return [];
      const steps = task.own.summary();
      const score: CategoryScore = {
        success: rateOf(steps.count, task.trials),
        steps,
        teacherSteps: task.teacher.summary(),
        shortestPath: hasMany(name) ? null : rateOf(task.shortest, steps.count),
      };
      return [[name, score] as const];
    });
    return { tasks: Object.fromEntries(scores) };
  }
}
