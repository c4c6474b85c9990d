import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { isScored } from "../core/outcomes.ts";
import type { RunInfo, RunSummary } from "../runs/events.ts";
import { holdsSweep, readSweep, runsOf } from "../runs/sweeps/plan.ts";
import type { Scorer } from "../runs/task.ts";
import type { Command } from "../tasks/command.ts";
import { commandNamed } from "../tasks/registry.ts";
import type { StoredEpisode } from "./read-episodes.ts";
import { finishedSummary, readStoredRun } from "./run-files.ts";
import type { StoredWorld } from "./stored-world.ts";
import { Tally } from "./tally.ts";

export interface OpenRun {
  readonly folder: string;
  readonly name: string;
  readonly run: RunInfo;
  readonly command: Command;
  readonly stored: StoredWorld;
}

export async function openRun(folder: string): Promise<OpenRun> {
  const run = readStoredRun(folder) as unknown as RunInfo;
  const command = commandNamed(run.command, { file: join(folder, "run.json") });
  return {
    folder,
    name: basename(resolve(folder)),
    run,
    command,
    stored: await command.stored(run),
  };
}

/** A sweep's folder stands for the runs that it has started. */
export function runFolders(folders: readonly string[]): string[] {
  return folders.flatMap((folder) =>
    holdsSweep(folder)
      ? runsOf(readSweep(folder))
          .map(({ name }) => join(folder, name))
          .filter((path) => existsSync(join(path, "run.json")))
      : folder,
  );
}

/** A run's figures from its rows, so that an unfinished run has them too. */
export class Recount {
  readonly #open: OpenRun;
  readonly #tally = new Tally();
  readonly #scorer: Scorer<object, object>;

  constructor(open: OpenRun) {
    this.#open = open;
    this.#scorer = open.stored.createScorer();
  }

  add({ record, steps }: StoredEpisode): void {
    if (!record) return;
    this.#tally.add(record, steps);
    if (isScored(record.outcome)) this.#scorer.add(record, steps);
  }

  summary(): RunSummary {
    const { run, folder, name } = this.#open;
    const figures = this.#tally.figures();
    return {
      notices: [],
      elapsedS: 0,
      ...finishedSummary(folder),
      command: run.command,
      status: figures.scoredEpisodes === run.plannedEpisodes ? "finished" : "aborted",
      folder: name,
      policy: run.settings.policy,
      guard: run.settings.guard,
      model: run.model?.name ?? null,
      device: run.device?.type ?? null,
      plannedEpisodes: run.plannedEpisodes,
      ...figures,
      ...this.#scorer.result(),
    };
  }
}
