import type { LlamaContext } from "node-llama-cpp";
import { createCheckpoint, type NativeCheckpoint, nativeContext } from "./addon.ts";

/** For each sequence. One holds a whole recurrent state, which is tens of megabytes in a 4B model. */
const MAX_CHECKPOINTS = 4;

interface Checkpoint {
  readonly length: number;
  readonly state: NativeCheckpoint;
}

/** The places to which a recurrent model's sequences can go back. No pass may be under way. */
export class Checkpoints {
  readonly #context: LlamaContext;
  /** By sequence, shortest first. */
  readonly #taken: Checkpoint[][] = [];

  constructor(context: LlamaContext) {
    this.#context = context;
  }

  /** The first is the preamble's, so it is the second that makes room. */
  async take(sequence: number, length: number): Promise<void> {
    const taken = (this.#taken[sequence] ??= []);
    if (taken.length === MAX_CHECKPOINTS) taken.splice(1, 1)[0]?.state.dispose();
    const state = createCheckpoint(this.#context.model.llama);
    await state.init(nativeContext(this.#context), sequence);
    taken.push({ length, state });
  }

  dropAfter(sequence: number, length: number): void {
    const taken = this.#taken[sequence] ?? [];
    while ((taken.at(-1)?.length ?? 0) > length) taken.pop()?.state.dispose();
  }

  /** Goes back to the last one, or else to the start. Gives the sequence's length. */
  async restore(sequence: number): Promise<number> {
    const native = nativeContext(this.#context);
    const last = this.#taken[sequence]?.at(-1);
    if (last && (await native.restoreCheckpoint(last.state, last.length - 1))) return last.length;
    this.dropAfter(sequence, 0);
    native.removeTokenCellsFromSequence(sequence, 0, -1);
    return 0;
  }

  dispose(): void {
    for (const sequence of this.#taken.keys()) this.dropAfter(sequence, 0);
  }
}
