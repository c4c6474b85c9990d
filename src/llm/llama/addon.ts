/**
 * node-llama-cpp's native layer. Its public `controlledEvaluate` samples a batch's positions one
 * after another and takes no grammar, which halves what drafting gains. These names are private
 * to it, so its version is pinned and only this file reaches for them.
 */
import type { LlamaContext, LlamaGrammarEvaluationState, LlamaModel, Token } from "node-llama-cpp";

export interface NativeSampler {
  dispose(): void;
}

export interface NativeContext {
  initBatch(size: number): void;
  /** Gives the place in the batch's output of each token in `wanted`. */
  addToBatch(
    sequence: number,
    position: number,
    tokens: Uint32Array,
    wanted: Uint32Array,
  ): Uint32Array;
  decodeBatch(): Promise<void>;
  sampleToken(output: number, sampler: NativeSampler): Promise<Token | -1>;
  /** The token, and last its probability. */
  sampleToken(
    output: number,
    sampler: NativeSampler,
    all: false,
    confidence: true,
  ): Promise<unknown[]>;
  /** False where the model's state cannot be wound back, as in a recurrent one. */
  removeTokenCellsFromSequence(sequence: number, from: number, to: number): boolean;
}

export interface Sampling {
  readonly temperature: number;
  readonly seed?: number;
  readonly grammar?: LlamaGrammarEvaluationState | undefined;
}

interface Private {
  readonly _ctx: NativeContext;
  readonly _model: unknown;
  readonly _state: unknown;
  readonly _bindings: {
    readonly AddonSampler: new (
      model: unknown,
    ) => NativeSampler & { applyConfig(config: object): void };
  };
}

const privateOf = (value: object): Private => value as Private;

export function nativeContext(context: LlamaContext): NativeContext {
  return privateOf(context)._ctx;
}

/** With no top-k, top-p or penalty. */
export function createSampler(
  model: LlamaModel,
  { temperature, seed = 0, grammar }: Sampling,
): NativeSampler {
  const sampler = new (privateOf(model.llama)._bindings.AddonSampler)(privateOf(model)._model);
  sampler.applyConfig({
    temperature,
    seed,
    ...(grammar && { grammarEvaluationState: privateOf(grammar)._state }),
  });
  return sampler;
}
