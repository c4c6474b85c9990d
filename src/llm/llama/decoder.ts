import { setImmediate } from "node:timers/promises";
import type { LlamaContext, Token } from "node-llama-cpp";
import { at, Fault, messageOf } from "../../core/errors.ts";
import { createSampler, type NativeContext, type NativeSampler, nativeContext } from "./addon.ts";
import { Checkpoints } from "./checkpoints.ts";

export const BATCH_TOKENS = 512;

export interface Pass {
  readonly sequence: number;
  /** Where `tokens` start. Whatever the sequence holds from there on must have been cut. */
  readonly position: number;
  readonly tokens: readonly Token[];
  /** How many of the last tokens get a successor. All but the first of them are a draft. */
  readonly outputs: number;
  /** Greedy when left out. */
  readonly sampler?: NativeSampler | undefined;
}

interface Job extends Pass {
  readonly resolve: (chosen: Token[]) => void;
  readonly reject: (error: Error) => void;
}

const failure = (error: unknown): Fault => new Fault(`llama.cpp failed: ${messageOf(error)}`);

/** One llama.cpp context. Passes that are waiting together go through the model as one batch. */
export class Decoder {
  readonly context: LlamaContext;
  /** Part of its state sums up all that it has read, and cannot be wound back. Hybrids count. */
  readonly isRecurrent: boolean;
  readonly #native: NativeContext;
  readonly #checkpoints: Checkpoints;
  readonly #greedy: NativeSampler[] = [];
  #waiting: Job[] = [];
  /** Changes to a sequence, which must not overlap a pass or each other. */
  #chores: (() => Promise<void>)[] = [];
  #working: Promise<void> | undefined;
  #closed = false;
  /** Time spent in llama.cpp so far. */
  busyMs = 0;

  constructor(context: LlamaContext) {
    this.context = context;
    const { isRecurrent, isHybrid } = context.model.fileInsights;
    this.isRecurrent = isRecurrent || isHybrid;
    this.#native = nativeContext(context);
    this.#checkpoints = new Checkpoints(context);
  }

  /** The model's own choices, up to and with the first that departs from the draft. */
  run(pass: Pass): Promise<Token[]> {
    if (this.#closed) return Promise.reject(new Fault("the model is closed"));
    return new Promise((resolve, reject) => {
      this.#waiting.push({ ...pass, resolve, reject });
      this.#working ??= this.#work();
    });
  }

  /** Cuts a sequence to `length` tokens, or else to its last checkpoint before. Gives what is left. */
  async cut(sequence: number, length: number): Promise<number> {
    const isCut = (): boolean =>
      this.#closed || this.#native.removeTokenCellsFromSequence(sequence, length, -1);
    if (!this.#working && !this.isRecurrent && isCut()) return length;
    return this.#betweenPasses(() => {
      this.#checkpoints.dropAfter(sequence, length);
      return isCut() ? length : this.#checkpoints.restore(sequence);
    });
  }

  /** Lets a sequence, which holds `length` tokens, be cut back to there. */
  checkpoint(sequence: number, length: number): Promise<void> {
    return this.#betweenPasses(() => this.#checkpoints.take(sequence, length));
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#working;
    for (const sampler of this.#greedy) sampler.dispose();
    this.#checkpoints.dispose();
  }

  #betweenPasses<Result>(chore: () => Result | Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#chores.push(async () => {
        try {
          resolve(await chore());
        } catch (error) {
          reject(failure(error));
        }
      });
      this.#working ??= this.#work();
    });
  }

  async #work(): Promise<void> {
    const isShared = this.context.totalSequences > 1;
    do {
      if (this.#chores.length > 0) await this.#doChores();
      if (isShared) await this.#gather();
      let room = BATCH_TOKENS;
      const batch = new Set(this.#waiting.filter(({ tokens }) => (room -= tokens.length) >= 0));
      this.#waiting = this.#waiting.filter((job) => !batch.has(job));
      // llama.cpp computes sequences together only where their numbers follow each other.
      const jobs = [...batch].sort((a, b) => a.sequence - b.sequence);
      if (jobs.length === 0) continue;
      const since = performance.now();
      try {
        const chosen = await this.#decode(jobs);
        for (const [i, job] of jobs.entries()) job.resolve(at(chosen, i));
      } catch (error) {
        for (const job of jobs) job.reject(failure(error));
      }
      this.busyMs += performance.now() - since;
    } while (this.#waiting.length + this.#chores.length > 0);
    this.#working = undefined;
  }

  /** Lets the sessions that were just answered, and those between two steps, join the batch. */
  async #gather(): Promise<void> {
    for (let turn = 0; turn < 3 && this.#waiting.length < this.context.totalSequences; turn++) {
      await setImmediate();
      await this.#doChores();
    }
  }

  async #doChores(): Promise<void> {
    for (const chore of this.#chores.splice(0)) await chore();
  }

  async #decode(jobs: readonly Job[]): Promise<Token[][]> {
    const native = this.#native;
    native.initBatch(jobs.reduce((size, { tokens }) => size + tokens.length, 0));
    const outputs = jobs.map(({ sequence, position, tokens, outputs: count }) => {
      const wanted = Uint32Array.from({ length: count }, (_, i) => tokens.length - count + i);
      return native.addToBatch(sequence, position, Uint32Array.from(tokens), wanted);
    });
    await native.decodeBatch();

    let used = 0;
    const greedy = (output: number): Promise<Token | -1> =>
      native.sampleToken(
        output,
        (this.#greedy[used++] ??= createSampler(this.context.model, { temperature: 0 })),
      );
    // The first read puts a mixed batch's outputs in order, so it must not race with another.
    const first = outputs.find((places) => places.length > 0)?.[0];
    if (jobs.length > 1 && first !== undefined) await greedy(first);
    return Promise.all(
      jobs.map(async ({ tokens, sampler }, i) => {
        const places = at(outputs, i);
        // A sampler with a state sees only the positions that count, in order.
        const atOnce = sampler ? undefined : await Promise.all(Array.from(places, greedy));
        const chosen: Token[] = [];
        for (const [n, place] of places.entries()) {
          const token = sampler ? await native.sampleToken(place, sampler) : (atOnce?.[n] ?? -1);
          if (token === -1) throw new Error("no token could be sampled");
          chosen.push(token);
          if (token !== tokens[tokens.length - places.length + n + 1]) break;
        }
        return chosen;
      }),
    );
  }
}
