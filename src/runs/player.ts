/** Plays one episode after another in this process: by the loop, or as a study does for itself. */

import { setImmediate } from "node:timers/promises";
import type { Question } from "../core/contracts.ts";
import type { Moment } from "../core/cycle.ts";
import { runEpisode } from "../core/episode.ts";
import { Fault } from "../core/errors.ts";
import { endingOf, faultOf } from "../core/machine.ts";
import type { ModelSession } from "../core/model.ts";
import { isScored } from "../core/outcomes.ts";
import type { Picture } from "../core/picture.ts";
import { Random } from "../core/random.ts";
import { Resources } from "../core/resources.ts";
import {
  type CallRecord,
  type EpisodeRecord,
  elapsedMs,
  type StepRecord,
  type StepRow,
} from "../core/rows.ts";
import type { Measurements, Station } from "../core/station.ts";
import type { Surroundings } from "../core/surroundings.ts";
import { VirtualBody } from "../core/virtual-body.ts";
import { schemeOf } from "../llm/backends.ts";
import type { Export, Sink } from "./events.ts";
import type { Job, Loop } from "./loop.ts";
import { type PluginBody, withBody } from "./plugins/body.ts";
import type { StudyEpisode, StudyPlan } from "./plugins/plan.ts";
import { pictureBetweenSteps, pictureIn } from "./plugins/stored.ts";
import { lessonOf, restoreIn, stepLimitOf } from "./plugins/world.ts";
import type { Prepared } from "./prepare.ts";
import { Supervisor } from "./supervisor.ts";

/** All that an episode leaves, as JSON, so that it can come from another process. */
export interface Played {
  readonly episode: EpisodeRecord;
  readonly steps: readonly StepRow[];
  readonly export?: Export | undefined;
  readonly logs?: Measurements["logs"];
}

/** A place for one episode in flight. Undefined is an episode that a stop dropped unrecorded. */
export type Play = (job: Job) => Promise<Played | undefined>;

export interface PlayerMoment extends Omit<Moment<unknown>, "state"> {
  readonly episode: number;
  /** `stored` is the step's row, where it has been written. */
  picture(stored: StepRecord | undefined): Picture | undefined;
}

export interface Player {
  /** Of the episode in flight, or else the last one. */
  moment(): PlayerMoment | undefined;
  readonly play: (job: Job) => Promise<Played>;
  readonly station: Station<unknown, unknown>;
  close(): Promise<void>;
}

export interface Seat {
  readonly session: ModelSession | undefined;
  /** The model's name, or the policy's. */
  readonly player: string;
  readonly supervisor: Supervisor;
  readonly surroundings: Surroundings;
  /** Is sent the phases and the steps, as they happen. */
  readonly emit: Sink;
}

/** Lets the watch over a plug-in give its fault, before the loop would blame the policy for being slow. */
const WATCH_FIRST_MS = 1000;

function decidesInPlugin({ registry, settings, task, usesModel }: Prepared): boolean {
  return (
    registry.isFromPlugin("policies", settings.policy) ||
    (settings.policy === "solver" && registry.isFromPlugin("tasks", task.name)) ||
    (usesModel && registry.isFromPlugin("models", schemeOf(settings.model ?? "")))
  );
}

async function loopPlayer(prepared: Prepared, loop: Loop, seat: Seat): Promise<Player> {
  const { registry, settings } = prepared;
  const { task, plan, world } = loop;
  const { session, player, supervisor, surroundings, emit } = seat;
  const resources = new Resources();
  let [station, added]: [Station<unknown, unknown>, PluginBody | undefined] = [{}, undefined];
  try {
    station = resources.keep((await plan.open?.(surroundings, settings.policy)) ?? {});
    added = loop.body && resources.keep(await loop.body.open(settings, surroundings));
  } catch (error) {
    await resources.close();
    throw error;
  }
  const solve = async (question: Question<unknown>): Promise<unknown> => {
    if (station.solve) return station.solve(question);
    if (!task.teacher) throw new Fault(`the task ${task.name} has no teacher`);
    return lessonOf(await task.teacher(question.state, settings)).action;
  };
  const kit = { world, settings, session, withheld: task.withheld ?? [], solve };
  const restore = restoreIn(task);
  const storesPictures = registry.isFromPlugin("tasks", task.name);
  const stepTimeoutMs =
    settings.stepTimeout * 1000 + (decidesInPlugin(prepared) ? WATCH_FIRST_MS : 0);

  let current: { readonly episode: number; readonly now: () => Moment<unknown> } | undefined;
  const moment: Player["moment"] = () => {
    if (!current) return undefined;
    const { state, ...now } = current.now();
    const place = { ...now, episode: current.episode };
    return { ...place, picture: (stored) => pictureBetweenSteps(task, state, stored ?? place) };
  };

  const play = async (job: Job): Promise<Played> => {
    const { episode } = job;
    const start = loop.startOf(job);
    await session?.forget();
    const own = station.bodyFor?.(start, episode) ?? new VirtualBody(world);
    const steps: StepRecord[] = [];
    const store = (step: StepRecord): void => {
      steps.push(step);
      emit({ type: "step", step });
      station.onStep?.(step);
    };
    const { record, state } = await runEpisode(
      {
        episode,
        start,
        world,
        policy: prepared.policy.make(kit),
        body: added ? withBody(own, added, world, restore) : own,
        randomFor: (step) => new Random("policy", settings.seed, episode, step),
        thinkAhead: station.thinkAhead ?? false,
        untilRunning: () => supervisor.untilRunning(),
        limits: {
          maxSteps: stepLimitOf(task, start, settings),
          maxVisits: settings.maxVisits,
          stepTimeoutMs,
          episodeTimeoutMs: settings.episodeTimeout * 1000,
        },
        regretOf: (before, action) =>
          station.regret ? station.regret(before, action) : task.regret?.(before, action, settings),
        onStep(step) {
          let picture: Picture | undefined;
          try {
            if (storesPictures) picture = pictureIn(task, restore(step.state), step);
          } finally {
            store(picture ? { ...step, picture } : step);
          }
        },
      },
      {
        signal: supervisor.signal,
        onStart: (now) => (current = { episode, now }),
        onPhase: (phase) => emit({ type: "phase", episode, phase }),
      },
    );
    const finished = { start, state, record, steps, player };
    const { facts, logs } = station.takeMeasurements?.() ?? {};
    const file = plan.episodeFile;
    try {
      const figures = isScored(record.outcome) ? task.figures?.(finished, settings) : undefined;
      return {
        episode: { ...record, ...plan.facts?.(finished), ...facts, ...(figures && { figures }) },
        steps,
        export: file && { file: file.file, text: file.pieceOf(finished) },
        logs,
      };
    } catch (error) {
      const { durationMs } = record;
      const fault = record.outcome === "fault" ? record : faultOf(error);
      return { episode: { episode, ...fault, steps: steps.length, durationMs }, steps, logs };
    }
  };
  return { play, moment, station, close: () => resources.close() };
}

function studyPlayer(study: StudyPlan, { session, supervisor, emit }: Seat): Player {
  const { signal } = supervisor;
  let current: { readonly episode: number; readonly steps: readonly CallRecord[] } | undefined;
  const moment: Player["moment"] = () => {
    if (!current) return undefined;
    const {
      episode,
      steps: { length: step },
    } = current;
    return { episode, step, thinkingFor: step, action: undefined, picture: () => undefined };
  };
  const play = async ({ episode, cue }: Job): Promise<Played> => {
    const since = performance.now();
    const steps: CallRecord[] = [];
    current = { episode, steps };
    const log: StudyEpisode["log"] = (given) => {
      const call = { episode, step: steps.length, ...given };
      steps.push(call);
      emit({ type: "call", call });
    };
    // An episode with no model never waits, and would otherwise starve timers and signals.
    const ending = await setImmediate(undefined, { signal })
      .then(() => supervisor.untilRunning())
      .then(() => session?.forget())
      .then(() => study.play({ episode, cue, session, signal, log }))
      .catch((error: unknown) => (signal.aborted ? { outcome: "aborted" } : endingOf(error)));
    return {
      episode: { episode, ...ending, steps: steps.length, durationMs: elapsedMs(since) },
      steps,
    };
  };
  return { play, moment, station: {}, close: async () => {} };
}

export async function openPlayer(prepared: Prepared, seat: Seat): Promise<Player> {
  const { loop, plan } = prepared;
  return loop ? loopPlayer(prepared, loop, seat) : studyPlayer(plan as StudyPlan, seat);
}
