import { createHash } from "node:crypto";
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { xoroshiro128plusFromState } from "pure-rand/generator/xoroshiro128plus";
import { at } from "./errors.ts";

/** A stream of random numbers that depends on its labels alone, such as `("maze", seed, 37)`. */
export class Random {
  readonly #labels: readonly (string | number)[];
  #seeded: ReturnType<typeof xoroshiro128plusFromState> | undefined;

  constructor(...labels: readonly (string | number)[]) {
    this.#labels = labels;
  }

  /** Made on first use: most steps draw nothing. */
  get #generator(): ReturnType<typeof xoroshiro128plusFromState> {
    if (this.#seeded) return this.#seeded;
    const digest = createHash("sha256").update(JSON.stringify(this.#labels)).digest();
    this.#seeded = xoroshiro128plusFromState([0, 4, 8, 12].map((i) => digest.readInt32LE(i)));
    return this.#seeded;
  }

  /** Both ends are included. */
  int(min: number, max: number): number {
    return uniformInt(this.#generator, min, max);
  }

  /** From 0, included, to 1, excluded. */
  float(): number {
    return uniformFloat64(this.#generator);
  }

  pick<T>(items: readonly T[]): T {
    return at(items, this.int(0, items.length - 1));
  }

  /** `count` items without replacement, in random order. */
  sample<T>(items: readonly T[], count: number): T[] {
    const pool = [...items];
    for (let i = 0; i < count; i++) {
      const j = this.int(i, pool.length - 1);
      [pool[i], pool[j]] = [at(pool, j), at(pool, i)];
    }
    return pool.slice(0, count);
  }

  /** Undefined when no item has any weight. */
  pickWeighted<T>(items: readonly T[], weightOf: (item: T) => number): T | undefined {
    const weights = items.map(weightOf);
    let left = this.float() * weights.reduce((sum, weight) => sum + weight, 0);
    return items.find((_, i) => (left -= at(weights, i)) < 0);
  }
}

/** A short name for a value, equal for equal JSON. */
export function fingerprint(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}
