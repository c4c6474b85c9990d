/** Opens a run's model, observers and places. Any of them may still refuse it. */

import { READING_VERSION } from "../core/reading/reply.ts";
import { Resources } from "../core/resources.ts";
import { openModel } from "../llm/open.ts";
import { readingVersionOf } from "../records/format.ts";
import { replayRun } from "../records/replay.ts";
import { refuseChanges } from "../records/run-files.ts";
import { eventOf, type RunInfo, type Sink } from "./events.ts";
import { describeModel, idleCoreNotices, isHandedOut } from "./hand-out.ts";
import { openPlayer, type Play, type Player } from "./player.ts";
import { openRun } from "./plugins/stored.ts";
import type { Prepared } from "./prepare.ts";
import { describeRun } from "./run-info.ts";
import type { Observer, Playing, RunOptions, Runtime } from "./runtime.ts";
import { Supervisor, surroundingsOf } from "./supervisor.ts";

export interface Opened extends Playing {
  readonly run: RunInfo;
  readonly observers: readonly Observer[];
}

/**
 * A run goes on with today's reader, for an older one would carry out actions that the model did not
 * choose. That mixes two readings only if some earlier reply now reads differently.
 */
async function readingNotices(resumed: string, { registry }: Prepared): Promise<string[]> {
  const stored = await openRun(resumed, registry);
  const version = readingVersionOf(stored.run);
  if (version === READING_VERSION) return [];
  const { correctedReadingCount: count } = await replayRun(stored);
  return count === 0
    ? []
    : [
        `the run began with version ${version} of the reading of replies and goes on with version ${READING_VERSION}, which reads ${count} of its replies differently; soda replay lists them`,
      ];
}

export async function openParts(
  runtime: Runtime,
  prepared: Prepared,
  {
    supervisor,
    emit,
    resources,
    resumed,
    options,
  }: {
    readonly supervisor: Supervisor;
    readonly emit: Sink;
    readonly resources: Resources;
    readonly resumed: string | undefined;
    readonly options: RunOptions;
  },
): Promise<Opened> {
  const { settings, usesModel, longestPrompt, registry } = prepared;
  const inFlight = isHandedOut(settings) ? 0 : Math.min(settings.parallel, prepared.episodes);
  const opening = { ...options, backends: registry.models };
  const local =
    usesModel && inFlight > 0
      ? resources.keep(await openModel(settings, longestPrompt, inFlight, opening))
      : undefined;
  const model = usesModel && !local ? await describeModel(settings, longestPrompt, opening) : local;
  const run = describeRun(prepared, model);
  const taskKeys = Object.keys(prepared.about);
  if (resumed !== undefined) refuseChanges(resumed, run, taskKeys);
  const notices = [
    ...(model?.notices ?? []),
    ...prepared.notices(model?.info),
    ...idleCoreNotices(run),
    ...(resumed !== undefined && prepared.loop ? await readingNotices(resumed, prepared) : []),
  ];
  for (const message of notices) emit({ type: "notice", message });

  const observers: Observer[] = [];
  for (const openObserver of runtime.observers) {
    const observer = await openObserver(settings, supervisor, emit);
    if (observer) observers.push(resources.keep(observer));
  }
  if (isHandedOut(settings)) {
    const elsewhere = resources.keep(
      await runtime.handOut(prepared, { run, taskKeys }, supervisor),
    );
    const withSteps =
      (play: Play): Play =>
      async (job) => {
        await supervisor.untilRunning();
        const played = await play(job);
        for (const row of played?.steps ?? []) emit(eventOf(row));
        return played;
      };
    return { run, notices, observers, places: elsewhere.places.map(withSteps), first: undefined };
  }
  const surroundings = surroundingsOf(
    supervisor,
    emit,
    observers.find(({ broker }) => broker)?.broker,
  );
  const players: Player[] = [];
  for (let i = 0; i < inFlight; i++) {
    let session = local?.sessions[i];
    for (const observer of i === 0 ? observers : [])
      session &&= observer.follow?.(session) ?? session;
    const player = model?.info.name ?? settings.policy;
    players.push(
      resources.keep(
        await openPlayer(prepared, { session, player, supervisor, surroundings, emit }),
      ),
    );
  }
  return {
    run,
    notices,
    observers,
    places: players.map(({ play }) => play),
    first: players[0],
  };
}
