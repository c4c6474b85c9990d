/**
 * Brings an interrupted run folder back to its whole episodes. Each file is replaced in one
 * rename, and the work can be done again from any point, so a crash here loses nothing either.
 */

import { appendFileSync, createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { isSettled } from "../core/outcomes.ts";
import { asStep, type EpisodeRecord, type StepRecord, type StepRow } from "../core/rows.ts";
import { streamWhole } from "../io/whole-file.ts";
import { linesOf, rowIn } from "./read-episodes.ts";

/** A file that a task adds to, one piece per episode. */
export interface ExportFormat {
  readonly file: string;
  /** Whether this line, after the text `before` it, opens an episode's piece. */
  opens(line: string, before: string): boolean;
  /** The piece's episode, or undefined when the piece is torn. */
  episodeOf(piece: string): number | undefined;
}

async function* piecesOf(file: string, format: ExportFormat): AsyncGenerator<string> {
  let piece = "";
  for await (const line of linesOf(file)) {
    if (format.opens(line, piece)) {
      yield piece;
      piece = "";
    }
    piece += `${line}\n`;
  }
  if (piece !== "") yield piece;
}

/** Keeps what `keep` accepts. The rest is set aside in `interrupted.jsonl`. */
async function sift(
  folder: string,
  name: string,
  texts: AsyncIterable<string>,
  ending: string,
  keep: (text: string) => boolean,
): Promise<void> {
  async function* kept(): AsyncGenerator<string> {
    for await (const text of texts) {
      if (keep(text)) yield text + ending;
      else
        appendFileSync(
          join(folder, "interrupted.jsonl"),
          `${JSON.stringify({ file: name, text })}\n`,
        );
    }
  }
  await streamWhole(join(folder, name), (path) => pipeline(kept(), createWriteStream(path)));
}

/** Passes each whole episode to `count`. `logs` are the task's own JSONL files. */
export async function recoverRun<Episode extends EpisodeRecord>(
  folder: string,
  format: ExportFormat | undefined,
  logs: readonly string[],
  count: (episode: Episode, steps: readonly StepRecord[]) => void,
): Promise<void> {
  const [episodesFile, stepsFile] = [join(folder, "episodes.jsonl"), join(folder, "steps.jsonl")];
  const stepCounts = new Map<number | undefined, number>();
  for await (const line of linesOf(stepsFile)) {
    const episode = rowIn(line)?.episode;
    stepCounts.set(episode, (stepCounts.get(episode) ?? 0) + 1);
  }
  const exported = new Set<number | undefined>();
  if (format)
    for await (const piece of piecesOf(join(folder, format.file), format))
      exported.add(format.episodeOf(piece));

  const whole = new Map<number, Episode>();
  await sift(folder, "episodes.jsonl", linesOf(episodesFile), "\n", (line) => {
    const row = rowIn<Episode>(line);
    if (!row || !isSettled(row.outcome) || whole.has(row.episode)) return false;
    if ((stepCounts.get(row.episode) ?? 0) !== row.steps || (format && !exported.has(row.episode)))
      return false;
    whole.set(row.episode, row);
    if (row.steps === 0) count(row, []);
    return true;
  });

  const inFlight = new Map<number, StepRecord[]>();
  await sift(folder, "steps.jsonl", linesOf(stepsFile), "\n", (line) => {
    const step = rowIn<StepRow>(line);
    const episode = step && whole.get(step.episode);
    if (!step || !episode) return false;
    const steps = inFlight.get(step.episode) ?? [];
    inFlight.set(step.episode, steps);
    if (steps.push(asStep(step)) === episode.steps) {
      count(episode, steps);
      inFlight.delete(step.episode);
    }
    return true;
  });
  if (format) {
    await sift(folder, format.file, piecesOf(join(folder, format.file), format), "", (piece) =>
      whole.has(format.episodeOf(piece) ?? -1),
    );
  }
  for (const name of logs)
    await sift(folder, name, linesOf(join(folder, name)), "\n", (line) =>
      whole.has(rowIn(line)?.episode ?? -1),
    );
}
