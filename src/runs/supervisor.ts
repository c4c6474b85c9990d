import { setMaxListeners } from "node:events";
import { messageOf } from "../core/errors.ts";
import type { Broker, Surroundings } from "../core/surroundings.ts";
import type { RunStatus, Sink } from "./events.ts";

/**
 * Asks a person. True agrees and false stops the run; undefined means that nobody is there. The
 * signal aborts when the question has been settled some other way.
 */
export type Confirm = (request: string, signal: AbortSignal) => Promise<boolean | undefined>;

/** Asks a person for a line of text. Undefined means that no more will come, and stops the run. */
export type Ask = (request: string, signal: AbortSignal) => Promise<string | undefined>;

export interface Attendance {
  readonly confirm: Confirm | undefined;
  readonly ask?: Ask | undefined;
  /** `answer` may be called, by a remote command. */
  readonly remote: boolean;
}

const MAX_WARNINGS = 20;
const RESUME = "The run is paused. Stand clear: going on will start motion.";

/** The say that people have in a run: stopping it, pausing it, and agreeing to motion. */
export class Supervisor {
  readonly #stop = new AbortController();
  readonly #attendance: Attendance;
  readonly #emit: Sink;
  readonly #warned = new Set<string>();
  #question:
    | { readonly kind: "confirm" | "resume"; readonly request: string; readonly agree: () => void }
    | undefined;
  #paused = false;
  #resuming: Promise<void> | undefined;

  constructor(attendance: Attendance, emit: Sink) {
    this.#attendance = attendance;
    this.#emit = emit;
    setMaxListeners(0, this.#stop.signal);
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  get isAttended(): boolean {
    return this.#attendance.confirm !== undefined || this.#attendance.remote;
  }

  /** Undefined where nobody can type. */
  get ask(): Surroundings["ask"] {
    const { ask } = this.#attendance;
    if (!ask) return undefined;
    return async (request, signal) => {
      const line = await ask(request, signal);
      signal.throwIfAborted();
      if (line !== undefined) return line;
      this.stop("the end of the input");
      throw this.signal.reason;
    };
  }

  get status(): RunStatus {
    if (this.#question?.kind === "confirm")
      return { state: "waiting", request: this.#question.request };
    return { state: this.#paused ? "paused" : "running" };
  }

  /** `by` is named in a warning. */
  stop(by?: string): void {
    if (this.signal.aborted) return;
    this.#stop.abort();
    if (by !== undefined) this.warnOnce(`stopped by ${by}`);
  }

  /** The action under way ends as usual; the next one waits. */
  pause(): void {
    this.#paused = true;
    this.#announce();
  }

  /** Counts only while that very question is open, so it cannot be given in advance. */
  answer(kind: "confirm" | "resume"): void {
    if (this.#question?.kind === kind) this.#question.agree();
    else if (kind === "resume" && this.#paused) {
      this.#paused = false;
      this.#announce();
    }
  }

  warnOnce(message: string): void {
    if (this.#warned.has(message) || this.#warned.size >= MAX_WARNINGS) return;
    this.#warned.add(message);
    this.#emit({ type: "notice", message });
  }

  async confirm(request: string, signal: AbortSignal): Promise<void> {
    await this.#ask("confirm", request, signal);
    await this.untilRunning();
  }

  /** Resolves at once unless the run is paused. Episodes in flight share one question. */
  async untilRunning(): Promise<void> {
    if (!this.#paused) return;
    this.#resuming ??= this.#ask("resume", RESUME, this.signal).finally(
      () => (this.#resuming = undefined),
    );
    await this.#resuming;
  }

  async #ask(kind: "confirm" | "resume", request: string, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const settled = new AbortController();
    try {
      await new Promise<void>((agree, reject) => {
        this.#question = { kind, request, agree };
        signal.addEventListener("abort", () => reject(signal.reason), { signal: settled.signal });
        this.#announce();
        const onAnswer = (agreed: boolean | undefined): void => {
          if (settled.signal.aborted) return;
          if (agreed === true) agree();
          else if (agreed === false) this.stop("the operator");
          else if (kind === "confirm" && !this.#attendance.remote)
            this.stop("the lack of anyone to confirm motion");
        };
        (this.#attendance.confirm?.(request, settled.signal) ?? Promise.resolve(undefined)).then(
          onAnswer,
          (error: unknown) => {
            if (!settled.signal.aborted) this.stop(`an error while asking: ${messageOf(error)}`);
          },
        );
      });
      if (kind === "resume") this.#paused = false;
    } finally {
      settled.abort();
      this.#question = undefined;
      this.#announce();
    }
  }

  #announce(): void {
    this.#emit({ type: "status", status: this.status });
  }
}

export function surroundingsOf(supervisor: Supervisor, emit: Sink, broker?: Broker): Surroundings {
  return {
    broker,
    isAttended: supervisor.isAttended,
    confirm: (request, asking) => supervisor.confirm(request, asking),
    ask: supervisor.ask,
    tell: (message) => emit({ type: "message", message }),
    warnOnce: (message) => supervisor.warnOnce(message),
    tellPlan: (message) => emit({ type: "plan", message }),
  };
}
