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
  readonly stepTimeout?: number | undefined;
}

const MAX_WAIT_S = 60;
/** How much of a step's time further tries may use. */
const STEP_SHARE = 0.8;

/** Seconds to wait before the next try, or 0 when the same request would fail again. */
function backOffS(error: unknown, tries: number): number {
  if (error instanceof Fault) return 0;
  const { status = 500, retryAfterS = 0 } = error instanceof Refusal ? error : {};
  if (status < 500 && status !== 408 && status !== 429) return 0;
  return Math.min(MAX_WAIT_S, Math.max(retryAfterS, 0.25 * 2 ** tries));
}

/** What the server said, where that is why a call failed. */
export const refusalBehind = (error: unknown): Refusal | undefined =>
  error instanceof Error && error.cause instanceof Refusal ? error.cause : undefined;

/** One chat call, tried again where that may help. `read` is given each try's answer. */
export async function call<Result>(
  { base, serverTimeout, serverRetries, stepTimeout }: Endpoint,
  fields: Fields,
  signal: AbortSignal,
  read: (answer: AsyncGenerator<object>) => Promise<Result>,
): Promise<Result> {
  const since = performance.now();
  const tooLate = new AbortController();
  let deadline: NodeJS.Timeout | undefined;
  let trying = signal;
  try {
    for (let tries = 1, waitS = 0; ; tries++) {
      try {
        if (waitS > 0) await sleep(waitS * 1000, undefined, { signal: trying });
        return await read(exchange(`${base}/chat/completions`, fields, serverTimeout, trying));
      } catch (error) {
        trying.throwIfAborted();
        if (error instanceof Withheld) throw error;
        const advice = error instanceof Refusal ? adviceFor(error, fields) : "";
        const fault = new Fault(
          `${base} failed${tries > 1 ? ` ${tries} times` : ""}: ${causeOf(error)}${advice}`,
          { cause: error },
        );
        waitS = backOffS(error, tries);
        if (waitS === 0 || tries > serverRetries) throw fault;
        if (deadline || stepTimeout === undefined) continue;
        // Time lost to a failing server must end as its fault, before it ends as the model's.
        const leftMs = since + STEP_SHARE * stepTimeout * 1000 - performance.now();
        deadline = setTimeout(() => tooLate.abort(fault), Math.max(0, leftMs));
        trying = AbortSignal.any([signal, tooLate.signal]);
      }
    }
  } finally {
    clearTimeout(deadline);
  }
}
