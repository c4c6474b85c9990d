import { availableParallelism, cpus } from "node:os";
import { basename } from "node:path";
import { getLlama, type Llama, type LlamaContextSequence, LlamaLogLevel } from "node-llama-cpp";
import { at, Fault, InputError, inputErrorAt, messageOf } from "../errors.ts";
import type { Message } from "../loop/contracts.ts";
import { ChatTemplate } from "./chat-template.ts";
import type { Device, LanguageModel } from "./contracts.ts";
import {
  inspectGguf,
  locateModel,
  parameterCount,
  refuseCutWeights,
  sha256Of,
} from "./gguf-file.ts";
import { LlamaSession } from "./llama-session.ts";

export interface LlamaOptions {
  /** A bundled name or a path. */
  readonly model: string;
  readonly device: "auto" | "gpu" | Device["type"];
  readonly threads?: number | undefined;
  readonly sessions: number;
  /** The longest prompt of the run. With `spareTokens` it sizes the context. */
  readonly longestPrompt: readonly Message[];
  /** Room wanted after that prompt, for replies and retries. */
  readonly spareTokens: number;
  readonly contextSize?: number | undefined;
}

/** Below this, waking other threads for each token costs more than they save. */
const ONE_THREAD_PARAMETERS = 20e6;
/** A context with less room than this after the prompt could hold no useful reply. */
const MIN_REPLY_TOKENS = 64;

/** llama.cpp's log is one per process, so each back end is loaded once and kept. */
const backEnds = new Map<unknown, Promise<Llama>>();
const recentErrors: string[] = [];

async function startLlama(device: LlamaOptions["device"]): Promise<Llama> {
  const noGpu = (detail: string): Error =>
    new InputError(`device ${device} was asked for, but ${detail}; use --device cpu or auto`);
  const wantsGpu = device !== "auto" && device !== "cpu";
  const gpu = device === "cpu" ? false : device === "gpu" ? "auto" : device;
  const backEnd =
    backEnds.get(gpu) ??
    getLlama({
      gpu,
      build: "never",
      skipDownload: true,
      progressLogs: false,
      maxThreads: 0,
      logLevel: LlamaLogLevel.error,
      logger(_, message) {
        if (recentErrors.length < 10) recentErrors.push(message.trim());
      },
    });
  backEnds.set(gpu, backEnd);
  const llama = await backEnd.catch((error: unknown) => {
    if (wantsGpu) throw noGpu("this machine has no such GPU, or no driver for it");
    throw new Fault(`llama.cpp has no prebuilt binary that runs here: ${messageOf(error)}`);
  });
  if (wantsGpu && (await llama.getGpuDeviceNames()).length === 0)
    throw noGpu("llama.cpp finds no such GPU");
  return llama;
}

async function deviceOf(llama: Llama, gpuLayers: number, threads: number): Promise<Device> {
  const gpus = await llama.getGpuDeviceNames();
  return llama.gpu && gpuLayers > 0 && gpus.length > 0
    ? { type: llama.gpu, name: gpus.join(", "), threads }
    : { type: "cpu", name: cpus()[0]?.model.trim() ?? "unknown", threads };
}

/** A GPU compiles a kernel for each batch size on first use, for seconds. That is no step's latency. */
async function warmUp(sequence: LlamaContextSequence, promptTokens: number): Promise<void> {
  for (const size of [1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 48, 64, 128, 256, 512]) {
    if (size > 2 * promptTokens || size >= sequence.contextSize - 2) break;
    let generated = 0;
    for await (const _ of sequence.evaluate(Array(size).fill(0), { yieldEogToken: true })) {
      if (++generated === 2) break;
    }
    await sequence.clearHistory();
  }
}

/** Loads a GGUF into this process. It never compiles or downloads anything. */
export async function openLlama(options: LlamaOptions): Promise<LanguageModel> {
  const file = locateModel(options.model);
  const gguf = await inspectGguf(file);
  const llama = await startLlama(options.device);
  await refuseCutWeights(file, gguf, llama);
  recentErrors.length = 0;
  const [model, sha256] = await Promise.all([
    llama.loadModel({ modelPath: file }).catch((error: unknown) => {
      throw inputErrorAt(
        { file },
        `llama.cpp cannot load it: ${recentErrors[0] ?? messageOf(error)}`,
      );
    }),
    sha256Of(file),
  ]);
  try {
    const template = new ChatTemplate(model, file);
    const promptTokens = template.render(options.longestPrompt).tokens.length;
    const contextSize =
      options.contextSize ?? Math.min(promptTokens + options.spareTokens, model.trainContextSize);
    if (promptTokens + MIN_REPLY_TOKENS > contextSize) {
      throw inputErrorAt(
        { file },
        `the longest prompt takes ${promptTokens} tokens, which leaves no room for a reply in ` +
          `a context of ${contextSize}; use a smaller task or a larger --context-size`,
      );
    }
    const parameters = parameterCount(gguf);
    const cores = Math.min(llama.cpuMathCores, availableParallelism());
    const threads = options.threads ?? (parameters < ONE_THREAD_PARAMETERS ? 1 : cores);
    const device = await deviceOf(llama, model.gpuLayers, threads);
    if (device.type === "cpu" && options.device !== "auto" && options.device !== "cpu") {
      throw inputErrorAt({ file }, `no layer of it fits on the ${options.device} device`);
    }
    const context = await model
      .createContext({ contextSize, sequences: options.sessions, threads, batchSize: 512 })
      .catch((error: unknown) => {
        const advice = "lower --parallel, --max-tokens or --context-size";
        throw inputErrorAt({ file }, `${messageOf(error)}; ${advice}`);
      });
    const sequences = Array.from({ length: options.sessions }, () => context.getSequence());
    if (device.type !== "cpu") await warmUp(at(sequences, 0), promptTokens);
    const { soda = {} } = gguf.metadata as { soda?: Record<string, string> };
    return {
      info: { name: basename(file, ".gguf"), sha256, parameters, contextSize, trainedFor: soda },
      device,
      sessions: sequences.map((sequence) => new LlamaSession(sequence, template)),
      close: () => model.dispose(),
    };
  } catch (error) {
    await model.dispose();
    throw error;
  }
}
