/** `soda worker`: serves one announced run after another until it is stopped. */

import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue, Worker } from "bullmq";
import type { Redis } from "ioredis";
import { messageOf } from "../../core/errors.ts";
import { withoutSecrets } from "../../io/mqtt/settings.ts";
import type { Job } from "../loop.ts";
import type { Played } from "../player.ts";
import { Registry } from "../plugins/registry.ts";
import type { Announcement } from "../runtime.ts";
import { type Assignment, localSettings, takeOn } from "./assignment.ts";
import {
  announcementKey,
  connect,
  PREFIX,
  RUNS_KEY,
  SERVING,
  watchLoss,
  workersKey,
} from "./protocol.ts";
import type { WorkerSettings } from "./settings.ts";

const POLL_MS = 200;
/** A killed worker's episodes go to another after about this long. */
const LOCK_MS = 8000;
/** An episode that has outlived this many workers is taken to be what kills them. */
const MAX_STALLS = 5;
const HAND_BACK_MS = 2000;

interface Service {
  readonly redis: Redis;
  readonly signal: AbortSignal;
  readonly tell: (message: string) => void;
}

/** Gives `fallback` on a stop, which must not wait for a server that is away. */
function orStop<T>(work: Promise<T>, signal: AbortSignal, fallback: T): Promise<T> {
  return new Promise((resolve, reject) => {
    const stop = (): void => resolve(fallback);
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", stop));
  });
}

async function serveRun(id: string, assignment: Assignment, service: Service): Promise<number> {
  const { redis, signal } = service;
  const connection = redis.duplicate({ lazyConnect: false }).on("error", () => {});
  let played = 0;
  const worker = new Worker<Job, Played>(id, ({ data }) => assignment.play(data), {
    connection,
    prefix: PREFIX,
    concurrency: assignment.parallel,
    lockDuration: LOCK_MS,
    stalledInterval: LOCK_MS / 4,
    maxStalledCount: MAX_STALLS,
  });
  worker.on("completed", () => (played += 1));
  worker.on("error", () => {}); // a lost lock or server: the run hands that episode out again
  try {
    while (await orStop(redis.exists(announcementKey(id)), signal, 0)) await sleep(POLL_MS);
  } finally {
    const closed = worker.close();
    assignment.stop();
    await Promise.race([closed, sleep(HAND_BACK_MS, undefined, { ref: false })]);
    connection.disconnect();
    await assignment.close();
  }
  return played;
}

/** Removes what a run that died has left. */
async function forget(id: string, redis: Redis): Promise<void> {
  if ((await redis.srem(RUNS_KEY, id)) === 0) return;
  await redis.del(workersKey(id));
  const queue = new Queue(id, { connection: redis, prefix: PREFIX });
  await queue.obliterate({ force: true }).finally(() => queue.close());
}

export async function serveQueue(
  settings: WorkerSettings,
  registry: Registry,
  signal: AbortSignal,
  tell: Service["tell"],
): Promise<void> {
  const redis = await connect(settings.queue, true);
  const name = `${hostname()}:${process.pid}`;
  watchLoss(redis, settings.queue, tell);
  const refused = new Set<string>();
  const consider = async (id: string): Promise<void> => {
    const text = await orStop(redis.get(announcementKey(id)), signal, null);
    if (signal.aborted || (text !== null && refused.has(id))) return;
    if (text === null) return forget(id, redis);
    await redis.hset(workersKey(id), name, SERVING);
    let assignment: Assignment;
    try {
      const announcement: Announcement = JSON.parse(text);
      assignment = await takeOn(
        announcement,
        localSettings(announcement, settings, registry),
        name,
        registry,
      );
    } catch (error) {
      refused.add(id);
      tell(`Refusing run ${id}: ${messageOf(error)}`);
      await redis.hset(workersKey(id), name, messageOf(error));
      return;
    }
    tell(`Serving run ${id}`);
    const played = await serveRun(id, assignment, { redis, signal, tell });
    tell(`Played ${played} episodes of run ${id}`);
    // Checks for stalled jobs may have outlasted the run's own clean-up.
    if (!signal.aborted) await redis.sadd(RUNS_KEY, id);
  };
  tell(`Worker ${name} waits for runs on ${withoutSecrets(settings.queue)}`);
  try {
    while (!signal.aborted) {
      for (const id of await orStop(redis.smembers(RUNS_KEY), signal, [])) await consider(id);
      await sleep(POLL_MS);
    }
  } finally {
    redis.disconnect();
  }
}
