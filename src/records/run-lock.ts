import { readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { inputErrorAt } from "../core/errors.ts";

const heldHere = new Set<string>();

interface Holder {
  readonly pid: number;
  readonly host: string;
}

function holderOf(file: string): Holder | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch {
    return undefined; // none, or one that a full disk left empty
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Marks a run folder as being written. A dead process's mark is taken over. Returns the way to let go. */
export function lockRun(folder: string): () => void {
  const file = join(realpathSync(folder), "run.lock");
  const holder = holderOf(file);
  if (holder && holder.host !== hostname()) {
    throw inputErrorAt(
      { file: folder },
      `a process on ${holder.host} may be writing this run; if it has ended, delete run.lock`,
    );
  }
  // In a container, a restarted process often has its dead predecessor's id.
  if (holder && (holder.pid === process.pid ? heldHere.has(file) : isAlive(holder.pid))) {
    throw inputErrorAt({ file: folder }, `process ${holder.pid} is still writing this run`);
  }
  rmSync(file, { force: true });
  writeFileSync(file, JSON.stringify({ pid: process.pid, host: hostname() }), { flag: "wx" });
  heldHere.add(file);
  return () => {
    heldHere.delete(file);
    rmSync(file, { force: true });
  };
}
