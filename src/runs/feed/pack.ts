/** Packs examples into batches of one fixed shape. */

import { at, InputError } from "../../core/errors.ts";
import type { Encoded } from "./encode.ts";

/** Examples to choose among when filling the end of a row. */
const LOOKAHEAD = 48;
const MAX_SKIPPED_IN_A_ROW = 1000;

export interface BatchShape {
  readonly rows: number;
  readonly rowTokens: number;
  /** Whether the examples of a row read one copy of the opening that they share with its first. */
  readonly shareOpenings: boolean;
}

/** Each array holds `rows` times `rowTokens` values, and they lie in `buffer` in this order. */
export class Batch {
  readonly buffer: ArrayBuffer;
  readonly ids: Int32Array;
  readonly targets: Int32Array;
  /** An example's positions go on from its shared opening. */
  readonly positions: Int32Array;
  /** The column where each token's example starts. A row's unused end counts as one. */
  readonly starts: Int32Array;
  /** Of each target in the loss. */
  readonly weights: Float32Array;
  examples = 0;
  tooLong = 0;

  constructor(tokens: number) {
    this.buffer = new ArrayBuffer(5 * 4 * tokens);
    this.ids = new Int32Array(this.buffer, 0, tokens);
    this.targets = new Int32Array(this.buffer, 4 * tokens, tokens);
    this.positions = new Int32Array(this.buffer, 8 * tokens, tokens);
    this.starts = new Int32Array(this.buffer, 12 * tokens, tokens);
    this.weights = new Float32Array(this.buffer, 16 * tokens, tokens);
  }

  /** Writes all but the example's first `shared` tokens. Its last token is only a target. */
  add({ ids, targets, weights }: Encoded, shared: number, row: number, column: number): void {
    const [place, length] = [row + column, ids.length - 1 - shared];
    this.ids.set(ids.subarray(shared, -1), place);
    this.targets.set(targets.subarray(shared + 1), place);
    this.weights.set(weights.subarray(shared + 1), place);
    this.starts.fill(column, place, place + length);
    for (let i = 0; i < length; i++) this.positions[place + i] = shared + i;
    this.examples += 1;
  }
}

/** Stops short of any token that has a target. */
function sharedOpening(first: Encoded, other: Encoded): number {
  const limit = Math.min(first.replyStart, other.replyStart) - 1;
  let length = 0;
  while (length < limit && first.ids[length] === other.ids[length]) length++;
  return length;
}

/** The example that has waited longest opens each row, so none is passed over for good. */
export async function* pack(
  draw: () => Promise<Encoded>,
  { rows, rowTokens, shareOpenings }: BatchShape,
): AsyncGenerator<Batch, never> {
  const drawFitting = async (batch: Batch): Promise<Encoded> => {
    for (let skipped = 0; skipped < MAX_SKIPPED_IN_A_ROW; skipped++, batch.tooLong++) {
      const example = await draw();
      if (example.ids.length - 1 <= rowTokens) return example;
    }
    throw new InputError(`no example fits train.row_tokens = ${rowTokens}`);
  };
  for (let waiting: Encoded[] = []; ; ) {
    const batch = new Batch(rows * rowTokens);
    for (let row = 0; row < rows * rowTokens; row += rowTokens) {
      const left: Encoded[] = [];
      let column = 0;
      for (let i = 0; i < waiting.length || left.length < LOOKAHEAD; i++) {
        const example = (waiting[i] ??= await drawFitting(batch));
        const shared = shareOpenings && i > 0 ? sharedOpening(at(waiting, 0), example) : 0;
        const end = column + example.ids.length - 1 - shared;
        if (end > rowTokens) left.push(example);
        else {
          batch.add(example, shared, row, column);
          column = end;
        }
      }
      batch.starts.fill(column, row + column, row + rowTokens);
      waiting = left;
    }
    yield batch;
  }
}
