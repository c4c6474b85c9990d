/** One SODA at a time may command a robot, whatever its machine or transport. */
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout } from "node:timers/promises";
import { InputError } from "../../core/errors.ts";
import { type RosLink, until } from "./link.ts";

const BEAT_MS = 200;
const LISTEN_MS = 700;
/** Names that the system frees when the process dies, so no stale lock is left. macOS has none. */
const LOCK_PREFIXES: Partial<Record<NodeJS.Platform, string>> = {
  linux: "\0",
  win32: "\\\\.\\pipe\\",
};

/** Settles it at once among this machine's processes. Resolves to the way to let go. */
export async function lockRobot(identity: string): Promise<() => void> {
  const prefix = LOCK_PREFIXES[process.platform];
  if (prefix === undefined) return () => {};
  const server = createServer((socket) => socket.destroy())
    .listen(`${prefix}soda-robot-${createHash("sha256").update(identity).digest("hex")}`)
    .unref();
  await once(server, "listening").catch((error: NodeJS.ErrnoException) => {
    throw error.code === "EADDRINUSE"
      ? new InputError("another process on this machine holds this robot")
      : error;
  });
  return () => server.close();
}

/** A holder says so on a topic, five times a second. Two that hear each other both stop. */
export class Holder {
  readonly #link: RosLink;
  readonly #topic: string;
  readonly #id = randomUUID();
  readonly #hasListened = setTimeout(LISTEN_MS);
  /** When each other holder was first heard. */
  readonly #firstHeardMs = new Map<string, number>();
  #hasRival = false;
  #beating: NodeJS.Timeout | undefined;

  /** Only listens. */
  constructor(link: RosLink, stepTopic: string) {
    this.#link = link;
    this.#topic = `${stepTopic}/holder`;
    link.subscribe<{ data: string }>("std_msgs/msg/String", this.#topic, "newest", ({ data }) => {
      if (data === this.#id) return;
      const firstMs = this.#firstHeardMs.get(data) ?? performance.now();
      this.#firstHeardMs.set(data, firstMs);
      // rosbridge hands a new listener the last beats of a holder that has gone, all at once.
      this.#hasRival ||= performance.now() - firstMs > 2.5 * BEAT_MS;
    });
  }

  async claim(): Promise<void> {
    await this.#hasListened;
    if (this.#firstHeardMs.size > 0) await until(2 * LISTEN_MS, () => this.#hasRival);
    const problem = this.problem();
    if (problem !== undefined) throw new InputError(problem);
    const publish = this.#link.publisher("std_msgs/msg/String", this.#topic);
    this.#beating = setInterval(() => publish({ data: this.#id }), BEAT_MS);
  }

  problem(): string | undefined {
    return this.#hasRival
      ? `another process publishes ${this.#topic}, so it holds this robot`
      : undefined;
  }

  close(): void {
    clearInterval(this.#beating);
  }
}
