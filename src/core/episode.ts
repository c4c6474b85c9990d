import { createActor, type StateValue, toPromise } from "xstate";
import { Cycle, type EpisodeParts, type Moment } from "./cycle.ts";
import { faultOf, oodaMachine } from "./machine.ts";
import { type EpisodeRecord, elapsedMs } from "./rows.ts";

export interface EpisodeOptions<State = unknown> {
  /** Aborting stops the body and ends the episode as `aborted`. */
  readonly signal?: AbortSignal | undefined;
  /** Called with the name of each state of the machine as it is entered. */
  readonly onPhase?: ((phase: string) => void) | undefined;
  /** Called before the first phase, with a way to ask where the episode stands. */
  readonly onStart?: ((moment: () => Moment<State>) => void) | undefined;
}

export interface EpisodeResult<State> {
  readonly record: EpisodeRecord;
  /** The last state observed. */
  readonly state: State;
}

function nameOf(value: StateValue): string {
  return typeof value === "string" ? value : nameOf(value.running ?? value.loop ?? "");
}

export async function runEpisode<State, Action>(
  parts: EpisodeParts<State, Action>,
  { signal, onPhase, onStart }: EpisodeOptions<State> = {},
): Promise<EpisodeResult<State>> {
  const since = performance.now();
  const cycle: Cycle<State, Action> = new Cycle(parts, (fault) =>
    actor.send({ type: "STOP", ending: faultOf(fault) }),
  );
  onStart?.(() => cycle.moment);
  const actor = createActor(oodaMachine, { input: cycle });
  actor.subscribe({
    next({ value, status }) {
      try {
        onPhase?.(nameOf(value));
      } catch (error) {
        if (status === "active") actor.send({ type: "STOP", ending: faultOf(error) });
      }
    },
    error: () => {}, // reported by toPromise
  });
  const stop = (): void => actor.send({ type: "STOP", ending: { outcome: "aborted" } });
  signal?.addEventListener("abort", stop);
  try {
    const ending = signal?.aborted
      ? ({ outcome: "aborted" } as const)
      : await toPromise(actor.start());
    const { episode } = parts;
    const record = { episode, ...ending, steps: cycle.steps, durationMs: elapsedMs(since) };
    return { record, state: cycle.state };
  } catch (error) {
    // The machine itself broke, so its halt state never ran.
    await cycle.halt();
    throw error;
  } finally {
    signal?.removeEventListener("abort", stop);
  }
}
