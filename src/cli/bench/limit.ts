/**
 * The model's own time. It is handed each step's prompt and reply as tokens, as if a draft were
 * always right, and computes the logits at each place of the reply. Nothing is sampled.
 */
import { setImmediate } from "node:timers/promises";
import type { LlamaContext, Token } from "node-llama-cpp";
import { nativeContext } from "../../llm/llama/addon.ts";
import { commonLength } from "../../llm/llama/sequence.ts";
import { contextsSide, type Loaded } from "./contexts.ts";
import type { Cue } from "./script.ts";
import { askingLane, type Lane, type Side } from "./side.ts";
import type { ContextTuning } from "./tunings.ts";

interface Step extends NonNullable<Cue["tokens"]> {
  readonly sequence: number;
}

/** One token, and whether its logits are wanted. */
type Entry = readonly [sequence: number, position: number, token: Token, isOutput: boolean];

function lanesOf(context: LlamaContext, signal: AbortSignal): Lane[] {
  const native = nativeContext(context);
  const held: (readonly Token[])[] = [];

  /** What the sequence's cache lacks. */
  const entriesOf = ({ sequence, prompt, reply }: Step): Entry[] => {
    let kept = Math.min(commonLength(held[sequence] ?? [], prompt), prompt.length - 1);
    if (!native.removeTokenCellsFromSequence(sequence, kept, -1))
      native.removeTokenCellsFromSequence(sequence, (kept = 0), -1);
    const all = (held[sequence] = [...prompt, ...reply]);
    return all.map((token, i): Entry => [sequence, i, token, i >= prompt.length - 1]).slice(kept);
  };

  const evaluate = async (steps: readonly Step[]): Promise<void> => {
    const entries = steps.toSorted((a, b) => a.sequence - b.sequence).flatMap(entriesOf);
    while (entries.length > 0) {
      const batch = entries.splice(0, context.batchSize);
      native.initBatch(batch.length);
      for (const [sequence, position, token, isOutput] of batch) {
        const outputs = isOutput ? Uint32Array.of(0) : Uint32Array.of();
        native.addToBatch(sequence, position, Uint32Array.of(token), outputs);
      }
      await native.decodeBatch();
    }
  };

  // Every lane that is waiting when the last pass ends joins the next.
  const waiting: Step[] = [];
  let pass: Promise<void> = Promise.resolve();
  const inNextPass = (step: Step): Promise<void> => {
    if (waiting.push(step) === 1)
      pass = pass.then(() => setImmediate()).then(() => evaluate(waiting.splice(0)));
    return pass;
  };
  return Array.from({ length: context.totalSequences }, (_, sequence) =>
    askingLane(async ({ tokens }) => {
      if (tokens) await inNextPass({ sequence, ...tokens });
      return { text: "", isCut: false };
    }, signal),
  );
}

export const limitSide = (
  loaded: Loaded,
  tuning: ContextTuning,
  signal: AbortSignal,
): Promise<Side> => contextsSide(loaded, tuning, (context) => lanesOf(context, signal));
