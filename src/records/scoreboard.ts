import { isScored } from "../core/outcomes.ts";
import type { EpisodeRecord, StepRecord } from "../core/rows.ts";
import { headingOf, type RunSummary } from "./format.ts";
import { readEpisodes } from "./read-episodes.ts";
import { finishedSummary } from "./run-files.ts";
import type { OpenRun, Scorer } from "./stored-task.ts";
import { type Figures, settledIn, Tally } from "./tally.ts";

/** A run's figures from its rows: as they are played, or from a folder, finished or not. */
export class Scoreboard {
  readonly #open: OpenRun;
  readonly #tally: Tally;
  readonly #scorer: Scorer | undefined;

  private constructor(open: OpenRun, scorer: Scorer | undefined) {
    this.#open = open;
    this.#tally = new Tally(open.task.successes);
    this.#scorer = scorer;
  }

  static async of(open: OpenRun): Promise<Scoreboard> {
    return new Scoreboard(open, await open.task.openScorer());
  }

  get episodes(): number {
    return this.#tally.figures().episodes;
  }

  add(record: EpisodeRecord, steps: readonly StepRecord[]): void {
    this.#tally.add(record, steps);
    if (isScored(record.outcome)) this.#scorer?.add(record, steps);
  }

  figures(): Figures {
    return { ...this.#tally.figures(), ...this.#scorer?.result() };
  }

  /** With what only the folder's own summary knows, if the run has finished. */
  summary(): RunSummary {
    const { run, folder, name } = this.#open;
    const figures = this.figures();
    const stored: Partial<RunSummary> | undefined = finishedSummary(folder);
    const plannedEpisodes = stored?.plannedEpisodes ?? run.plannedEpisodes;
    return {
      notices: [],
      elapsedS: 0,
      ...stored,
      ...headingOf(run),
      status: settledIn(figures) === plannedEpisodes ? "finished" : "aborted",
      folder: name,
      plannedEpisodes,
      ...figures,
    };
  }
}

export async function recount(open: OpenRun): Promise<RunSummary> {
  const scoreboard = await Scoreboard.of(open);
  for await (const { record, steps } of readEpisodes(open.folder))
    if (record) scoreboard.add(record, steps);
  return scoreboard.summary();
}
