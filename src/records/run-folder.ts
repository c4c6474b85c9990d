import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { Fault, InputError, inputErrorAt, messageOf } from "../core/errors.ts";
import type { RunEvent } from "../runs/events.ts";
import { lockRun } from "./run-lock.ts";

export const LOGS = ["steps.jsonl", "episodes.jsonl"];

const RUN_FILES = [
  "sweep.json",
  "run.json",
  "episodes.jsonl",
  "steps.jsonl",
  "summary.json",
  "games.pgn",
  "baseline",
];

export function refuseExistingRun(folder: string): void {
  const found = RUN_FILES.find((name) => existsSync(join(folder, name)));
  if (found)
    throw inputErrorAt(
      { file: folder },
      `already holds a run (${found}); choose another --out, or finish it with \`soda resume\``,
    );
}

/** A folder under `runs/`, named for the command and the time in UTC, that no other run has. */
function freshFolder(command: string): string {
  mkdirSync("runs", { recursive: true });
  const stamp = new Date().toISOString().slice(0, 19).replaceAll(":", "-");
  for (let copy = 1; ; copy++) {
    const folder = join("runs", `${command}-${stamp}${copy > 1 ? `-${copy}` : ""}`);
    if (mkdirSync(folder, { recursive: true }) !== undefined) return folder;
  }
}

/** The record of a run. Each line reaches the operating system before the run goes on. */
export class RunFolder {
  readonly path: string;
  readonly #unlock: () => void;
  /** Opened on first use: recovering a run replaces its files. */
  readonly #logs = new Map<string, number>();

  /** Only one process can create the `fresh` files, so two never start a run in one folder. */
  constructor(out: string | undefined, command: string, fresh: readonly string[]) {
    try {
      this.path = out ?? freshFolder(command);
      mkdirSync(this.path, { recursive: true });
      for (const name of fresh) writeFileSync(join(this.path, name), "", { flag: "wx" });
      this.#unlock = lockRun(this.path);
    } catch (error) {
      if (error instanceof InputError) throw error;
      throw inputErrorAt(
        { file: out ?? "runs" },
        `cannot make the run folder: ${messageOf(error)}`,
      );
    }
  }

  write(event: RunEvent): void {
    if (event.type === "step") this.appendRow("steps.jsonl", event.step);
    if (event.type === "episode") {
      if (event.export) this.#append(event.export.file, event.export.text);
      this.appendRow("episodes.jsonl", event.episode);
    }
    if (event.type === "end") this.writeJson("summary.json", event.summary);
  }

  appendRow(name: string, row: object): void {
    this.#append(name, `${JSON.stringify(row)}\n`);
  }

  /** The file appears whole or not at all. */
  writeJson(name: string, value: object): void {
    const file = join(this.path, name);
    this.#orFault(() => {
      writeFileSync(`${file}.partial`, `${JSON.stringify(value, null, 2)}\n`);
      renameSync(`${file}.partial`, file);
    });
  }

  close(): void {
    for (const log of this.#logs.values()) closeSync(log);
    this.#unlock();
  }

  #append(name: string, text: string): void {
    this.#orFault(() => {
      const log = this.#logs.get(name) ?? openSync(join(this.path, name), "a");
      this.#logs.set(name, log);
      appendFileSync(log, text);
    });
  }

  #orFault(write: () => void): void {
    try {
      write();
    } catch (error) {
      throw new Fault(`cannot write to ${this.path}: ${messageOf(error)}`);
    }
  }
}
