import type { LlamaContext } from "node-llama-cpp";
import { createSampler, nativeContext } from "./addon.ts";

/** Passes that reach each of llama.cpp's kernels for small batches. */
const PIECES = [2, 3, 4, 5, 7, 12];

/**
 * Whether a model's numbers stay the same to the last bit however its tokens are split into passes.
 * Only then may drafts depend on earlier episodes, which a resumed run or another worker never saw.
 * The context must be idle and empty, and is left so.
 */
export async function isSteady(context: LlamaContext, pieces = PIECES): Promise<boolean> {
  const native = nativeContext(context);
  const sampler = createSampler(context.model, { temperature: 0 });
  const vocabulary = context.model.fileInfo.metadata.tokenizer.ggml.tokens.length;
  const confidences = async (sizes: readonly number[]): Promise<string> => {
    const found: unknown[] = [];
    for (const size of sizes) {
      const wanted = Uint32Array.from({ length: size }, (_, i) => i);
      const tokens = wanted.map((i) => (97 * (found.length + i)) % vocabulary);
      native.initBatch(size);
      const outputs = native.addToBatch(0, found.length, tokens, wanted);
      await native.decodeBatch();
      for (const output of outputs)
        found.push(await native.sampleToken(output, sampler, false, true));
    }
    native.removeTokenCellsFromSequence(0, 0, -1);
    return found.join();
  };
  try {
    return (await confidences(pieces)) === (await confidences([pieces.reduce((a, b) => a + b)]));
  } finally {
    sampler.dispose();
  }
}
