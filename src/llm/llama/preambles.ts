/**
 * Lets one sequence evaluate the opening that several prompts share, and copies the result to the
 * others. node-llama-cpp copies a sequence only by way of a file, which lasts until they have read it.
 */
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Token } from "node-llama-cpp";

/** A shorter one is evaluated sooner than it is copied. */
const MIN_TOKENS = 64;

export interface Holder {
  evaluate(): Promise<unknown>;
  save(file: string): Promise<unknown>;
  load(file: string): Promise<void>;
}

interface Waiter {
  readonly holder: Holder;
  readonly settle: (isCopied: boolean) => void;
}

async function copy(from: Holder, waiters: readonly Waiter[]): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "soda-preamble-"));
  try {
    const file = join(folder, "state");
    await from.save(file);
    const loads = await Promise.allSettled(waiters.map(({ holder }) => holder.load(file)));
    for (const [i, { settle }] of waiters.entries()) settle(loads[i]?.status === "fulfilled");
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export class Preambles {
  /** For each one that is being evaluated, the others that want it. */
  readonly #waiters = new Map<string, Waiter[]>();

  /** Makes an empty sequence hold `tokens`. True where it was spared the work. */
  async provide(tokens: readonly Token[], holder: Holder): Promise<boolean> {
    const key = tokens.join();
    const others = this.#waiters.get(key);
    if (others && (await new Promise((settle) => others.push({ holder, settle })))) return true;
    const waiters: Waiter[] = [];
    if (!others && tokens.length >= MIN_TOKENS) this.#waiters.set(key, waiters);
    try {
      await holder.evaluate().finally(() => others ?? this.#waiters.delete(key));
      // Without room for the file, each evaluates it for itself.
      if (waiters.length > 0) await copy(holder, waiters).catch(() => {});
    } finally {
      for (const { settle } of waiters) settle(false);
    }
    return false;
  }
}
