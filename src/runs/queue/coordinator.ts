/** The run's side of a queue. It alone writes the run folder, so each episode is stored once. */

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { Fault, messageOf } from "../../core/errors.ts";
import { withoutSecrets } from "../../io/mqtt/settings.ts";
import type { Job } from "../loop.ts";
import type { Play, Played } from "../player.ts";
import type { Announcement, Elsewhere } from "../runtime.ts";
import { Supervisor } from "../supervisor.ts";
import {
  announcementKey,
  connect,
  PREFIX,
  RUNS_KEY,
  SERVING,
  watchLoss,
  workersKey,
} from "./protocol.ts";

/** Episodes handed out at once. It bounds what Redis holds. */
const WINDOW = 2048;
const RESULTS_AT_ONCE = 64;
const POLL_MS = 25;
const RENEW_MS = 2000;
const EXPIRY_S = 30;
/** Time for another worker to turn up, after every one so far has refused. */
const REFUSED_MS = 5000;
const CLEAN_UP_MS = 2000;

interface Asked {
  readonly job: Job;
  readonly resolve: (played: Played | undefined) => void;
  readonly reject: (error: Error) => void;
}

export class Coordinator implements Elsewhere {
  readonly places: readonly Play[] = Array<Play>(WINDOW).fill((job) => this.#play(job));
  readonly #id = randomUUID();
  readonly #url: string;
  readonly #redis: Redis;
  readonly #queue: Queue<Job, Played>;
  readonly #announcement: string;
  readonly #supervisor: Supervisor;
  readonly #asked = new Map<number, Asked>();
  /** Jobs that Redis has yet to be sent. */
  readonly #unsent: Job[] = [];
  #isServing = false;
  #allRefusedAt: number | undefined;

  private constructor(
    url: string,
    redis: Redis,
    announcement: Announcement,
    supervisor: Supervisor,
  ) {
    this.#url = url;
    this.#redis = redis;
    this.#announcement = JSON.stringify(announcement);
    this.#supervisor = supervisor;
    this.#queue = new Queue(this.#id, { connection: redis, prefix: PREFIX });
    this.#queue.on("error", () => {}); // a command that needs the server reports it
    watchLoss(redis, url, (message) => supervisor.warnOnce(message));
    // A stop must not wait for a server that is away.
    supervisor.signal.addEventListener("abort", () => {
      for (const { resolve } of this.#asked.values()) resolve(undefined);
    });
  }

  static async open(
    url: string,
    announcement: Announcement,
    supervisor: Supervisor,
  ): Promise<Coordinator> {
    return new Coordinator(url, await connect(url, false), announcement, supervisor);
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

  #play(job: Job): ReturnType<Play> {
    if (this.#supervisor.signal.aborted) return Promise.resolve(undefined);
    if (!this.#isServing) this.#serve().catch((error: unknown) => this.#fail(error));
    this.#unsent.push(job);
    return new Promise((resolve, reject) => this.#asked.set(job.episode, { job, resolve, reject }));
  }

  #fail(error: unknown): void {
    const cause =
      this.#redis.status === "ready"
        ? `the queue failed: ${messageOf(error)}`
        : `lost the connection to Redis at ${withoutSecrets(this.#url)}, and it did not come back`;
    const [first] = this.#asked.values();
    first?.reject(error instanceof Fault ? error : new Fault(cause));
  }

  /** From the first episode until the run stops, as every run does in the end. */
  async #serve(): Promise<void> {
    this.#isServing = true;
    const supervisor = this.#supervisor;
    const since = performance.now();
    let renewedAt = -Infinity;
    while (!supervisor.signal.aborted) {
      if (performance.now() - renewedAt > RENEW_MS) {
        const workers = await this.#renew((message) => supervisor.warnOnce(message));
        renewedAt = performance.now();
        if (workers === 0 && renewedAt - since > RENEW_MS)
          supervisor.warnOnce("no worker yet; start one with `soda worker --queue URL`");
      }
      await this.#handOut(this.#unsent.splice(0));
      const ended = await this.#queue.getJobs(["completed", "failed"], 0, RESULTS_AT_ONCE, true);
      for (const job of ended) {
        await job.remove();
        const asked = this.#asked.get(job.data.episode);
        if (!asked) continue;
        if (job.returnvalue?.episode.outcome === "aborted") {
          this.#unsent.push(asked.job);
          continue;
        }
        this.#asked.delete(job.data.episode);
        if (job.returnvalue) asked.resolve(job.returnvalue);
        else asked.reject(new Fault(job.failedReason));
      }
      if (ended.length === 0) await sleep(POLL_MS);
    }
  }

  /** BullMQ ignores a job whose id it already holds. */
  async #handOut(jobs: readonly Job[]): Promise<void> {
    if (jobs.length === 0) return;
    await this.#queue.addBulk(
      jobs.map((data) => ({ name: "episode", data, opts: { jobId: `episode-${data.episode}` } })),
    );
  }

  /** Also restores what a restarted Redis has lost. Gives the number of workers that answered. */
  async #renew(warn: (message: string) => void): Promise<number> {
    await this.#redis.set(announcementKey(this.#id), this.#announcement, "EX", EXPIRY_S);
    await this.#redis.sadd(RUNS_KEY, this.#id);
    const held = Object.values(await this.#queue.getJobCounts()).reduce((a, b) => a + b, 0);
    if (held < this.#asked.size)
      await this.#handOut([...this.#asked.values()].map(({ job }) => job));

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
