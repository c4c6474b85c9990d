/** Runs a plug-in's code so that whatever goes wrong in it becomes a Fault that names the place. */

import { createContext, Script } from "node:vm";
import { Fault, InputError, messageOf } from "../../core/errors.ts";

export interface TimeLimits {
  /** For which one call may keep the process from doing anything else. 0 is no limit. */
  readonly blockMs: number;
  /** For which the promise of one call may stay open. */
  readonly waitMs: number;
}

/** Checks a call's result, given its arguments. It gives what is wrong, or undefined. */
export type Inspector = (
  part: string,
  args: readonly unknown[],
  result: unknown,
) => string | undefined;

/** What these parts are, or give, is the plug-in's code too. */
const HOLDERS = new Set(
  "prepare open bodyFor body scorer scene openCorrector audit replay data tools probes schedule episodeFile arm gripper kinematics sessions make".split(
    " ",
  ),
);

/** The loop calls these in the middle of its own work. */
const MUST_NOT_WAIT = new Set(
  "start describe legalActions apply ending parse check figures picture draw facts".split(" "),
);

// Only a script's timeout can break into a loop that never yields. It starts a thread for each call.
const context = createContext({ call: undefined });
const script = new Script("call()");

function callWithin(blockMs: number, call: () => unknown): unknown {
  if (blockMs === 0) return call();
  context.call = call;
  return script.runInContext(context, { timeout: Math.ceil(blockMs), displayErrors: false });
}

const signalAmong = (args: readonly unknown[]): AbortSignal | undefined =>
  args
    .flatMap((arg) => [arg, (arg as { signal?: unknown } | undefined)?.signal])
    .find((arg) => arg instanceof AbortSignal);

export function settleWithin<Result>(
  waitMs: number,
  work: Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const end =
      <Value>(settle: (value: Value) => void) =>
      (value: Value): void => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", stop);
        settle(value);
      };
    const stop = (): void => end(reject)(signal?.reason);
    const timer = setTimeout(end(reject), waitMs, new Late(`gave no answer in ${waitMs / 1000} s`));
    signal?.addEventListener("abort", stop);
    if (signal?.aborted) stop();
    work.then(end(resolve), end(reject));
  });
}

class Late extends Error {}
/** It names its plug-in already, and passes through any other that called it. */
class Blamed extends Fault {}

function keysOf(target: object): string[] {
  const inherited: unknown = Object.getPrototypeOf(target);
  const own = Object.getOwnPropertyNames(target).filter((key) => key !== "constructor");
  return inherited && inherited !== Object.prototype ? [...own, ...keysOf(inherited)] : own;
}

export class Watch {
  readonly #label: string;
  readonly #limits: TimeLimits;
  readonly #inspect: Inspector;

  /** `label` says whose code it is, such as `plug-in hanoi.js, task hanoi`. */
  constructor(label: string, limits: TimeLimits, inspect: Inspector) {
    this.#label = label;
    this.#limits = limits;
    this.#inspect = inspect;
  }

  /** A stand-in for an object, a list or a function, whose every call is watched. */
  over<Part>(part: Part, name: string, owner?: object): Part {
    if (Array.isArray(part)) return part.map((item: unknown) => this.over(item, name)) as Part;
    if (typeof part === "function") {
      const call = (...args: unknown[]): unknown =>
        this.#call(name, args, () => part.apply(owner, args));
      return Object.assign(call, part);
    }
    if (typeof part !== "object" || part === null) return part;
    const standIn = {};
    for (const key of new Set(keysOf(part))) {
      const value: unknown = Reflect.get(part, key);
      const isCode = typeof value === "function" || HOLDERS.has(key);
      // A schema may be a function too, and is only ever asked to validate.
      const watched = isCode && key !== "settings" ? this.over(value, key, part) : undefined;
      Object.defineProperty(standIn, key, {
        enumerable: true,
        get: () => watched ?? Reflect.get(part, key),
      });
    }
    return standIn as Part;
  }

  #call(name: string, args: readonly unknown[], call: () => unknown): unknown {
    const signal = signalAmong(args);
    const accept = (result: unknown): unknown => {
      const flaw = this.#inspect(name, args, result);
      if (flaw !== undefined) throw new Blamed(`${this.#label}: ${name} ${flaw}`);
      return HOLDERS.has(name) ? this.over(result, name) : result;
    };
    const blame = (error: unknown): never => {
      throw signal?.aborted ? signal.reason : this.#blamed(name, error);
    };
    let result: unknown;
    try {
      result = callWithin(this.#limits.blockMs, call);
    } catch (error) {
      blame(error);
    }
    if (!(result instanceof Promise)) return accept(result);
    const settled = settleWithin(this.#limits.waitMs, result, signal).then(accept, blame);
    if (!MUST_NOT_WAIT.has(name)) return settled;
    settled.catch(() => {});
    throw new Blamed(`${this.#label}: ${name} returned a promise, but cannot be async`);
  }

  #blamed(name: string, error: unknown): Error {
    const { code, name: kind } = (error ?? {}) as NodeJS.ErrnoException;
    if (error instanceof Blamed) return error;
    if (kind === "InputError") return new InputError(`${this.#label}: ${messageOf(error)}`);
    let cause = `threw: ${messageOf(error)}`;
    if (error instanceof Late) cause = `${error.message} (--step-timeout)`;
    if (code === "ERR_SCRIPT_EXECUTION_TIMEOUT")
      cause = `did not return in ${this.#limits.blockMs / 1000} s (--plugin-timeout)`;
    return new Blamed(`${this.#label}: ${name} ${cause}`, { cause: error });
  }
}
