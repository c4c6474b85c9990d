/** Gives each session its sequence, and chooses how it drafts. */
import type { LlamaContext } from "node-llama-cpp";
import { at, InputError } from "../../core/errors.ts";
import type { Resources } from "../../core/resources.ts";
import { hasKnownShape } from "./addon.ts";
import { Cache } from "./cache.ts";
import { type ContextPlan, createContexts, type Loaded, warmUp } from "./contexts.ts";
import { Decoder, isRecurrent } from "./decoder.ts";
import type { Drafting } from "./draft/contracts.ts";
import { learnedDrafting } from "./draft/learned.ts";
import { modelDrafting, paysAtFirst, termsOf } from "./draft/model.ts";
import { recalling } from "./draft/recall.ts";
import { NativeSequence } from "./native-sequence.ts";
import { PACES, type Pace } from "./pace.ts";
import { Preambles } from "./preambles.ts";
import { publicSequence } from "./public-sequence.ts";
import type { Sequence } from "./sequence.ts";
import type { Room } from "./session.ts";
import { isSteady } from "./steady.ts";

export interface SequencePlan extends ContextPlan {
  readonly promptTokens: number;
  readonly draft?: boolean;
  readonly drafter?: Loaded | undefined;
}

export interface Sequences {
  readonly room: Room;
  readonly sequences: readonly Sequence[];
  /** Absent where the native layer could not be used. */
  readonly decoders?: readonly Decoder[];
  readonly notice?: string;
}

const UNKNOWN_SHAPE =
  "node-llama-cpp is not the version that SODA pins, so its slower public API is used, with no drafts; remove any override of it";
const IDLE_DRAFTER =
  "--draft-model would cost more than it saves here, so it is not used; it pays when it is much smaller than the model and few episodes are in flight";

const eachSequence = <Item>(context: LlamaContext, make: (i: number) => Item): Item[] =>
  Array.from({ length: context.totalSequences }, (_, i) => make(i));

export async function openSequences(
  loaded: Loaded,
  plan: SequencePlan,
  resources: Resources,
): Promise<Sequences> {
  const { model } = loaded;
  const { drafter, onCpu, isTiny } = plan;
  const rigid = drafter && [loaded, drafter].find((each) => isRecurrent(each.model));
  if (rigid)
    throw new InputError(
      `--draft-model: ${rigid.file} is a hybrid or recurrent model, which cannot take back a wrong guess`,
    );
  const contexts = await createContexts(loaded, plan);
  const first = at(contexts, 0);
  const room = { model, contextSize: first.contextSize };
  if (!(await hasKnownShape(first))) {
    // The trial may have left it in any state.
    for (const context of contexts) await context.dispose();
    const sequences = (await createContexts(loaded, plan)).flatMap((context) =>
      eachSequence(context, () => publicSequence(context.getSequence())),
    );
    return { room, sequences, notice: UNKNOWN_SHAPE };
  }

  const decoders: Decoder[] = [];
  const cachesIn = async (all: readonly LlamaContext[], pace: Pace): Promise<Cache[]> => {
    const own = all.map((context) => resources.keep(new Decoder(context, pace)));
    if (!onCpu) await warmUp(at(own, 0), plan.promptTokens);
    decoders.push(...own);
    const preambles = new Preambles();
    return own.flatMap((decoder) =>
      eachSequence(decoder.context, (i) => new Cache(decoder, i, preambles)),
    );
  };
  const pace = PACES[onCpu ? (isTiny ? "tiny" : "cpu") : "gpu"];
  const terms = drafter && termsOf(model, drafter.model, pace, first.totalSequences);
  const pays = terms !== undefined && paysAtFirst(terms);
  const drafts = plan.draft !== false && !isRecurrent(model);
  const learns = drafts && !pays && onCpu && isTiny && (await isSteady(first));
  // llama.cpp computes a pass of one token by other arithmetic, which is not steady.
  const caches = await cachesIn(contexts, learns ? { ...pace, leastDraft: 1 } : pace);
  const small = drafter && pays ? await cachesIn(await createContexts(drafter, plan), pace) : [];
  const learned = learns ? learnedDrafting(model) : undefined;
  const draftingOf = (session: number): Drafting => {
    const own = learned?.() ?? recalling([model.tokens.eos, model.tokens.eot]);
    return terms && pays ? modelDrafting(at(small, session), terms, own) : own;
  };
  const sequences = caches.map(
    (cache, i) => new NativeSequence(cache, drafts ? draftingOf(i) : undefined),
  );
  return { room, sequences, decoders, ...(drafter && !pays && { notice: IDLE_DRAFTER }) };
}
