/** Shares a run's sessions out among llama.cpp contexts. */
import type { LlamaContext, LlamaModel, Token } from "node-llama-cpp";
import { at, inputErrorAt, messageOf } from "../../core/errors.ts";
import type { Resources } from "../../core/resources.ts";
import { hasKnownShape } from "./addon.ts";
import { BATCH_TOKENS, Decoder } from "./decoder.ts";
import type { Drafting } from "./draft/contracts.ts";
import { learnedDrafting } from "./draft/learned.ts";
import { recalling } from "./draft/recall.ts";
import { NativeSequence } from "./native-sequence.ts";
import { publicSequence } from "./public-sequence.ts";
import type { Sequence } from "./sequence.ts";
import type { Room } from "./session.ts";
import { isSteady } from "./steady.ts";

export interface ContextPlan {
  readonly sessions: number;
  readonly contextSize: number;
  readonly promptTokens: number;
  readonly threads: number;
  readonly onCpu: boolean;
  readonly isSmall: boolean;
  readonly draft?: boolean;
}

export interface Sequences {
  readonly room: Room;
  readonly sequences: readonly Sequence[];
  /** Absent where the native layer could not be used. */
  readonly decoders?: readonly Decoder[];
}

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
  { context, isRecurrent }: Decoder,
  mayLearn: boolean,
): Promise<(() => Drafting) | undefined> {
  if (isRecurrent || context.totalSequences > MAX_DRAFTING_SEQUENCES) return undefined;
  return mayLearn && (await isSteady(context)) ? learnedDrafting(context.model) : () => recalling;
}

const eachSequence = (context: LlamaContext, make: (i: number) => Sequence): Sequence[] =>
  Array.from({ length: context.totalSequences }, (_, i) => make(i));

export async function openSequences(
  model: LlamaModel,
  file: string,
  { sessions, contextSize, promptTokens, threads, onCpu, isSmall, draft }: ContextPlan,
  resources: Resources,
): Promise<Sequences> {
  const create = (sequences: number): Promise<LlamaContext> =>
    model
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
  const contexts: LlamaContext[] = [];
  for (const sequences of shareOut(sessions, onCpu && isSmall && threads === 1 ? MAX_CONTEXTS : 1))
    contexts.push(await create(sequences));
  const first = at(contexts, 0);
  const room = { model, contextSize: first.contextSize };

  if (!(await hasKnownShape(first))) {
    // The trial may have left it in any state.
    await first.dispose();
    contexts[0] = await create(first.totalSequences);
    const sequences = contexts.flatMap((context) =>
      eachSequence(context, () => publicSequence(context.getSequence())),
    );
    return { room, sequences };
  }
  const decoders = contexts.map((context) => resources.keep(new Decoder(context)));
  if (!onCpu) await warmUp(at(decoders, 0), promptTokens);
  const last = at(decoders, decoders.length - 1);
  const drafting = draft === false ? undefined : await draftingFor(last, onCpu && isSmall);
  const sequences = decoders.flatMap((decoder) =>
    eachSequence(decoder.context, (i) => new NativeSequence(decoder, i, drafting?.())),
  );
  return { room, sequences, decoders };
}
