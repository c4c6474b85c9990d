/** Shares a run's sessions out among llama.cpp contexts. */
import type { LlamaContext, LlamaModel, Token } from "node-llama-cpp";
import { inputErrorAt, messageOf } from "../../core/errors.ts";
import { BATCH_TOKENS } from "./batch.ts";
import type { Decoder } from "./decoder.ts";
import {
  bytesOf,
  contextOptions,
  type Demand,
  type Estimate,
  estimateFor,
  freeMemory,
  shortfall,
} from "./memory.ts";

export interface Loaded {
  readonly model: LlamaModel;
  readonly file: string;
}

export interface ContextPlan extends Demand {
  /** The smallest context that could hold a reply. */
  readonly leastContext: number;
  readonly threads: number;
  readonly onCpu: boolean;
  readonly isTiny: boolean;
}

const MAX_CONTEXTS = 16;

/**
 * How many sequences each context gets. A large model's cores share each token of one context. A
 * tiny one gains more from drafts than from batches, so it gets many contexts, which Node's thread
 * pool runs side by side.
 */
function shareOut({ sessions, onCpu, isTiny, threads }: ContextPlan): number[] {
  const most = onCpu && isTiny && threads === 1 ? MAX_CONTEXTS : 1;
  const contexts = Math.max(1, Math.min(sessions, most));
  return Array.from({ length: contexts }, (_, i) => Math.floor((sessions + i) / contexts));
}

export async function createContexts(
  { model, file }: Loaded,
  plan: ContextPlan,
): Promise<LlamaContext[]> {
  const { contextSize, threads, onCpu, leastContext } = plan;
  const ofOne = estimateFor(model.fileInsights, model.gpuLayers);
  const ofAll: Estimate = async (demand) => {
    const all = shareOut({ ...plan, ...demand });
    const most = await ofOne({ ...demand, sessions: Math.max(...all) });
    return bytesOf((kind) => all.length * most[kind]);
  };
  const shares = shareOut(plan);
  const { cpuRam, gpuVram } = await freeMemory(model.llama);
  // Weights are read from their file as they are needed, so even those too large for the RAM can run.
  const free = { cpuRam: cpuRam - Math.min(model.size, cpuRam / 2), gpuVram };
  // node-llama-cpp's own check sees one context at a time, and tries it at its whole size.
  const refusal = await shortfall(plan, leastContext, ofAll, free);
  if (refusal) throw inputErrorAt({ file }, refusal);
  const contexts: LlamaContext[] = [];
  try {
    for (const sequences of shares)
      contexts.push(
        await model.createContext({ ...contextOptions(onCpu), contextSize, sequences, threads }),
      );
    return contexts;
  } catch (error) {
    const advice = `${messageOf(error)}; lower --parallel, --max-tokens or --context-size`;
    throw inputErrorAt({ file }, advice);
  }
}

/** A GPU compiles a kernel for each batch size on first use, for seconds. That is no step's latency. */
export async function warmUp(decoder: Decoder, promptTokens: number): Promise<void> {
  const small = Array.from({ length: 16 }, (_, i) => i + 1);
  for (const size of [...small, 32, 48, 64, 128, 256, BATCH_TOKENS]) {
    if (size > 2 * promptTokens || size >= decoder.context.contextSize) break;
    const zeros = (count: number): Token[] => Array<Token>(count).fill(0 as Token);
    const guessed = size > 16 || decoder.isRecurrent ? 0 : size - 1;
    const guess = { tokens: zeros(guessed), chances: Array<number>(guessed).fill(1) };
    await decoder.run({ sequence: 0, position: 0, tokens: zeros(size - guessed), guess });
    if (decoder.isRecurrent) await decoder.rewind(0, 0);
  }
}
