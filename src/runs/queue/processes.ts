/** `--processes`: child processes play the episodes, and this one alone writes the run folder. */

import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { Fault, InputError, messageOf } from "../../core/errors.ts";
import type { Job } from "../loop.ts";
import type { Play, Played } from "../player.ts";
import type { Prepared } from "../prepare.ts";
import type { Announcement, Elsewhere } from "../runtime.ts";

/** A child is asked to start, and then for episodes. Each answer carries its request's `id`. */
export type Request =
  | {
      readonly id: "start";
      readonly announcement: Announcement;
      readonly plugins: readonly string[];
    }
  | { readonly id: number; readonly job: Job };

export interface Answer {
  readonly id: Request["id"];
  readonly result?: Played | undefined;
  readonly error?: string;
}

/** Time for a child to close its model and engines. */
const EXIT_MS = 5000;

class Child {
  readonly #process: ChildProcess;
  readonly #waiting = new Map<Request["id"], (answer: Answer) => void>();
  readonly #ended: Promise<unknown>;
  #death: string | undefined;

  constructor(main: URL) {
    // In a group of its own, so that Ctrl-C reaches the run alone. It leaves when the channel closes.
    this.#process = fork(main, {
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

/** Resolves when every child has its model and engines, or the run is stopped. `main` is their program. */
export async function openProcesses(
  main: URL,
  { settings, registry, episodes }: Prepared,
  announcement: Announcement,
  stop: AbortSignal,
): Promise<Elsewhere> {
  const children = Array.from(
    { length: Math.min(settings.processes, episodes) },
    () => new Child(main),
  );
  const close = async (): Promise<void> => {
    await Promise.all(children.map((child) => child.close()));
  };
  stop.addEventListener("abort", () => void close());
  const plugins = registry.loaded.flatMap(({ file }) => file ?? []);
  const answers = await Promise.all(
    children.map((child) => child.ask({ id: "start", announcement, plugins })),
  );
  const refusal = answers.find(({ error }) => error !== undefined)?.error;
  if (refusal !== undefined && !stop.aborted) {
    await close();
    throw new InputError(refusal);
  }
  const placeAt =
    (child: Child): Play =>
    async (job) => {
      const { result, error } = await child.ask({ id: job.episode, job });
      if (stop.aborted) return undefined;
      if (!result) throw new Fault(error);
      return result;
    };
  // Turn about, so that a short run is still spread over all of them.
  const places = Array.from({ length: settings.parallel }, () => children.map(placeAt)).flat();
  return { places, close };
}
