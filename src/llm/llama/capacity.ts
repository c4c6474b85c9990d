/** How many episodes in flight fill a device. It is worked out from the files, and loads no weights. */
import { availableParallelism } from "node:os";
import { GgufInsights } from "node-llama-cpp";
import { type DeviceChoice, deviceFor, hasGpu, isTiny, startLlama } from "./device.ts";
import { findModels, type ModelNames } from "./gguf-file.ts";
import { type Bytes, bytesOf, estimateFor, fitsIn, freeMemory, largest } from "./memory.ts";
import type { LlamaOptions } from "./open.ts";

/** Past these, a pass's own cost is a small part of a batch's. */
const FULL_BATCH = { cpu: 16, gpu: 64 };
/** One process runs this many one-thread contexts at a time. Twice as many leave no core waiting. */
const POOL_THREADS = 4;
/** Other programs need some of the memory too. */
const USED_SHARE: Bytes = { cpuRam: 0.5, gpuVram: 0.8 };
/** On the safe side for the prompts here, which are full of digits and brackets. */
const CHARACTERS_PER_TOKEN = 1.5;

type Sizing = ModelNames &
  Pick<LlamaOptions, "longestPrompt" | "spareTokens" | "contextSize"> & {
    readonly device: DeviceChoice;
  };

/** For each of `processes` processes, which share the machine. */
export async function capacityOf(options: Sizing, processes: number): Promise<number> {
  const { model, draft } = await findModels(options);
  const llama = await startLlama(deviceFor(options.device, model.gguf));
  const onGpu = await hasGpu(llama);
  const cores = Math.ceil(availableParallelism() / processes);
  const most = onGpu
    ? FULL_BATCH.gpu
    : isTiny(model.gguf)
      ? 2 * Math.min(cores, POOL_THREADS)
      : FULL_BATCH.cpu;
  const characters = options.longestPrompt.reduce((sum, { content }) => sum + content.length, 0);
  const wanted = Math.ceil(characters / CHARACTERS_PER_TOKEN) + options.spareTokens;
  const all = await Promise.all(
    [model, ...(draft ? [draft] : [])].map(({ gguf }) => GgufInsights.from(gguf, llama)),
  );
  const free = await freeMemory(llama);
  const fits = async (sessions: number): Promise<boolean> => {
    const parts: Bytes[] = [];
    for (const insights of all) {
      const gpuLayers = onGpu ? insights.totalLayers : 0;
      const contextSize =
        options.contextSize ?? Math.min(wanted, insights.trainContextSize ?? wanted);
      parts.push(
        await insights.estimateModelResourceRequirementsV2({ gpuLayers }),
        await estimateFor(insights, gpuLayers)({ sessions, contextSize }),
      );
    }
    const total = bytesOf(
      (kind) => (processes / USED_SHARE[kind]) * parts.reduce((sum, part) => sum + part[kind], 0),
    );
    return fitsIn(total, free);
  };
  return Math.max(1, await largest(most, fits));
}
