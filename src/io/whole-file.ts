import { renameSync, rmSync, writeFileSync } from "node:fs";
import { Fault, messageOf } from "../core/errors.ts";

export const isDiskFull = (error: unknown): boolean =>
  ["ENOSPC", "EDQUOT"].includes((error as NodeJS.ErrnoException).code ?? "");

function failure(file: string, error: unknown): Error {
  if (error instanceof Error && !("syscall" in error)) return error;
  const cause = isDiskFull(error) ? "the disk is full" : messageOf(error);
  return new Fault(`cannot write to ${file}: ${cause}`);
}

/** Runs a write to `file`. A refusal by the system becomes a Fault that names the file and the cause. */
export function writing<Result>(file: string, write: () => Result): Result {
  try {
    return write();
  } catch (error) {
    throw failure(file, error);
  }
}

/** The file appears whole or not at all, and an older one stays until then. */
export function writeWhole(file: string, text: string): void {
  const partial = `${file}.partial`;
  try {
    writing(file, () => {
      writeFileSync(partial, text);
      renameSync(partial, file);
    });
  } finally {
    rmSync(partial, { force: true });
  }
}

/** The same for a file that `write` streams to the path that it is given. */
export async function streamWhole(
  file: string,
  write: (path: string) => Promise<void>,
): Promise<void> {
  const partial = `${file}.partial`;
  const discard = (): void => rmSync(partial, { force: true });
  process.once("exit", discard);
  try {
    await write(partial);
    renameSync(partial, file);
  } catch (error) {
    throw failure(file, error);
  } finally {
    process.off("exit", discard);
    discard();
  }
}
