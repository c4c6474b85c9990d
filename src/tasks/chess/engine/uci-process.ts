import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { Fault } from "../../../core/errors.ts";

const QUIT_GRACE_MS = 500;
const MAX_LINE_BYTES = 1_000_000;

const running = new Set<ChildProcessWithoutNullStreams>();

function kill(child: ChildProcessWithoutNullStreams): void {
  try {
    // The whole group, so that an engine behind a wrapper script goes too.
    if (child.pid !== undefined && process.platform !== "win32")
      process.kill(-child.pid, "SIGKILL");
    else child.kill("SIGKILL");
  } catch {
    // It has gone already.
  }
}

function killAll(): void {
  for (const child of running) kill(child);
}

interface Waiter {
  readonly read: (line: string) => void;
  readonly fail: (fault: Fault) => void;
}

/** An engine's process and its lines. Once anything goes wrong, every later request fails too. */
export class UciProcess {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #label: string;
  readonly #gone: Promise<void>;
  #waiter: Waiter | undefined;
  #fault: Fault | undefined;

  constructor(label: string, command: string, args: readonly string[]) {
    this.#label = label;
    // In a group of its own, Ctrl-C reaches only us, and is recorded as an abort, not as the
    // engine's death. Should we be killed outright, the engine sees its input close and quits.
    const child = spawn(command, args, { detached: process.platform !== "win32" });
    this.#child = child;
    if (running.size === 0) process.once("exit", killAll);
    running.add(child);

    let lastError = "";
    let lineBytes = 0;
    child.stderr.on("data", (chunk: Buffer) => (lastError = chunk.toString().trim().slice(-200)));
    child.stdout.on("data", (chunk: Buffer) => {
      lineBytes = chunk.includes("\n") ? 0 : lineBytes + chunk.length;
      if (lineBytes > MAX_LINE_BYTES) this.fail("wrote a line of more than 1 MB");
    });
    child.stdin.on("error", () => {}); // its exit is reported below
    createInterface({ input: child.stdout }).on("line", (line) => this.#waiter?.read(line.trim()));
    this.#gone = new Promise((resolve) => {
      const end = (problem: string): void => {
        this.fail(problem);
        running.delete(child);
        if (running.size === 0) process.off("exit", killAll);
        resolve();
      };
      child.once("error", (error) => end(`could not be started: ${error.message}`));
      child.once("exit", (code, signal) =>
        end(`exited with ${signal ?? `status ${code}`}${lastError && `: ${lastError}`}`),
      );
    });
  }

  get started(): boolean {
    return this.#child.pid !== undefined;
  }

  get busy(): boolean {
    return this.#waiter !== undefined;
  }

  /** Sends commands, then passes each line to `read` until that returns a value. */
  request<T>(
    commands: readonly string[],
    timeoutMs: number,
    read: (line: string) => T | undefined,
  ): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#fault) return reject(this.#fault);
      if (this.#waiter) return reject(new Error("the engine serves one request at a time"));
      const stalled = (): Fault =>
        this.fail(`stalled: no answer to "${commands.at(-1)}" in ${timeoutMs / 1000} s`);
      const timer = setTimeout(stalled, timeoutMs);
      const settle = (): void => {
        clearTimeout(timer);
        this.#waiter = undefined;
      };
      this.#waiter = {
        read(line) {
          const value = read(line);
          if (value === undefined) return;
          settle();
          resolve(value);
        },
        fail(fault) {
          settle();
          reject(fault);
        },
      };
      this.#child.stdin.write(`${commands.join("\n")}\n`);
    });
  }

  /** Ends the engine. Returns the first fault, which is the cause of any that follow. */
  fail(problem: string): Fault {
    if (!this.#fault) kill(this.#child);
    this.#fault ??= new Fault(`the engine ${this.#label} ${problem}`);
    this.#waiter?.fail(this.#fault);
    return this.#fault;
  }

  async close(): Promise<void> {
    const timer = setTimeout(() => this.fail("was closed"), this.#waiter ? 0 : QUIT_GRACE_MS);
    this.#child.stdin.end("quit\n");
    await this.#gone;
    clearTimeout(timer);
  }
}
