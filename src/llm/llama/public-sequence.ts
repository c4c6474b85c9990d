import type { LlamaContextSequence } from "node-llama-cpp";
import type { Sequence, Writing } from "./sequence.ts";

/** By node-llama-cpp's public API alone: a token at a time, with no drafts. */
export function publicSequence(sequence: LlamaContextSequence): Sequence {
  async function write({ prompt, preamble, signal, take, ...sampling }: Writing): Promise<number> {
    if (preamble !== undefined) {
      await sequence.clearHistory();
      await sequence.evaluateWithoutGeneratingNewTokens(prompt.slice(0, preamble));
      await sequence.takeCheckpoint();
    }
    await sequence.adaptStateToTokens(prompt.slice(0, -1), false);
    const held = sequence.nextTokenIndex;
    const { temperature, seed = 0, grammar } = sampling;
    const tokens = sequence.evaluate(prompt.slice(held), {
      temperature,
      seed,
      topK: 0,
      topP: 1,
      grammarEvaluationState: () => grammar,
      yieldEogToken: true,
    });
    for await (const token of tokens) {
      signal.throwIfAborted();
      if (!take(token)) break;
    }
    return preamble === undefined ? held : 0;
  }
  return { write };
}
