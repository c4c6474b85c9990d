import { availableParallelism } from "node:os";
import type { LlamaModel } from "node-llama-cpp";
import type { Message } from "../../core/contracts.ts";
import { inputErrorAt, messageOf } from "../../core/errors.ts";
import type { LanguageModel } from "../../core/model.ts";
import { Resources } from "../../core/resources.ts";
import { NO_SYSTEM_ROLE } from "../system-role.ts";
import { ChatTemplate } from "./chat-template.ts";
import { openSequences } from "./contexts.ts";
import { type DeviceChoice, deviceOf, recentErrors, startLlama } from "./device.ts";
import type { DownloadOptions } from "./download.ts";
import { identify, inspectGguf, locateModel, refuseCutWeights } from "./gguf-file.ts";
import { LlamaSession } from "./session.ts";
import { withThinking } from "./thinking.ts";

export interface LlamaOptions extends DownloadOptions {
  /** A bundled name, a path or an `hf:` URI. */
  readonly model: string;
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

/** Below this, waking other threads for each token costs more than they save. */
const ONE_THREAD_PARAMETERS = 20e6;
/** A context with less room than this after the prompt could hold no useful reply. */
const MIN_REPLY_TOKENS = 64;
const UNKNOWN_SHAPE =
  "node-llama-cpp is not the version that SODA pins, so its slower public API is used, with no drafts; remove any override of it";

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

/** Loads a GGUF into this process. It never compiles, and downloads only an `hf:` URI. */
export async function openLlama(options: LlamaOptions): Promise<LanguageModel> {
  const file = await locateModel(options.model, options);
  const gguf = await inspectGguf(file);
  const llama = await startLlama(options.device);
  await refuseCutWeights(file, gguf, llama);
  recentErrors.length = 0;
  const [model, info] = await Promise.all([
    llama.loadModel({ modelPath: file }).catch((error: unknown) => {
      throw inputErrorAt(
        { file },
        `llama.cpp cannot load it: ${recentErrors[0] ?? messageOf(error)}`,
      );
    }),
    identify(file, gguf),
  ]);
  const resources = new Resources();
  resources.keep({ close: () => model.dispose() });
  const close = (): Promise<void> => resources.close();
  try {
    const template = new ChatTemplate(model, file, (options.reasoningBudget ?? 0) > 0);
    const promptTokens = template.render(options.longestPrompt).tokens.length;
    const contextSize = contextSizeFor(model, file, promptTokens, options);
    const cores = availableParallelism();
    const isSmall = (info.parameters ?? 0) < ONE_THREAD_PARAMETERS;
    const threads = options.threads ?? (isSmall ? 1 : Math.min(llama.cpuMathCores, cores));
    const device = await deviceOf(llama, model.gpuLayers, threads);
    const onCpu = device.type === "cpu";
    if (onCpu && options.device !== "auto" && options.device !== "cpu") {
      throw inputErrorAt({ file }, `no layer of it fits on the ${options.device} device`);
    }
    const plan = { ...options, contextSize, promptTokens, threads, onCpu, isSmall };
    const { room, sequences, decoders } = await openSequences(model, file, plan, resources);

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
        !decoders && UNKNOWN_SHAPE,
      ].filter((notice) => notice !== false),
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
