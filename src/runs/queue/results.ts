/** An episode that another process played, and its way into the run. */
import { Fault } from "../../core/errors.ts";
import type { EpisodeRecord, StepRecord } from "../../core/rows.ts";
import type { Batch } from "../batch.ts";
import type { Export } from "../events.ts";

export interface EpisodeResult {
  readonly episode: EpisodeRecord & { readonly worker: string };
  readonly steps: readonly StepRecord[];
  readonly export?: Export | undefined;
}

/** An episode that ended in a fault is stored, and then thrown. */
export function storeResult<State, Action, Facts extends object>(
  { task, count, emit }: Batch<State, Action, Facts>,
  result: EpisodeResult,
): void {
  const { episode, outcome, message, worker } = result.episode;
  for (const step of result.steps) emit({ type: "step", step });
  count(result.episode as EpisodeResult["episode"] & Facts, result.steps);
  emit({ type: "episode", ...result, draw: () => task.world.draw(task.setup(episode).start) });
  if (outcome === "fault") throw new Fault(`episode ${episode}, on ${worker}: ${message}`);
}
