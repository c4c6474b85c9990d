import { createReadStream, existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { asStep, type EpisodeRecord, type StepRecord, type StepRow } from "../core/rows.ts";

export interface StoredEpisode {
  readonly episode: number;
  /** With the task's own fields. Missing where the run ended, or still is, inside the episode. */
  readonly record: (EpisodeRecord & Readonly<Record<string, unknown>>) | undefined;
  readonly steps: readonly StepRecord[];
}

export async function* linesOf(file: string): AsyncGenerator<string> {
  if (existsSync(file)) yield* createInterface({ input: createReadStream(file) });
}

/** Undefined for a torn line. */
export function rowIn<Row extends { episode: number }>(line: string): Row | undefined {
  try {
    const row = JSON.parse(line);
    return Number.isInteger(row?.episode) ? row : undefined;
  } catch {
    return undefined;
  }
}

async function* rowsOf<Row extends { episode: number }>(
  file: string,
  onDamage: (place: string) => void,
): AsyncGenerator<Row> {
  let number = 0;
  for await (const line of linesOf(file)) {
    number += 1;
    const row = rowIn<Row>(line.trim());
    if (row) yield row;
    else if (line.trim() !== "") onDamage(`${file}:${number}`);
  }
}

/** Each episode with its steps, as they ended. Only the steps of episodes in flight are held. */
export async function* readEpisodes(
  folder: string,
  onDamage: (place: string) => void = () => {},
): AsyncGenerator<StoredEpisode> {
  type Row = NonNullable<StoredEpisode["record"]>;
  const records = new Map<number, Row>();
  for await (const row of rowsOf<Row>(join(folder, "episodes.jsonl"), onDamage))
    records.set(row.episode, row);
  const inFlight = new Map<number, StepRecord[]>();
  const take = (episode: number): StoredEpisode => {
    const whole = { episode, record: records.get(episode), steps: inFlight.get(episode) ?? [] };
    records.delete(episode);
    inFlight.delete(episode);
    return whole;
  };
  for await (const row of rowsOf<StepRow>(join(folder, "steps.jsonl"), onDamage)) {
    const step = asStep(row);
    const steps = inFlight.get(step.episode) ?? [];
    inFlight.set(step.episode, steps);
    if (steps.push(step) === records.get(step.episode)?.steps) yield take(step.episode);
  }
  for (const episode of new Set([...records.keys(), ...inFlight.keys()])) yield take(episode);
}
