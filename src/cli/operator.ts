import { createInterface, type Interface } from "node:readline";
import type { Ask, Confirm } from "../runs/supervisor.ts";
import { say } from "./terminal.ts";

/** Lines that arrive this soon were typed before the question was shown. */
const TYPE_AHEAD_MS = 200;
const MAX_KEPT_LINES = 10_000;

/** Takes a line, or undefined at the end of the input. */
type Reader = (line: string | undefined) => void;

/** Asks on the terminal. Only `yes`, typed after the question, agrees to motion. */
export class TerminalOperator {
  #lines: Interface | undefined;
  #ended = false;
  #confirming: Reader | undefined;
  #asking: Reader | undefined;
  /** Lines that came while nothing was asked. They answer `ask`, so that its input can be piped. */
  readonly #kept: string[] = [];

  readonly confirm: Confirm = (request, signal) =>
    new Promise((resolve) => {
      say(`\n${request}`);
      if (this.#ended) return resolve(undefined);
      this.#listen();
      let isShown = false;
      const show = (): void => {
        isShown = true;
        say('Type "yes" to go on, or "no" to stop:');
      };
      const timer = setTimeout(show, TYPE_AHEAD_MS);
      this.#confirming = (line) => {
        if (line === undefined) return resolve(undefined);
        if (!isShown) return;
        const word = line.trim().toLowerCase();
        if (word === "yes" || word === "no") resolve(word === "yes");
        else show();
      };
      signal.addEventListener("abort", () => {
        clearTimeout(timer);
        this.#confirming = undefined;
      });
    });

  readonly ask: Ask = (request, signal) =>
    new Promise((resolve) => {
      say(`\n${request}`);
      if (this.#kept.length > 0 || this.#ended) return resolve(this.#kept.shift());
      this.#listen();
      const answer = (this.#asking = (line) => {
        this.#asking = undefined;
        signal.removeEventListener("abort", giveUp);
        resolve(line);
      });
      const giveUp = (): void => answer(undefined);
      signal.addEventListener("abort", giveUp);
    });

  close(): void {
    this.#lines?.close();
  }

  #listen(): void {
    // Not as a terminal: the kernel then still turns Ctrl-C into a signal.
    this.#lines ??= createInterface({ input: process.stdin, terminal: false })
      .on("line", (line) => {
        const reader = this.#confirming ?? this.#asking;
        if (reader) reader(line);
        else if (this.#kept.length < MAX_KEPT_LINES) this.#kept.push(line);
      })
      .once("close", () => {
        this.#ended = true;
        this.#confirming?.(undefined);
        this.#asking?.(undefined);
      });
  }
}
