/**
 * node-llama-cpp's native layer. Its public `controlledEvaluate` samples a batch's positions one
 * after another and takes no grammar, which halves what drafting gains. These names are private
 * to it, so its version is pinned and only this file reaches for them.
 */
import {
  type Llama,
  type LlamaContext,
  LlamaGrammarEvaluationState,
  type LlamaModel,
  type Token,
} from "node-llama-cpp";

export interface NativeSampler {
  dispose(): void;
}

/** A copy of the part of a sequence's state that cannot be wound back. */
export interface NativeCheckpoint {
  init(context: NativeContext, sequence: number): Promise<void>;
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
  restoreCheckpoint(checkpoint: NativeCheckpoint, lastPosition: number): Promise<boolean>;
  saveSequenceStateToFile(file: string, sequence: number, tokens: Uint32Array): Promise<number>;
  loadSequenceStateFromFile(file: string, sequence: number, most: number): Promise<Uint32Array>;
}

export interface Sampling {
  readonly temperature: number;
  readonly seed?: number;
  readonly grammar?: LlamaGrammarEvaluationState | undefined;
}

export interface Renderer {
  render(variables: Record<string, unknown>): string;
}

interface Private {
  readonly _ctx: NativeContext;
  readonly _model: unknown;
  readonly _state: unknown;
  readonly _bindings: {
    readonly AddonSampler: new (
      model: unknown,
    ) => NativeSampler & { applyConfig(config: object): void };
    readonly AddonContextSequenceCheckpoint: new () => NativeCheckpoint;
    readonly AddonJinjaRenderer: new (template: string) => Renderer;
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

export function createCheckpoint(llama: Llama): NativeCheckpoint {
  return new (privateOf(llama)._bindings.AddonContextSequenceCheckpoint)();
}

/** llama.cpp's own Jinja. */
export function nativeJinja(llama: Llama, template: string): Renderer {
  return new (privateOf(llama)._bindings.AddonJinjaRenderer)(template);
}

/**
 * Whether the native layer is as this file describes it, which an override in a user's install can
 * change. One token goes through it under a grammar. The context must be idle and empty, and is left so.
 */
export async function hasKnownShape(context: LlamaContext): Promise<boolean> {
  const { model } = context;
  try {
    const native = nativeContext(context);
    const rules = await model.llama.createGrammar({ grammar: 'root ::= "7"' });
    const grammar = new LlamaGrammarEvaluationState({ model, grammar: rules });
    const sampler = createSampler(model, { temperature: 0, grammar });
    const checkpoint = createCheckpoint(model.llama);
    checkpoint.dispose();
    native.initBatch(1);
    const [output = -1] = native.addToBatch(0, 0, Uint32Array.of(0), Uint32Array.of(0));
    await native.decodeBatch();
    const token = await native.sampleToken(output, sampler);
    sampler.dispose();
    return (
      native.removeTokenCellsFromSequence(0, 0, -1) &&
      token !== -1 &&
      model.detokenize([token]) === "7" &&
      typeof checkpoint.init === "function" &&
      typeof native.restoreCheckpoint === "function" &&
      typeof native.saveSequenceStateToFile === "function" &&
      typeof native.loadSequenceStateFromFile === "function"
    );
  } catch {
    return false;
  }
}
