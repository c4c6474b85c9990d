import { availableParallelism } from "node:os";
import type { LlamaContext, LlamaModel, Token } from "node-llama-cpp";
import type { Message } from "../../core/contracts.ts";
import { at, inputErrorAt, messageOf } from "../../core/errors.ts";
import type { LanguageModel } from "../../core/model.ts";
import { ChatTemplate } from "./chat-template.ts";
import { BATCH_TOKENS, Decoder } from "./decoder.ts";
import { type DeviceChoice, deviceOf, recentErrors, startLlama } from "./device.ts";
import type { DownloadOptions } from "./download.ts";
import type { Drafting } from "./draft/contracts.ts";
import { learnedDrafting } from "./draft/learned.ts";
import { recalling } from "./draft/recall.ts";
import { identify, inspectGguf, locateModel, refuseCutWeights } from "./gguf-file.ts";
import { LlamaSession } from "./session.ts";
import { isSteady } from "./steady.ts";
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
/** With more sequences than this a batch is full already, and wrong guesses only add work. */
const MAX_DRAFTING_SEQUENCES = 2;
const MAX_CONTEXTS = 16;

/** A GPU compiles a kernel for each batch size on first use, for seconds. That is no step's latency. */
async function warmUp(decoder: Decoder, promptTokens: number): Promise<void> {
  const small = Array.from({ length: 16 }, (_, i) => i + 1);
  for (const size of [...small, 32, 48, 64, 128, 256, BATCH_TOKENS]) {
    if (size > 2 * promptTokens || size >= decoder.context.contextSize) break;
    const tokens = Array<Token>(size).fill(0 as Token);
    await decoder.run({ sequence: 0, position: 0, tokens, outputs: size > 16 ? 1 : size });
    await decoder.cut(0, 0);
  }
}

/**
 * How many sequences each context gets. A large model's cores share each token of one context. A
 * small one gains more from drafts than from batches, so it gets many contexts, which Node's thread
 * pool runs side by side.
 */
function shareOut(sessions: number, mostContexts: number): number[] {
  const contexts = Math.max(1, Math.min(sessions, mostContexts));
  return Array.from({ length: contexts }, (_, i) => Math.floor((sessions + i) / contexts));
}

/** What makes each session's drafting, if drafts can help. */
async function draftingFor(
  context: LlamaContext,
  mayLearn: boolean,
): Promise<(() => Drafting) | undefined> {
  const { isRecurrent, isHybrid } = context.model.fileInsights;
  if (isRecurrent || isHybrid || context.totalSequences > MAX_DRAFTING_SEQUENCES) return undefined;
  return mayLearn && (await isSteady(context)) ? learnedDrafting(context.model) : () => recalling;
}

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
  const decoders: Decoder[] = [];
  const close = async (): Promise<void> => {
    for (const decoder of decoders) await decoder.close();
    await model.dispose();
  };
  try {
    const template = new ChatTemplate(model, file);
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
    for (const sequences of shareOut(
      options.sessions,
      onCpu && isSmall && threads === 1 ? MAX_CONTEXTS : 1,
    )) {
      const context = await model
        .createContext({
          contextSize,
          sequences,
          threads,
          batchSize: BATCH_TOKENS,
          // On a CPU the plain kernel reads a short batch twice as fast.
          flashAttention: onCpu ? false : "auto",
          // A sliding window would forget tokens that a cut goes back to.
          swaFullCache: true,
        })
        .catch((error: unknown) => {
          const advice = "lower --parallel, --max-tokens or --context-size";
          throw inputErrorAt({ file }, `${messageOf(error)}; ${advice}`);
        });
      decoders.push(new Decoder(context));
    }
    if (!onCpu) await warmUp(at(decoders, 0), promptTokens);
    const drafting =
      options.draft === false
        ? undefined
        : await draftingFor(at(decoders, decoders.length - 1).context, onCpu && isSmall);
    const thinking = { mayThink: template.knowsThinking, budget: options.reasoningBudget };
    const room = contextSize - promptTokens;
    return {
      info: { ...info, contextSize },
      device,
      notices:
        room < (options.maxTokens ?? 0)
          ? [
              `a context of ${contextSize} leaves about ${room} tokens for a reply, fewer than --max-tokens; a longer one counts as truncated`,
            ]
          : [],
      sessions: decoders.flatMap((decoder) =>
        Array.from({ length: decoder.context.totalSequences }, (_, sequence) =>
          withThinking(new LlamaSession(decoder, sequence, template, drafting?.()), thinking),
        ),
      ),
      busyMs: () => decoders.reduce((sum, { busyMs }) => sum + busyMs, 0),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
