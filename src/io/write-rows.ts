import { createWriteStream, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import { Fault, InputError, inputErrorAt, messageOf } from "../core/errors.ts";

/** An object is written as a line of JSON, and text as the line that it is. */
export type Rows = Iterable<object | string> | AsyncIterable<object | string>;

const CHUNK_CHARACTERS = 65_536;
const CHUNK_MS = 50;

/** A stop ends the rows and not the stream, so that what is written ends with a whole line. */
async function* chunksOf(rows: Rows, signal: AbortSignal): AsyncGenerator<string> {
  let [chunk, since] = ["", performance.now()];
  for await (const row of rows) {
    chunk += `${typeof row === "string" ? row : JSON.stringify(row)}\n`;
    if (chunk.length < CHUNK_CHARACTERS && performance.now() - since < CHUNK_MS) continue;
    yield chunk;
    // Making rows and writing to a file never wait, so no signal would be heard without this.
    await setImmediate();
    if (signal.aborted) return;
    [chunk, since] = ["", performance.now()];
  }
  yield chunk;
}

function createFile(file: string): Writable {
  try {
    mkdirSync(dirname(file), { recursive: true });
    return createWriteStream(file, { fd: openSync(file, "wx") });
  } catch (error) {
    const exists = (error as NodeJS.ErrnoException).code === "EEXIST";
    throw inputErrorAt(
      { file },
      exists ? "already exists; choose another --out" : messageOf(error),
    );
  }
}

/** Streams rows in constant memory. A reader that stops early is no error. */
export async function writeRows(
  rows: Rows,
  out: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  const destination = out === undefined ? process.stdout : createFile(out);
  await pipeline(chunksOf(rows, signal), destination).catch((error: unknown) => {
    if (signal.aborted || (error as NodeJS.ErrnoException).code === "EPIPE") return;
    if (error instanceof InputError || error instanceof Fault) throw error;
    throw new Fault(`cannot write to ${out ?? "standard output"}: ${messageOf(error)}`);
  });
}
