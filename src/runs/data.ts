import { createWriteStream, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { z } from "zod";
import { Fault, InputError, inputErrorAt, messageOf } from "../core/errors.ts";
import { decimal, toggle, whole } from "../io/fields.ts";
import { setting, text } from "../io/flag-help.ts";
import { seedSetting } from "./settings.ts";

/** Settings that every `soda data` command shares. */
export const dataSettings = {
  examples: setting(whole(1, 1e9).default(10_000), { value: "n", text: "how many" }),
  retryShare: setting(decimal(0, 1).default(0.04), {
    value: "share",
    text: "share of examples that follow a refused answer",
  }),
  vocabulary: setting(toggle().default(false), {
    text: "write the words worth one token each, not examples",
  }),
  seed: seedSetting,
  out: setting(text().optional(), {
    value: "file",
    text: "a new JSONL file (default: standard output)",
  }),
};

export type DataSettings = z.output<z.ZodObject<typeof dataSettings>>;
export type Rows = Iterable<object> | AsyncIterable<object>;

const CHUNK_CHARACTERS = 65_536;

async function* chunksOf(rows: Rows): AsyncGenerator<string> {
  let chunk = "";
  for await (const row of rows) {
    chunk += `${JSON.stringify(row)}\n`;
    if (chunk.length < CHUNK_CHARACTERS) continue;
    yield chunk;
    chunk = "";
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

/** Streams rows as JSONL in constant memory. A reader that stops early is no error. */
export async function writeRows(
  rows: Rows,
  out: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  const destination = out === undefined ? process.stdout : createFile(out);
  await pipeline(chunksOf(rows), destination, { signal }).catch((error: unknown) => {
    if (signal.aborted || (error as NodeJS.ErrnoException).code === "EPIPE") return;
    if (error instanceof InputError || error instanceof Fault) throw error;
    throw new Fault(`cannot write to ${out ?? "standard output"}: ${messageOf(error)}`);
  });
}
