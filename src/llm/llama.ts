import { availableParallelism, cpus } from "node:os";
import { basename } from "node:path";
import { getLlama, type Llama, LlamaLogLevel } from "node-llama-cpp";
import { Fault, InputError, inputErrorAt, messageOf } from "../errors.ts";
import type { Message } from "../loop/contracts.ts";
import { ChatTemplate } from "./chat-template.ts";
import type { Device, LanguageModel } from "./contracts.ts";
import { inspectGguf, locateModel, parameterCount, sha256Of } from "./gguf-file.ts";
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

async function startLlama(device: LlamaOptions["device"], errors: string[]): Promise<Llama> {
  const noGpu = (detail: string): Error =>
    new InputError(`device ${device} was asked for, but ${detail}; use --device cpu or auto`);
  const wantsGpu = device !== "auto" && device !== "cpu";
  const llama = await getLlama({
    gpu: device === "cpu" ? false : device === "gpu" ? "auto" : device,
    build: "never",
    skipDownload: true,
    progressLogs: false,
    maxThreads: 0,
    logLevel: LlamaLogLevel.error,
    logger: (_, message) => void (errors.length < 10 && errors.push(message.trim())),
  }).catch((error: unknown) => {
    if (wantsGpu) throw noGpu("this machine has no such GPU, or no driver for it");
    throw new Fault(`llama.cpp has no prebuilt binary that runs here: ${messageOf(error)}`);
  });
  if (wantsGpu && (await llama.getGpuDeviceNames()).length === 0) {
    await llama.dispose();
    throw noGpu("llama.cpp finds no such GPU");
  }
  return llama;
}

async function deviceOf(llama: Llama, gpuLayers: number, threads: number): Promise<Device> {
  const gpus = await llama.getGpuDeviceNames();
  return llama.gpu && gpuLayers > 0 && gpus.length > 0
    ? { type: llama.gpu, name: gpus.join(", "), threads }
    : { type: "cpu", name: cpus()[0]?.model.trim() ?? "unknown", threads };
}

/** Loads a GGUF into this process. It never compiles or downloads anything. */
export async function openLlama(options: LlamaOptions): Promise<LanguageModel> {
  const file = locateModel(options.model);
  const gguf = await inspectGguf(file);
  const errors: string[] = [];
  const llama = await startLlama(options.device, errors);
  try {
    const [model, sha256] = await Promise.all([
      llama.loadModel({ modelPath: file }).catch((error: unknown) => {
        const cause = errors[0] ?? messageOf(error);
        const kind = cause.includes("file bounds") ? "truncated" : "llama.cpp cannot load it";
        throw inputErrorAt({ file }, `${kind}: ${cause}`);
      }),
      sha256Of(file),
    ]);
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
    const { soda = {} } = gguf.metadata as { soda?: Record<string, string> };
    return {
      info: { name: basename(file, ".gguf"), sha256, parameters, contextSize, trainedFor: soda },
      device,
      sessions: Array.from(
        { length: options.sessions },
        () => new LlamaSession(context.getSequence(), template),
      ),
      close: () => llama.dispose(),
    };
  } catch (error) {
    await llama.dispose();
    throw error;
  }
}
