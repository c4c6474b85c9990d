import { closeSync, constants, fstatSync, openSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { tryLock } from "fs-native-extensions";
import { inputErrorAt } from "../core/errors.ts";

/**
 * Marks a run folder as being written, and returns the way to let go. The operating system holds
 * the lock, and releases it however the process ends, so a file that is left behind means nothing.
 */
export function lockRun(folder: string): () => void {
  const file = join(folder, "run.lock");
  for (;;) {
    const descriptor = openSync(file, constants.O_RDWR | constants.O_CREAT);
    if (!tryLock(descriptor)) {
      closeSync(descriptor);
      throw inputErrorAt({ file: folder }, "another process is still writing this run");
    }
    // The last holder may have removed the file between our opening it and locking it.
    if (statSync(file, { throwIfNoEntry: false })?.ino === fstatSync(descriptor).ino)
      return () => {
        rmSync(file, { force: true });
        closeSync(descriptor);
      };
    closeSync(descriptor);
  }
}
