import { createInterface, type Interface } from "node:readline";
import type { Confirm } from "../runs/supervisor.ts";
import { say } from "./terminal.ts";

/** Lines that arrive this soon were typed before the question was shown. */
const TYPE_AHEAD_MS = 200;

/** Asks on the terminal. Only `yes`, typed after the question, agrees. */
export class TerminalOperator {
  #lines: Interface | undefined;
  #ended = false;

  readonly confirm: Confirm = (request, signal) =>
    new Promise((resolve) => {
      say(`\n${request}`);
      if (this.#ended) return resolve(undefined);
      // Not as a terminal: the kernel then still turns Ctrl-C into a signal.
      this.#lines ??= createInterface({ input: process.stdin, terminal: false }).once(
        "close",
        () => (this.#ended = true),
      );
      const lines = this.#lines;
      const ask = (): void => say('Type "yes" to go on, or "no" to stop:');
      const onLine = (line: string): void => {
        const word = line.trim().toLowerCase();
        if (word === "yes" || word === "no") resolve(word === "yes");
        else ask();
      };
      const onClose = (): void => resolve(undefined);
      const timer = setTimeout(() => {
        lines.on("line", onLine);
        ask();
      }, TYPE_AHEAD_MS);
      lines.once("close", onClose);
      signal.addEventListener("abort", () => {
        clearTimeout(timer);
        lines.off("line", onLine).off("close", onClose);
      });
    });

  close(): void {
    this.#lines?.close();
  }
}
