/**
 * The trainer's data: `soda data token-feed` reads a request as JSON, and streams packed batches.
 *
 * Each frame opens with two 32-bit counts, of examples and of those skipped as too long, and a
 * batch's buffer follows. A first count of -1 says that all the rest is an error message.
 */

import type { Readable, Writable } from "node:stream";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { at, InputError } from "../../core/errors.ts";
import { Random } from "../../core/random.ts";
import { type Encoded, encode } from "./encode.ts";
import { type Batch, pack } from "./pack.ts";
import { endless } from "./sources.ts";
import { tokenizerOf } from "./tokenizer.ts";

const count = z.int().min(1);
const requestSchema = z.strictObject({
  words: z.array(z.tuple([z.string(), z.int()])),
  bytes: z.array(z.int()).length(256),
  sources: z.array(
    z.object({ name: z.string(), argv: z.array(z.string()).optional(), weight: z.number() }),
  ),
  seed: z.string(),
  shuffle: count,
  rows: count,
  rowTokens: count,
  shareOpenings: z.boolean(),
});

export type FeedRequest = z.output<typeof requestSchema>;

/** Mixes the sources by weight, and shuffles their examples through a pool. */
export function batchesOf(request: FeedRequest): AsyncGenerator<Batch, never> {
  const tokenize = tokenizerOf(request);
  const random = new Random("token feed", request.seed);
  const sources = request.sources.map((source) => ({
    weight: source.weight,
    stream: endless(source, (row) => encode(row, tokenize), random),
  }));
  const pool: Encoded[] = [];
  return pack(async () => {
    while (pool.length < request.shuffle) {
      const { stream } = random.pickWeighted(sources, ({ weight }) => weight) ?? at(sources, 0);
      pool.push((await stream.next()).value);
    }
    const index = random.int(0, pool.length - 1);
    const example = at(pool, index);
    pool[index] = at(pool, pool.length - 1);
    pool.pop();
    return example;
  }, request);
}

const counts = (...values: number[]): Buffer => Buffer.from(Int32Array.from(values).buffer);

async function* framesOf(request: FeedRequest): AsyncGenerator<Buffer> {
  try {
    for await (const { examples, tooLong, buffer } of batchesOf(request))
      yield Buffer.concat([counts(examples, tooLong), Buffer.from(buffer)]);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    yield Buffer.concat([counts(-1, 0), Buffer.from(error.message)]);
  }
}

/** Ends when the reader goes, or after an error's frame. */
export async function feed(input: Readable, output: Writable): Promise<void> {
  const { data: request } = requestSchema.safeParse(await json(input).catch(() => undefined));
  if (!request) throw new InputError("token-feed serves only the trainer of its own version");
  await pipeline(framesOf(request), output).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}
