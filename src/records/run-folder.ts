import { appendFileSync, closeSync, mkdirSync, openSync, statSync } from "node:fs";
import { join } from "node:path";
import { Fault, InputError, inputErrorAt, messageOf } from "../core/errors.ts";
import { isDiskFull, writeWhole, writing } from "../io/whole-file.ts";
import { lockRun } from "./run-lock.ts";

export const LOGS = ["steps.jsonl", "episodes.jsonl"];

const RUN_FILES = ["sweep.json", "run.json", ...LOGS, "summary.json", "baseline"];

/** `more` are the task's own files. An empty file holds nothing that could be lost. */
export function refuseExistingRun(folder: string, more: readonly string[] = []): void {
  const isFilled = (name: string): boolean => {
    try {
      const stats = statSync(join(folder, name));
      return stats.isDirectory() || stats.size > 0;
    } catch {
      return false;
    }
  };
  const found = [...RUN_FILES, ...more].find(isFilled);
  if (found)
    throw inputErrorAt(
      { file: folder },
      `already holds a run (${found}); choose another --out, or finish it with \`soda resume\``,
    );
}

/** A folder under `runs/`, named for the task and the time in UTC, that no other run has. */
function freshFolder(task: string): string {
  mkdirSync("runs", { recursive: true });
  const stamp = new Date().toISOString().slice(0, 19).replaceAll(":", "-");
  for (let copy = 1; ; copy++) {
    const folder = join("runs", `${task}-${stamp}${copy > 1 ? `-${copy}` : ""}`);
    if (mkdirSync(folder, { recursive: true }) !== undefined) return folder;
  }
}

/**
 * The record of a run, locked until it is closed. Each line reaches the operating system before the
 * run goes on. A folder holds a run from the moment that its first file has been written whole, so
 * it can always be either resumed or started again.
 */
export class RunFolder {
  readonly path: string;
  readonly #unlock: () => void;
  /** Opened on first use: recovering a run replaces its files. */
  readonly #logs = new Map<string, number>();

  constructor(out: string | undefined, task: string) {
    try {
      this.path = out ?? freshFolder(task);
      mkdirSync(this.path, { recursive: true });
      this.#unlock = lockRun(this.path);
    } catch (error) {
      if (error instanceof InputError) throw error;
      if (isDiskFull(error)) throw new Fault(`cannot make ${out ?? "runs"}: the disk is full`);
      throw inputErrorAt(
        { file: out ?? "runs" },
        `cannot make the run folder: ${messageOf(error)}`,
      );
    }
  }

  append(name: string, text: string): void {
    const file = `${this.path}/${name}`;
    writing(file, () => {
      const log = this.#logs.get(name) ?? openSync(file, "a");
      this.#logs.set(name, log);
      appendFileSync(log, text);
    });
  }

  appendRows(name: string, rows: readonly object[]): void {
    this.append(name, asLines(rows));
  }

  /** The file appears whole or not at all. A `.jsonl` file takes a list of rows. */
  write(name: string, value: object): void {
    const text = name.endsWith(".jsonl")
      ? asLines(value as readonly object[])
      : `${JSON.stringify(value, null, 2)}\n`;
    writeWhole(join(this.path, name), text);
  }

  close(): void {
    for (const log of this.#logs.values()) closeSync(log);
    this.#unlock();
  }
}

const asLines = (rows: readonly object[]): string =>
  rows.map((row) => `${JSON.stringify(row)}\n`).join("");
