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
import { Fault, inputErrorAt, messageOf } from "../errors.ts";
import type { RunEvent } from "./events.ts";

const RUN_FILES = [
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
    throw inputErrorAt({ file: folder }, `already holds a run (${found}); choose another --out`);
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
  readonly #steps: number;
  readonly #episodes: number;

  constructor(out: string | undefined, command: string) {
    try {
      this.path = out ?? freshFolder(command);
      mkdirSync(this.path, { recursive: true });
      this.#steps = openSync(join(this.path, "steps.jsonl"), "ax");
      this.#episodes = openSync(join(this.path, "episodes.jsonl"), "ax");
    } catch (error) {
      throw inputErrorAt(
        { file: out ?? "runs" },
        `cannot make the run folder: ${messageOf(error)}`,
      );
    }
  }

  write(event: RunEvent): void {
    try {
      if (event.type === "start") this.#writeWhole("run.json", event.run);
      if (event.type === "step") appendFileSync(this.#steps, `${JSON.stringify(event.step)}\n`);
      if (event.type === "episode" && event.export)
        appendFileSync(join(this.path, event.export.file), event.export.text);
      if (event.type === "episode")
        appendFileSync(this.#episodes, `${JSON.stringify(event.episode)}\n`);
      if (event.type === "end") this.#writeWhole("summary.json", event.summary);
    } catch (error) {
      throw new Fault(`cannot write to ${this.path}: ${messageOf(error)}`);
    }
  }

  close(): void {
    closeSync(this.#steps);
    closeSync(this.#episodes);
  }

  #writeWhole(name: string, value: object): void {
    const file = join(this.path, name);
    writeFileSync(`${file}.partial`, `${JSON.stringify(value, null, 2)}\n`);
    renameSync(`${file}.partial`, file);
  }
}
