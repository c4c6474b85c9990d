/** Whether a model's contexts fit in memory, and what would. */
import type { GgufInsights, Llama, LlamaContextOptions } from "node-llama-cpp";
import { BATCH_TOKENS } from "./batch.ts";

export interface Bytes {
  readonly cpuRam: number;
  readonly gpuVram: number;
}

export interface Demand {
  readonly sessions: number;
  readonly contextSize: number;
}

export type Estimate = (demand: Demand) => Promise<Bytes>;

const KINDS = ["cpuRam", "gpuVram"] as const;

export const bytesOf = (of: (kind: keyof Bytes) => number): Bytes => ({
  cpuRam: of("cpuRam"),
  gpuVram: of("gpuVram"),
});

/** llama.cpp rounds a context up to this. */
const CONTEXT_STEP = 256;
/** Advice stays clear of the limit, which moves as other programs run. */
const ADVISED_SHARE = 0.9;

export const contextOptions = (onCpu: boolean) =>
  ({
    batchSize: BATCH_TOKENS,
    // On a CPU the plain kernel is the faster for every length of draft.
    flashAttention: onCpu ? false : "auto",
    // A sliding window would forget tokens that a cut goes back to.
    swaFullCache: true,
  }) as const satisfies LlamaContextOptions;

/**
 * For one context. llama.cpp's trial builds a record of every cell, which for a demand that is far
 * too large would itself exhaust the memory. So it is tried with one sequence and two.
 */
export function estimateFor(insights: GgufInsights, modelGpuLayers: number): Estimate {
  const options = { ...contextOptions(modelGpuLayers === 0), modelGpuLayers };
  return async ({ sessions, contextSize }) => {
    const trial = (sequences: number): Promise<Bytes> =>
      insights.estimateContextResourceRequirementsV2({ ...options, contextSize, sequences });
    const one = await trial(1);
    const two = sessions > 1 ? await trial(2) : one;
    return bytesOf((kind) => one[kind] + (sessions - 1) * (two[kind] - one[kind]));
  };
}

/** Of the RAM, all that the system could make free. */
export async function freeMemory(llama: Llama): Promise<Bytes> {
  const [ram, vram] = await Promise.all([llama.getRamState(), llama.getVramState()]);
  const cpuRam = Math.min(ram.total - ram.wired, process.constrainedMemory() || Infinity);
  return { cpuRam, gpuVram: vram.free };
}

export const fitsIn = (need: Bytes, free: Bytes): boolean =>
  need.cpuRam <= free.cpuRam && need.gpuVram <= Math.max(0, free.gpuVram);

/** The largest number up to `most` that passes, or 0. */
export async function largest(
  most: number,
  passes: (count: number) => Promise<boolean>,
): Promise<number> {
  let [low, high] = [0, most];
  for (let tried = most; low < high; tried = Math.ceil((low + high) / 2))
    if (await passes(tried)) low = tried;
    else high = tried - 1;
  return low;
}

export const gigabytes = (bytes: number): string => `${(bytes / 1e9).toFixed(1)} GB`;

/** Why a demand does not fit, and each change that would do by itself. Undefined where it fits. */
export async function shortfall(
  demand: Demand,
  leastContext: number,
  estimate: Estimate,
  free: Bytes,
): Promise<string | undefined> {
  const need = await estimate(demand);
  if (fitsIn(need, free)) return undefined;
  const room = bytesOf((kind) => ADVISED_SHARE * free[kind]);
  const sessions = await largest(demand.sessions - 1, async (count) =>
    fitsIn(await estimate({ ...demand, sessions: count }), room),
  );
  // Each trial takes a while, and what is needed grows about as the context does.
  let { contextSize } = demand;
  for (let last = need; contextSize >= leastContext && !fitsIn(last, room); ) {
    const share = Math.min(...KINDS.map((kind) => (last[kind] > 0 ? room[kind] / last[kind] : 1)));
    contextSize = CONTEXT_STEP * Math.floor((Math.min(share, 0.9) * contextSize) / CONTEXT_STEP);
    if (contextSize >= leastContext) last = await estimate({ ...demand, contextSize });
  }
  const isGpu = need.gpuVram > free.gpuVram;
  const kind = isGpu ? "gpuVram" : "cpuRam";
  const fitting = [
    sessions > 0 && `--parallel ${sessions}`,
    contextSize >= leastContext && `--context-size ${contextSize}`,
    isGpu && need.gpuVram + need.cpuRam <= room.cpuRam && "--device cpu",
  ].filter(Boolean);
  return (
    `does not fit: --parallel ${demand.sessions} with a context of ${demand.contextSize} tokens ` +
    `takes ${gigabytes(need[kind])}, and ${isGpu ? "the GPU" : "this machine"} has room for ${gigabytes(free[kind])}. ` +
    (fitting.length > 0 ? `It would fit with ${fitting.join(", or with ")}. ` : "") +
    "A smaller quantisation, such as Q4_K_M, leaves more room"
  );
}
