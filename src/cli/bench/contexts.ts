import type { LlamaContext, LlamaModel } from "node-llama-cpp";
import { Fault, messageOf } from "../../core/errors.ts";
import { Resources } from "../../core/resources.ts";
import { startLlama } from "../../llm/llama/device.ts";
import { type Lane, type Side, type Stage, shares } from "./side.ts";
import type { ContextTuning } from "./tunings.ts";

/** The referee, the sessions and the limits of a process share one copy of the weights. */
export interface Loaded {
  readonly model: LlamaModel;
  readonly contextSize: number;
}

export async function load({ file, device, contextSize }: Omit<Stage, "run">): Promise<Loaded> {
  return { model: await (await startLlama(device)).loadModel({ modelPath: file }), contextSize };
}

/** A side on node-llama-cpp's contexts, which share its episodes in flight among them. */
export async function contextsSide(
  { model, contextSize }: Loaded,
  { parallel, contexts = 1, threads, flashAttention }: ContextTuning,
  lanesOf: (context: LlamaContext) => Lane[],
): Promise<Side> {
  const resources = new Resources();
  try {
    const lanes: Lane[] = [];
    const options = { contextSize, threads, flashAttention, swaFullCache: true };
    for (const sequences of shares(parallel, contexts)) {
      const context = await model.createContext({ ...options, sequences });
      resources.keep({ close: () => context.dispose() });
      lanes.push(...lanesOf(context));
    }
    return { lanes, close: () => resources.close() };
  } catch (error) {
    await resources.close();
    throw new Fault(messageOf(error));
  }
}
