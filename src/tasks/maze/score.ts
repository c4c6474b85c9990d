import type { EpisodeRecord, StepRecord } from "../../core/rows.ts";
import { type Figure, meanFigure, percent, rateFigure } from "../../records/figures.ts";
import {
  increment,
  type RateSummary,
  rateOf,
  Sample,
  type SampleSummary,
} from "../../records/statistics.ts";
import type { Scorer } from "../../records/stored-task.ts";

/** The maze's own fields in `episodes.jsonl`. */
export interface MazeFacts {
  /** The file's base name, and the line of a scenario's row. */
  readonly map?: string;
  readonly mapLine?: number;
  readonly rows: number;
  readonly cols: number;
  readonly obstacles: number;
  /** The robot's name, or `grid`. */
  readonly body: string;
  readonly optimalSteps: number;
}

export interface MazeScore {
  /** Steps of solved trials, pick and drop included. */
  readonly pathLength: SampleSummary;
  /** The solver's steps on those same trials. */
  readonly optimalPathLength: SampleSummary;
  /** Solved trials that wasted no step. */
  readonly shortestPath: RateSummary;
  /** Steps wasted per action carried out. */
  readonly regret: SampleSummary;
  /** Seconds that the arm moved in solved trials, travel between trials excluded. */
  readonly motionS: SampleSummary;
  /** Where motion takes real time: the share of each trial in which the arm waited for a decision. */
  readonly idleShare: SampleSummary;
  readonly bodies: Partial<Record<string, number>>;
  readonly successBySize: Readonly<Record<string, RateSummary>>;
}

export function idleShareOf(steps: readonly StepRecord[]): number {
  let [idleMs, actingMs] = [0, 0];
  for (const { latencyMs, waitedMs = latencyMs.decide } of steps) {
    idleMs += latencyMs.observe + latencyMs.orient + waitedMs;
    actingMs += latencyMs.act;
  }
  return idleMs / (idleMs + actingMs);
}

export class MazeScorer implements Scorer<MazeFacts, MazeScore> {
  readonly #length = new Sample();
  readonly #optimal = new Sample();
  readonly #regret = new Sample();
  readonly #motion = new Sample();
  readonly #bodies: MazeScore["bodies"] = {};
  readonly #bySize = new Map<string, { solved: number; trials: number }>();
  readonly #idle = new Sample();
  readonly #takesTime: boolean;
  #solved = 0;
  #shortest = 0;

  constructor(takesTime: boolean) {
    this.#takesTime = takesTime;
  }

  add(episode: EpisodeRecord & MazeFacts, steps: readonly StepRecord[]): void {
    const key = `${episode.rows}x${episode.cols}`;
    const size = this.#bySize.get(key) ?? { solved: 0, trials: 0 };
    this.#bySize.set(key, size);
    size.trials += 1;
    increment(this.#bodies, episode.body);
    this.#regret.addGroup(steps.flatMap((step) => step.regret ?? []));
    if (this.#takesTime && steps.some((step) => step.body))
      this.#idle.addGroup([idleShareOf(steps)]);
    if (episode.outcome !== "success") return;
    size.solved += 1;
    this.#solved += 1;
    if (!steps.some((step) => step.regret)) this.#shortest += 1;
    this.#length.addGroup([steps.filter((step) => step.action !== null).length]);
    this.#optimal.addGroup([episode.optimalSteps]);
    const motions = steps.flatMap((step) => step.body?.motionS ?? []);
    if (motions.length > 0)
      this.#motion.addGroup([motions.reduce((sum, seconds) => sum + seconds)]);
  }

  result(): MazeScore {
    const sizes = [...this.#bySize].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
    return {
      pathLength: this.#length.summary(),
      optimalPathLength: this.#optimal.summary(),
      shortestPath: rateOf(this.#shortest, this.#solved),
      regret: this.#regret.summary(),
      motionS: this.#motion.summary(),
      idleShare: this.#idle.summary(),
      bodies: this.#bodies,
      successBySize: Object.fromEntries(
        sizes.map(([key, { solved, trials }]) => [key, rateOf(solved, trials)]),
      ),
    };
  }
}

export function mazeFigures({
  pathLength,
  optimalPathLength,
  shortestPath,
  idleShare,
  bodies,
}: MazeScore): Figure[] {
  const solver =
    optimalPathLength.mean === null
      ? ""
      : `; the solver needs ${optimalPathLength.mean.toFixed(2)}`;
  const ranOn = Object.entries(bodies).map(
    ([body, trials]) => `${body === "grid" ? "bare grid" : body} (${trials})`,
  );
  return [
    ["Path length", meanFigure(pathLength, "steps") + solver],
    ["Shortest path", rateFigure(shortestPath, "solved")],
    ["Arm idle", idleShare.mean === null ? "" : `${percent(idleShare.mean)} of a trial`],
    ["Ran on", ranOn.join(", ")],
  ];
}
