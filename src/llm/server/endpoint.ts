import { setTimeout as sleep } from "node:timers/promises";
import { Fault } from "../../core/errors.ts";
import { Withheld } from "../../core/model.ts";
import { adviceFor, type Fields } from "./dialect.ts";
import { causeOf, exchange, Refusal } from "./http.ts";

export interface Endpoint {
  /** The address before `/chat/completions`. */
  readonly base: string;
  readonly serverTimeout: number;
  readonly serverRetries: number;
}

const MAX_WAIT_S = 60;

/** Seconds to wait before the next try, or undefined when the same request would fail again. */
function backOffS(error: unknown, tries: number): number | undefined {
  if (error instanceof Fault) return undefined;
  const { status = 500, retryAfterS } = error instanceof Refusal ? error : {};
  if (status < 500 && status !== 408 && status !== 429) return undefined;
  return Math.min(MAX_WAIT_S, retryAfterS || 0.25 * 2 ** tries);
}

/** What the server said, where that is why a call failed. */
export const refusalBehind = (error: unknown): Refusal | undefined =>
  error instanceof Error && error.cause instanceof Refusal ? error.cause : undefined;

/** One chat call, tried again where that may help. `read` is given each try's answer. */
export async function call<Result>(
  { base, serverTimeout, serverRetries }: Endpoint,
  fields: Fields,
  signal: AbortSignal,
  read: (answer: AsyncGenerator<object>) => Promise<Result>,
): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await read(exchange(`${base}/chat/completions`, fields, serverTimeout, signal));
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof Withheld) throw error;
      const waitS = backOffS(error, tries);
      if (waitS === undefined || tries > serverRetries) {
        const advice = error instanceof Refusal ? adviceFor(error, fields) : "";
        throw new Fault(
          `${base} failed${tries > 1 ? ` ${tries} times` : ""}: ${causeOf(error)}${advice}`,
          { cause: error },
        );
      }
      await sleep(waitS * 1000, undefined, { signal });
    }
  }
}
