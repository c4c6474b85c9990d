import type { Policy } from "../core/contracts.ts";
import { runEpisode } from "../core/episode.ts";
import { messageOf } from "../core/errors.ts";
import type { ModelSession } from "../core/model.ts";
import { randomPolicy, scriptedPolicy } from "../core/policies/baselines.ts";
import { ChainPolicy } from "../core/policies/chain.ts";
import { ModelPolicy } from "../core/policies/model.ts";
import { Random } from "../core/random.ts";
import type { EpisodeRecord, StepRecord } from "../core/rows.ts";
import type { EpisodeEvent, Sink } from "./events.ts";
import type { CommonSettings } from "./settings.ts";
import type { Supervisor } from "./supervisor.ts";
import type { Lane, Task } from "./task.ts";

export interface Worker<State, Action> {
  readonly lane: Lane<State, Action>;
  readonly session: ModelSession | undefined;
}

export interface Batch<State, Action, Facts extends object> {
  readonly task: Task<State, Action, Facts, object>;
  readonly settings: CommonSettings;
  readonly player: string;
  /** Episodes that an earlier sitting finished. */
  readonly done: ReadonlySet<number>;
  readonly emit: Sink;
  readonly count: (episode: EpisodeRecord & Facts, steps: readonly StepRecord[]) => void;
  readonly supervisor: Supervisor;
}

/** Plays every episode of a batch. A fault stops all of them; its message is the result. */
export type Play<State, Action, Facts extends object> = (
  batch: Batch<State, Action, Facts>,
) => Promise<string | undefined>;

export async function playEpisode<State, Action, Facts extends object>(
  { task, settings, player, emit, count, supervisor }: Omit<Batch<State, Action, Facts>, "done">,
  { lane, session }: Worker<State, Action>,
  episode: number,
): Promise<EpisodeEvent> {
  const { world } = task;
  const setup = task.setup(episode);
  await session?.forget();
  const policy: Policy<State, Action> = session
    ? new (settings.policy === "chain" ? ChainPolicy : ModelPolicy)(world, session, settings)
    : settings.policy === "solver"
      ? scriptedPolicy(world, (question) => lane.solve(question))
      : randomPolicy(world);
  const steps: StepRecord[] = [];
  const { record, state } = await runEpisode(
    {
      episode,
      start: setup.start,
      world,
      policy,
      body: lane.bodyFor(setup.start),
      randomFor: (step) => new Random("policy", settings.seed, episode, step),
      thinkAhead: lane.thinkAhead ?? false,
      untilRunning: () => supervisor.untilRunning(),
      limits: {
        maxSteps: setup.maxSteps,
        maxVisits: setup.maxVisits,
        stepTimeoutMs: settings.stepTimeout * 1000,
        episodeTimeoutMs: settings.episodeTimeout * 1000,
      },
      regretOf: lane.regretOf,
      onStep(step) {
        steps.push(step);
        emit({ type: "step", step });
      },
    },
    { signal: supervisor.signal, onPhase: (phase) => emit({ type: "phase", episode, phase }) },
  );
  const finished = { record, steps, state, player };
  const full = { ...record, ...task.factsOf(setup, finished) };
  count(full, steps);
  const event: EpisodeEvent = {
    type: "episode",
    episode: full,
    steps,
    export: task.exportOf?.(setup, finished),
    draw: () => world.draw(setup.start),
  };
  emit(event);
  return event;
}

/** The `Play` of this process. */
export async function playBatch<State, Action, Facts extends object>(
  batch: Batch<State, Action, Facts>,
  workers: readonly Worker<State, Action>[],
): Promise<string | undefined> {
  const { supervisor } = batch;
  let next = 0;
  let fault: string | undefined;

  const work = async (worker: Worker<State, Action>): Promise<void> => {
    while (next < batch.task.episodes && !supervisor.signal.aborted) {
      const episode = next++;
      if (batch.done.has(episode)) continue;
      const { outcome, message } = await playEpisode(batch, worker, episode).then(
        (event) => event.episode,
        (error: unknown) => ({ outcome: "fault", message: messageOf(error) }),
      );
      if (outcome !== "fault") continue;
      fault ??= `episode ${episode}: ${message}`;
      supervisor.stop();
    }
  };
  await Promise.all(workers.map(work));
  return fault;
}
