import { setImmediate } from "node:timers/promises";
import type { LlamaContext, LlamaModel, Token } from "node-llama-cpp";
import { at, Fault, messageOf } from "../../core/errors.ts";
import { type NativeContext, type NativeSampler, nativeContext } from "./addon.ts";
import { type Layout, planBatch, type Reading, type Slice, sizeOf } from "./batch.ts";
import { Checkpoints } from "./checkpoints.ts";
import { Chooser, type Outputs } from "./chooser.ts";
import type { Pace } from "./pace.ts";

export interface Pass extends Reading {
  /** Greedy when left out. */
  readonly sampler?: NativeSampler | undefined;
  /** Heeded between the pieces of a long prompt. */
  readonly signal?: AbortSignal | undefined;
}

interface Job extends Pass {
  position: number;
  tokens: readonly Token[];
  readonly resolve: (chosen: Token[]) => void;
  readonly reject: (error: unknown) => void;
}

const failure = (error: unknown): Fault => new Fault(`llama.cpp failed: ${messageOf(error)}`);

/** Part of its state sums up all that it has read, and cannot be wound back. Hybrids count. */
export const isRecurrent = ({ fileInsights }: LlamaModel): boolean =>
  fileInsights.isRecurrent || fileInsights.isHybrid;

/** One llama.cpp context. Passes that are waiting together go through the model as one batch. */
export class Decoder {
  readonly context: LlamaContext;
  readonly isRecurrent: boolean;
  readonly #native: NativeContext;
  readonly #checkpoints: Checkpoints;
  readonly #chooser: Chooser;
  readonly #layout: Layout;
  /** What counts of each sequence. Wrong guesses and filler stay after that until its next pass. */
  readonly #lengths: number[];
  /** By sequence, oldest first. */
  readonly #waiting = new Map<number, Job>();
  /** Changes to a sequence, which must not overlap a pass or each other. */
  #chores: (() => Promise<void>)[] = [];
  #working: Promise<void> | undefined;
  #closed = false;
  /** Time spent in llama.cpp so far. */
  busyMs = 0;

  constructor(context: LlamaContext, pace: Pace) {
    this.context = context;
    this.isRecurrent = isRecurrent(context.model);
    this.#native = nativeContext(context);
    this.#checkpoints = new Checkpoints(context);
    this.#chooser = new Chooser(context.model, this.#native);
    this.#lengths = Array<number>(context.totalSequences).fill(0);
    const lengths = this.isRecurrent ? undefined : this.#lengths;
    this.#layout = { ...pace, contextSize: context.contextSize, lengths };
  }

  /**
   * The model's own choices, up to and with the first that departs from the guess. The sequence then
   * holds all but the last of them. It has one pass at a time.
   */
  run({ sequence, position, tokens, guess, sampler, signal }: Pass): Promise<Token[]> {
    if (this.#closed) return Promise.reject(new Fault("the model is closed"));
    return new Promise((resolve, reject) => {
      const job = { sequence, position, tokens, guess, sampler, signal, resolve, reject };
      this.#waiting.set(sequence, job);
      this.#wake();
    });
  }

  /** Cuts a recurrent model's sequence to `length` tokens, or else to its last checkpoint before. Gives what is left. */
  rewind(sequence: number, length: number): Promise<number> {
    return this.#betweenPasses(() => {
      this.#checkpoints.dropAfter(sequence, length);
      const isCut = this.#native.removeTokenCellsFromSequence(sequence, length, -1);
      return isCut ? length : this.#checkpoints.restore(sequence);
    });
  }

  /** Lets a sequence, which holds `length` tokens, be rewound to there. */
  checkpoint(sequence: number, length: number): Promise<void> {
    return this.#betweenPasses(() => this.#checkpoints.take(sequence, length));
  }

  /** `tokens` are all that the sequence holds. */
  save(sequence: number, tokens: readonly Token[], file: string): Promise<unknown> {
    return this.#betweenPasses(() => {
      this.#trim(sequence, tokens.length);
      return this.#native.saveSequenceStateToFile(file, sequence, Uint32Array.from(tokens));
    });
  }

  /** Replaces what a sequence holds with what any context of this model saved. */
  load(sequence: number, file: string): Promise<void> {
    return this.#betweenPasses(async () => {
      this.#lengths[sequence] = 0;
      const { contextSize } = this.context;
      const tokens = await this.#native.loadSequenceStateFromFile(file, sequence, contextSize);
      this.#lengths[sequence] = tokens.length;
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#working;
    this.#chooser.dispose();
    this.#checkpoints.dispose();
  }

  #betweenPasses<Result>(chore: () => Result | Promise<Result>): Promise<Result> {
    if (this.#closed) return Promise.reject(new Fault("the model is closed"));
    return new Promise((resolve, reject) => {
      this.#chores.push(async () => {
        try {
          resolve(await chore());
        } catch (error) {
          reject(failure(error));
        }
      });
      this.#wake();
    });
  }

  #wake(): void {
    this.#working ??= Promise.resolve().then(() => this.#work());
  }

  async #work(): Promise<void> {
    const isShared = this.context.totalSequences > 1;
    do {
      if (this.#chores.length > 0) await this.#doChores();
      if (isShared) await this.#gather();
      for (const { sequence, signal, reject } of this.#waiting.values())
        if (signal?.aborted && this.#waiting.delete(sequence)) reject(signal.reason);
      if (this.#waiting.size === 0) continue;
      const slices = planBatch([...this.#waiting.values()], this.#layout);
      const jobs = slices.map((slice) => this.#jobOf(slice));
      try {
        const since = performance.now();
        const chosen = await this.#decode(slices, jobs);
        this.busyMs += performance.now() - since;
        for (const [i, job] of jobs.entries())
          if (job) this.#settle(job, at(slices, i), at(slices, i).draft ? chosen.shift() : []);
      } catch (error) {
        for (const job of jobs)
          if (job && this.#waiting.delete(job.sequence)) job.reject(failure(error));
      }
    } while (this.#waiting.size + this.#chores.length > 0);
    this.#working = undefined;
  }

  #jobOf({ sequence, isFiller }: Slice): Job | undefined {
    return isFiller ? undefined : this.#waiting.get(sequence);
  }

  #settle(job: Job, { tokens }: Slice, chosen: Token[] = []): void {
    job.position += tokens.length;
    job.tokens = job.tokens.slice(tokens.length);
    this.#lengths[job.sequence] = job.position + Math.max(0, chosen.length - 1);
    if (job.tokens.length > 0) return;
    this.#waiting.delete(job.sequence);
    job.resolve(chosen);
  }

  /** Lets the sessions that were just answered, and those between two steps, join the batch. */
  async #gather(): Promise<void> {
    for (let turn = 0; turn < 3 && this.#waiting.size < this.context.totalSequences; turn++) {
      await setImmediate();
      await this.#doChores();
    }
  }

  async #doChores(): Promise<void> {
    for (const chore of this.#chores.splice(0)) await chore();
  }

  #trim(sequence: number, length: number): void {
    this.#lengths[sequence] = length;
    if (!this.isRecurrent) this.#native.removeTokenCellsFromSequence(sequence, length, -1);
  }

  async #decode(slices: readonly Slice[], jobs: readonly (Job | undefined)[]): Promise<Token[][]> {
    const native = this.#native;
    native.initBatch(slices.reduce((sum, slice) => sum + sizeOf(slice), 0));
    const outputs: Outputs[] = [];
    for (const [i, { sequence, position, tokens, draft }] of slices.entries()) {
      this.#trim(sequence, position);
      const wanted = new Uint32Array(draft ? draft.length + 1 : 0);
      for (let n = 0; n < wanted.length; n++) wanted[n] = tokens.length - 1 + n;
      const all = new Uint32Array(draft ? tokens.concat(draft) : tokens);
      const places = native.addToBatch(sequence, position, all, wanted);
      if (draft) outputs.push({ places, draft, sampler: jobs[i]?.sampler });
    }
    await native.decodeBatch();
    return this.#chooser.choose(outputs, slices.length > 1);
  }
}
