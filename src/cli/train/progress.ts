/** Shows the trainer's JSON lines on standard error: as a bar, or in a log as a line now and then. */

import { say } from "../terminal.ts";

const BAR_WIDTH = 16;
const LOG_EVERY_MS = 30_000;

/** `share` is how much of the work is done, from 0 to 1. */
export type LogLine = Readonly<Record<string, number>> & { readonly share: number };

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

const FIGURES: Readonly<Record<string, (value: number) => string>> = {
  megabytes: (n) => `${n.toFixed(0)} MB downloaded`,
  step: (n) => `step ${n}`,
  loss: (n) => `loss ${+n.toPrecision(3)}`,
  exact_replies: (n) => `${percent(n)} of replies exact`,
  mean_token_accuracy: (n) => `${percent(n)} of tokens right`,
  accuracy: (n) => `${percent(n)} of answers right`,
  reward: (n) => `reward ${n.toFixed(2)}`,
};

export function figuresOf(line: LogLine): string[] {
  return Object.entries(FIGURES).flatMap(([key, show]) =>
    typeof line[key] === "number" ? show(line[key]) : [],
  );
}

export function timeInWords(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function logLineOf(text: string): LogLine | undefined {
  try {
    // Python writes a loss that has blown up as a bare NaN, which is not JSON.
    const line = JSON.parse(text.replace(/: (NaN|-?Infinity)\b/g, ': "$1"'), (_, value) =>
      /^(NaN|-?Infinity)$/.test(value) ? Number(value) : value,
    );
    return typeof line?.share === "number" ? line : undefined;
  } catch {
    return undefined;
  }
}

export class TrainingProgress {
  last: LogLine | undefined;
  readonly #isLive = process.stderr.isTTY;
  /** The pace is taken from here on, which leaves out start-up and what an earlier sitting did. */
  #first: { readonly share: number; readonly atMs: number } | undefined;
  #shownAtMs = -Infinity;

  /** False for text that is no line of progress. */
  take(text: string, atMs = performance.now()): boolean {
    const line = logLineOf(text);
    if (!line) return false;
    this.last = line;
    const share = Math.min(line.share, 1);
    const first = (this.#first ??= { share, atMs });
    if (!this.#isLive && share < 1 && atMs - this.#shownAtMs < LOG_EVERY_MS) return true;
    this.#shownAtMs = atMs;
    const secondsLeft = ((atMs - first.atMs) / 1000 / (share - first.share)) * (1 - share);
    const left = share > first.share && share < 1 ? [`${timeInWords(secondsLeft)} left`] : [];
    const words = [`${Math.floor(100 * share)}%`, ...left, ...figuresOf(line)].join(", ");
    if (!this.#isLive) say(words);
    else {
      const bar = "#".repeat(BAR_WIDTH * share).padEnd(BAR_WIDTH, "-");
      const shown = `[${bar}] ${words}`.slice(0, (process.stderr.columns || 80) - 1);
      process.stderr.write(`\r\x1b[K${shown}`);
    }
    return true;
  }

  say(text: string): void {
    this.end();
    say(text);
  }

  end(): void {
    if (this.#isLive) process.stderr.write("\r\x1b[K");
  }
}
