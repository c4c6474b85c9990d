import type { LlamaContext, LlamaModel } from "node-llama-cpp";
import { Fault, messageOf } from "../../core/errors.ts";
import { Resources } from "../../core/resources.ts";
import { startLlama } from "../../llm/llama/device.ts";
import { type Lane, type Side, type Stage, shares } from "./side.ts";
import type { ContextTuning } from "./tunings.ts";

/** The referee, the sessions and the limits of a process share one copy of the weights. */
export interface Loaded {
  readonly model: LlamaModel;
  readonly drafter: LlamaModel | undefined;
  readonly contextSize: number;
}

export async function load({
  file,
  draftFile,
  device,
  contextSize,
}: Omit<Stage, "run">): Promise<Loaded> {
  const llama = await startLlama(device);
  const model = await llama.loadModel({ modelPath: file });
  const drafter = draftFile ? await llama.loadModel({ modelPath: draftFile }) : undefined;
  return { model, drafter, contextSize };
}

/** A side on node-llama-cpp's contexts, which share its episodes in flight among them. */
export async function contextsSide(
  { model, drafter, contextSize }: Loaded,
  { parallel, contexts = 1, threads, flashAttention, drafted }: ContextTuning,
  lanesOf: (context: LlamaContext, draftContext: LlamaContext | undefined) => Lane[],
): Promise<Side> {
  const resources = new Resources();
  try {
    const lanes: Lane[] = [];
    const options = { contextSize, threads, flashAttention, swaFullCache: true };
    const create = async (of: LlamaModel, sequences: number): Promise<LlamaContext> => {
      const context = await of.createContext({ ...options, sequences });
      resources.keep({ close: () => context.dispose() });
      return context;
    };
    for (const sequences of shares(parallel, contexts)) {
      const draftContext = drafted && drafter ? await create(drafter, sequences) : undefined;
      lanes.push(...lanesOf(await create(model, sequences), draftContext));
    }
    return { lanes, close: () => resources.close() };
  } catch (error) {
    await resources.close();
    throw new Fault(messageOf(error));
  }
}
