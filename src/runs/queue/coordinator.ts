/** The run's side of a queue. It alone writes the run folder, so each episode is stored once. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { Fault, messageOf } from "../../core/errors.ts";
import type { Batch } from "../batch.ts";
import {
  type Announcement,
  announcementKey,
  connect,
  type EpisodeJob,
  PREFIX,
  RUNS_KEY,
  SERVING,
  workersKey,
} from "./protocol.ts";
import { type EpisodeResult, storeResult } from "./results.ts";

/** Episodes handed out at once. It bounds what Redis holds. */
const WINDOW = 2048;
const RESULTS_AT_ONCE = 64;
const POLL_MS = 25;
const RENEW_MS = 2000;
const EXPIRY_S = 30;
/** Time for another worker to turn up, after every one so far has refused. */
const REFUSED_MS = 5000;
const CLEAN_UP_MS = 2000;

export class Coordinator {
  readonly #id = randomUUID();
  readonly #redis: Redis;
  readonly #queue: Queue<EpisodeJob, EpisodeResult>;
  readonly #announcement: string;
  readonly #handedOut = new Set<number>();
  #allRefusedAt: number | undefined;

  private constructor(redis: Redis, announcement: Announcement) {
    this.#redis = redis;
    this.#announcement = JSON.stringify(announcement);
    this.#queue = new Queue(this.#id, { connection: redis, prefix: PREFIX });
    this.#queue.on("error", () => {}); // a command that needs the server reports it
  }

  static async open(url: string, announcement: Announcement): Promise<Coordinator> {
    return new Coordinator(await connect(url, false), announcement);
  }

  /** As `playBatch`: a fault stops the run, and its message is the result. */
  async play<State, Action, Facts extends object>(
    batch: Batch<State, Action, Facts>,
  ): Promise<string | undefined> {
    const { signal } = batch.supervisor;
    // A stop must not wait for a server that is away.
    const stopped = new Promise<void>((resolve) =>
      signal.addEventListener("abort", () => resolve()),
    );
    try {
      await Promise.race([this.#playAll(batch), stopped]);
      return undefined;
    } catch (error) {
      batch.supervisor.stop();
      return error instanceof Fault ? error.message : `the queue failed: ${messageOf(error)}`;
    }
  }

  async close(): Promise<void> {
    const cleanUp = async (): Promise<void> => {
      await this.#redis.del(announcementKey(this.#id), workersKey(this.#id));
      await this.#queue.obliterate({ force: true });
      await this.#redis.srem(RUNS_KEY, this.#id);
    };
    // Whatever is left, the next worker removes.
    await Promise.race([cleanUp().catch(() => {}), sleep(CLEAN_UP_MS, undefined, { ref: false })]);
    this.#redis.disconnect();
  }

  async #playAll<State, Action, Facts extends object>(
    batch: Batch<State, Action, Facts>,
  ): Promise<void> {
    const { task, supervisor, done } = batch;
    const since = performance.now();
    let [next, renewedAt] = [0, -Infinity];
    while ((next < task.episodes || this.#handedOut.size > 0) && !supervisor.signal.aborted) {
      if (performance.now() - renewedAt > RENEW_MS) {
        const workers = await this.#renew((message) => supervisor.warnOnce(message));
        renewedAt = performance.now();
        if (workers === 0 && renewedAt - since > RENEW_MS)
          supervisor.warnOnce("no worker yet; start one with `soda worker --queue URL`");
      }
      const fresh: number[] = [];
      const room = supervisor.status.state === "paused" ? 0 : WINDOW - this.#handedOut.size;
      for (; next < task.episodes && fresh.length < room; next++)
        if (!done.has(next)) fresh.push(next);
      await this.#handOut(fresh);

      const jobs = await this.#queue.getJobs(["completed", "failed"], 0, RESULTS_AT_ONCE, true);
      for (const job of jobs) {
        await job.remove();
        const { episode } = job.data;
        if (supervisor.signal.aborted || !this.#handedOut.has(episode)) continue;
        if (!job.returnvalue) throw new Fault(`episode ${episode}: ${job.failedReason}`);
        if (job.returnvalue.episode.outcome === "aborted") await this.#handOut([episode]);
        else {
          this.#handedOut.delete(episode);
          storeResult(batch, job.returnvalue);
        }
      }
      if (jobs.length === 0) await sleep(POLL_MS);
    }
  }

  /** BullMQ ignores a job whose id it already holds. */
  async #handOut(episodes: readonly number[]): Promise<void> {
    for (const episode of episodes) this.#handedOut.add(episode);
    if (episodes.length === 0) return;
    await this.#queue.addBulk(
      episodes.map((episode) => ({
        name: "episode",
        data: { episode },
        opts: { jobId: `episode-${episode}` },
      })),
    );
  }

  /** Also restores what a restarted Redis has lost. Gives the number of workers that answered. */
  async #renew(warn: (message: string) => void): Promise<number> {
    await this.#redis.set(announcementKey(this.#id), this.#announcement, "EX", EXPIRY_S);
    await this.#redis.sadd(RUNS_KEY, this.#id);
    const held = Object.values(await this.#queue.getJobCounts()).reduce((a, b) => a + b, 0);
    if (held < this.#handedOut.size) await this.#handOut([...this.#handedOut]);

    const workers = Object.entries(await this.#redis.hgetall(workersKey(this.#id)));
    const refusals = workers
      .filter(([, answer]) => answer !== SERVING)
      .map(([name, reason]) => `worker ${name} refuses: ${reason}`);
    for (const refusal of refusals) warn(refusal);
    if (refusals.length === 0 || refusals.length < workers.length) this.#allRefusedAt = undefined;
    else if (performance.now() - (this.#allRefusedAt ??= performance.now()) > REFUSED_MS)
      throw new Fault(`no worker takes this run; ${refusals[0]}`);
    return workers.length;
  }
}
