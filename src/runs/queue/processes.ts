/** `--processes`: child processes play the episodes, and this one alone writes the run folder. */
import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { Fault, InputError, messageOf } from "../../core/errors.ts";
import type { Batch } from "../batch.ts";
import type { Announcement } from "./protocol.ts";
import { type EpisodeResult, storeResult } from "./results.ts";

/** A child is asked to start, and then for episodes. Each answer carries its request's `id`. */
export type Request =
  { readonly id: "start"; readonly announcement: Announcement } | { readonly id: number };

export interface Answer {
  readonly id: Request["id"];
  readonly result?: EpisodeResult | undefined;
  readonly error?: string;
}

/** Time for a child to close its model and engines. */
const EXIT_MS = 5000;

class Child {
  readonly #process: ChildProcess;
  readonly #waiting = new Map<Request["id"], (answer: Answer) => void>();
  readonly #ended: Promise<unknown>;
  #death: string | undefined;

  constructor() {
    // In a group of its own, so that Ctrl-C reaches the run alone. It leaves when the channel closes.
    this.#process = fork(new URL("../../cli/child.js", import.meta.url), {
      detached: true,
      execArgv: [],
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    this.#process.on("message", (answer: Answer) => this.#take(answer));
    this.#ended = once(this.#process, "exit")
      .then(([status, signal]) => signal ?? `status ${status}`, messageOf)
      .then((cause) => {
        this.#death = `one of the run's processes ended (${cause})`;
        for (const id of this.#waiting.keys()) this.#take({ id, error: this.#death });
      });
  }

  ask(request: Request): Promise<Answer> {
    if (this.#death) return Promise.resolve({ id: request.id, error: this.#death });
    return new Promise((resolve) => {
      this.#waiting.set(request.id, resolve);
      this.#process.send(request, () => {}); // a closed channel shows as the child's end
    });
  }

  /** Episodes under way are dropped. */
  async close(): Promise<void> {
    if (this.#process.connected) this.#process.disconnect();
    const late = setTimeout(() => this.#process.kill("SIGKILL"), EXIT_MS);
    await this.#ended;
    clearTimeout(late);
  }

  #take(answer: Answer): void {
    this.#waiting.get(answer.id)?.(answer);
    this.#waiting.delete(answer.id);
  }
}

export class Processes {
  readonly #children: readonly Child[];

  private constructor(count: number, stop: AbortSignal) {
    this.#children = Array.from({ length: count }, () => new Child());
    stop.addEventListener("abort", () => void this.close());
  }

  /** Resolves when every child has its model and engines, or the run is stopped. */
  static async open(
    count: number,
    announcement: Announcement,
    stop: AbortSignal,
  ): Promise<Processes> {
    const processes = new Processes(count, stop);
    const answers = await Promise.all(
      processes.#children.map((child) => child.ask({ id: "start", announcement })),
    );
    const error = answers.find((answer) => answer.error !== undefined)?.error;
    if (error === undefined || stop.aborted) return processes;
    await processes.close();
    throw new InputError(error);
  }

  /** As `playBatch`: a fault stops the run, and its message is the result. */
  async play<State, Action, Facts extends object>(
    batch: Batch<State, Action, Facts>,
  ): Promise<string | undefined> {
    const { task, supervisor, done, settings } = batch;
    let next = 0;
    let fault: string | undefined;
    const work = async (child: Child): Promise<void> => {
      while (next < task.episodes && !supervisor.signal.aborted) {
        const episode = next++;
        if (done.has(episode)) continue;
        await supervisor.untilRunning();
        const { result, error } = await child.ask({ id: episode });
        if (supervisor.signal.aborted) return;
        if (!result) throw new Fault(`episode ${episode}: ${error}`);
        storeResult(batch, result);
      }
    };
    const fail = (error: unknown): void => {
      if (!supervisor.signal.aborted) fault = messageOf(error);
      supervisor.stop();
    };
    // Turn about, so that a short run is still spread over all of them.
    const places = Array.from({ length: settings.parallel }, () => this.#children).flat();
    await Promise.all(places.map((child) => work(child).catch(fail)));
    return fault;
  }

  async close(): Promise<void> {
    await Promise.all(this.#children.map((child) => child.close()));
  }
}
