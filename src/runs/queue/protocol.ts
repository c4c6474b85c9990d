/**
 * What a run and its workers share through Redis. A run announces itself under a key that expires
 * unless it is renewed, and has a BullMQ queue of its own, with one job for each episode.
 */
import { Redis } from "ioredis";
import { InputError, messageOf } from "../../core/errors.ts";
import { withoutSecrets } from "../../io/mqtt/settings.ts";

export const PREFIX = "soda";
export const RUNS_KEY = `${PREFIX}:runs`;
export const announcementKey = (id: string): string => `${PREFIX}:run:${id}`;
/** A hash from each worker's name to `SERVING`, or to its reason for refusing. */
export const workersKey = (id: string): string => `${PREFIX}:workers:${id}`;
export const SERVING = "serving";

/** `patient` waits out a lost server for ever; otherwise a command fails after about a minute. */
export async function connect(url: string, patient: boolean): Promise<Redis> {
  const password = process.env.SODA_REDIS_PASSWORD;
  const redis = new Redis(url, {
    lazyConnect: true,
    retryStrategy: () => 500,
    maxRetriesPerRequest: patient ? null : 120,
    ...(password && { password }),
  });
  let cause: unknown;
  redis.on("error", (error: unknown) => (cause = error));
  try {
    await redis.connect();
    await redis.ping();
    return redis;
  } catch (error) {
    redis.disconnect();
    throw new InputError(
      `--queue: cannot use ${withoutSecrets(url)}: ${messageOf(cause ?? error)}`,
    );
  }
}

/** Tells of each loss of the server, and of each return. */
export function watchLoss(redis: Redis, url: string, tell: (message: string) => void): void {
  redis.once("reconnecting", () => {
    tell(`lost the connection to Redis at ${withoutSecrets(url)}; trying again`);
    redis.once("ready", () => {
      tell("Redis is back");
      watchLoss(redis, url, tell);
    });
  });
}
