import type { LlamaContext } from "node-llama-cpp";
import { nativeContext } from "../../src/llm/llama/addon.ts";

/** Grows by what llama.cpp is really given: for each batch, each sequence's part. */
export function watchBatches(context: LlamaContext) {
  const batches: { sequence: number; position: number; tokens: number[]; outputs: number }[][] = [];
  const native = nativeContext(context);
  const [init, add] = [native.initBatch.bind(native), native.addToBatch.bind(native)];
  Object.defineProperties(native, {
    initBatch: { value: (size: number) => (batches.push([]), init(size)) },
    addToBatch: {
      value(sequence: number, position: number, tokens: Uint32Array, wanted: Uint32Array) {
        batches.at(-1)?.push({ sequence, position, tokens: [...tokens], outputs: wanted.length });
        return add(sequence, position, tokens, wanted);
      },
    },
  });
  return batches;
}
