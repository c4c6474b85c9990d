import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { InsufficientMemoryError, type Llama, type LlamaModel } from "node-llama-cpp";
import type { Message } from "../../core/contracts.ts";
import { inputErrorAt, messageOf } from "../../core/errors.ts";
import type { LanguageModel } from "../../core/model.ts";
import { Resources } from "../../core/resources.ts";
import { NO_SYSTEM_ROLE } from "../system-role.ts";
import { ChatTemplate } from "./chat-template.ts";
import type { Loaded } from "./contexts.ts";
import {
  type DeviceChoice,
  deviceFor,
  deviceOf,
  hasGpu,
  isTiny,
  recentErrors,
  startLlama,
} from "./device.ts";
import type { ModelFile } from "./draft/pairing.ts";
import { findModels, identify, type ModelNames, refuseCutWeights } from "./gguf-file.ts";
import { gigabytes } from "./memory.ts";
import { openSequences } from "./sequences.ts";
import { LlamaSession } from "./session.ts";
import { withThinking } from "./thinking.ts";

export interface LlamaOptions extends ModelNames {
  readonly device: DeviceChoice;
  readonly threads?: number | undefined;
  readonly sessions: number;
  /** The longest prompt of the run. With `spareTokens` it sizes the context. */
  readonly longestPrompt: readonly Message[];
  /** Room wanted after that prompt, for replies and retries. */
  readonly spareTokens: number;
  readonly maxTokens?: number;
  readonly contextSize?: number | undefined;
  readonly reasoningBudget?: number | undefined;
  readonly draft?: boolean;
}

/** A context with less room than this after the prompt could hold no useful reply. */
const MIN_REPLY_TOKENS = 64;

function contextSizeFor(
  model: LlamaModel,
  file: string,
  promptTokens: number,
  options: LlamaOptions,
): number {
  const contextSize =
    options.contextSize ?? Math.min(promptTokens + options.spareTokens, model.trainContextSize);
  if (promptTokens + MIN_REPLY_TOKENS <= contextSize) return contextSize;
  throw inputErrorAt(
    { file },
    `the longest prompt takes ${promptTokens} tokens, which leaves no room for a reply in ` +
      `a context of ${contextSize}; use a smaller task or a larger --context-size`,
  );
}

async function load(found: ModelFile, llama: Llama, resources: Resources): Promise<Loaded> {
  const { file } = found;
  await refuseCutWeights(found, llama);
  recentErrors.length = 0;
  const model = await llama.loadModel({ modelPath: file }).catch((error: unknown) => {
    throw inputErrorAt(
      { file },
      error instanceof InsufficientMemoryError
        ? `its ${gigabytes(statSync(file).size)} of weights do not fit in memory; use a smaller quantisation, such as Q4_K_M, or a smaller model`
        : `llama.cpp cannot load it: ${recentErrors[0] ?? messageOf(error)}`,
    );
  });
  resources.keep({ close: () => model.dispose() });
  return { model, file };
}

/** Loads a GGUF into this process. It never compiles, and downloads only an `hf:` URI. */
export async function openLlama(options: LlamaOptions): Promise<LanguageModel> {
  const files = await findModels(options);
  const llama = await startLlama(deviceFor(options.device, files.model.gguf));
  const resources = new Resources();
  const close = (): Promise<void> => resources.close();
  try {
    const [loaded, info] = await Promise.all([
      load(files.model, llama, resources),
      identify(files),
    ]);
    const drafter = files.draft && (await load(files.draft, llama, resources));
    const { model, file } = loaded;
    const template = new ChatTemplate(model, file, (options.reasoningBudget ?? 0) > 0);
    const promptTokens = template.render(options.longestPrompt).tokens.length;
    const contextSize = contextSizeFor(model, file, promptTokens, options);
    const cores = availableParallelism();
    const tiny = isTiny(files.model.gguf);
    const threads = options.threads ?? (tiny ? 1 : Math.min(llama.cpuMathCores, cores));
    const device = await deviceOf(llama, model.gpuLayers, threads);
    const onCpu = device.type === "cpu";
    if (onCpu && options.device !== "auto" && options.device !== "cpu") {
      const advice = "use a smaller quantisation, such as Q4_K_M, or --device cpu";
      throw inputErrorAt(
        { file },
        `no layer of it fits on the ${options.device} device; ${advice}`,
      );
    }
    const leastContext = promptTokens + MIN_REPLY_TOKENS;
    const plan = { ...options, contextSize, leastContext, promptTokens, threads, onCpu, drafter };
    const { room, sequences, decoders, notice } = await openSequences(
      loaded,
      { ...plan, isTiny: tiny },
      resources,
    );
    const { totalLayers } = model.fileInsights;
    const isSplit = model.gpuLayers < totalLayers && (await hasGpu(llama));

    const thinking = { format: template.format, budget: options.reasoningBudget };
    const { hasSystemRole, date } = template.wording;
    const movesRules =
      !hasSystemRole && options.longestPrompt.some(({ role }) => role === "system");
    const replyTokens = contextSize - promptTokens;
    return {
      info: {
        ...info,
        contextSize,
        ...(movesRules && NO_SYSTEM_ROLE.info),
        ...(date && { templateDate: date }),
      },
      device,
      notices: [
        replyTokens < (options.maxTokens ?? 0) &&
          `a context of ${contextSize} leaves about ${replyTokens} tokens for a reply, fewer than --max-tokens; a longer one counts as truncated`,
        movesRules && NO_SYSTEM_ROLE.notice,
        isSplit &&
          `only ${model.gpuLayers} of its ${totalLayers} layers fit on the GPU, which is slow; a smaller quantisation, such as Q4_K_M, may fit whole`,
        notice,
      ].filter((text) => typeof text === "string"),
      sessions: sequences.map((sequence) =>
        withThinking(new LlamaSession(room, sequence, template), thinking),
      ),
      ...(decoders && { busyMs: () => decoders.reduce((sum, { busyMs }) => sum + busyMs, 0) }),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
