/** The settings over which each side is tuned. Whatever SODA may use, a baseline may too. */
import type { Knobs } from "./tuning.ts";
import type { ContextTuning, ServerTuning, SodaTuning } from "./tunings.ts";

export interface Machine {
  readonly cores: number;
  /** What SODA takes for this model when it is not told. */
  readonly threads: number;
  readonly onCpu: boolean;
  /** The most episodes in flight. */
  readonly parallel: number;
  /** On how many steps each setting is timed. */
  readonly steps: number;
  readonly hasDraftModel: boolean;
}

interface Spread {
  readonly processes: number;
  readonly threads: number;
}

export const ALONE = { parallel: 1, processes: 1 };

const threadKnob = ({ cores, threads, onCpu }: Machine): { threads: number }[] =>
  [threads, ...(onCpu ? [cores, Math.ceil(cores / 2)] : [])].map((count) => ({ threads: count }));

/** The device's usual winner comes first. */
const attentionKnob = ({ onCpu }: Machine): boolean[] => [!onCpu, onCpu];

/** Small batches are not always slower, and a side with one sequence on each core drafts best. */
const parallelKnob = ({ parallel, cores }: Machine): { parallel: number }[] =>
  [parallel, Math.floor(parallel / 4), Math.min(parallel, cores)].map((count) => ({
    parallel: Math.max(2, count),
  }));

/** One context, on the threads that were best for one sequence or on every core. */
const shared = ({ cores, onCpu }: Machine, alone: { threads: number }): Spread[] =>
  [alone.threads, ...(onCpu ? [cores] : [])].map((threads) => ({ processes: 1, threads }));

/** A process for each core, or for each episode in flight where those are fewer. */
function spread({ cores, parallel, onCpu }: Machine): Spread[] {
  const processes = Math.min(cores, parallel);
  return onCpu && processes > 1 ? [{ processes, threads: Math.floor(cores / processes) }] : [];
}

/** Node's pool runs four contexts side by side. */
const SIDE_BY_SIDE = 4;

/** A context for each episode in flight. */
function contextEach({ cores, parallel, onCpu }: Machine): Partial<ContextTuning>[] {
  const threads = Math.max(1, Math.floor(cores / Math.min(parallel, SIDE_BY_SIDE)));
  return onCpu ? [{ processes: 1, contexts: parallel, threads }] : [];
}

export const sodaBatchKnobs = (machine: Machine): Knobs<SodaTuning> => ({
  layout: [{ processes: 1 }, ...spread(machine)],
  parallel: parallelKnob(machine),
});

/** The server's own n-gram sizes suit long answers, and seldom fire in a reply of four lines. */
const SERVER_DRAFTS: Partial<ServerTuning>[] = [
  { "spec-type": "none" },
  { "spec-type": "ngram-simple", "spec-ngram-simple-size-n": 3, "spec-ngram-simple-size-m": 8 },
  ...[4, 12].map((match) => ({
    "spec-type": "ngram-mod" as const,
    "spec-ngram-mod-n-match": match,
    "spec-ngram-mod-n-min": 1,
    "spec-ngram-mod-n-max": 2 * match,
  })),
];

/** The longest guesses that a draft model is tried with. */
const draftLengths = ({ hasDraftModel }: Machine): number[] => (hasDraftModel ? [3, 8] : []);

/**
 * On fewer steps than this, noise hides what moves a step by a millisecond or two, and drafts that
 * learn from earlier replies have seen too few.
 */
export const FINE_STEPS = 8;

/** Such a knob is then left where it makes the server do least. */
const fine = ({ steps }: Machine, positions: Partial<ServerTuning>[]): Partial<ServerTuning>[] =>
  steps < FINE_STEPS ? positions.slice(0, 1) : positions;

export const serverKnobs = (machine: Machine): Knobs<ServerTuning> => ({
  layout: threadKnob(machine).map((threads) => ({ ...ALONE, ...threads })),
  drafts: [
    ...SERVER_DRAFTS,
    ...draftLengths(machine).map((most) => ({
      "spec-type": "draft-simple" as const,
      "spec-draft-n-max": most,
    })),
  ],
  attention: attentionKnob(machine).map((on) => ({ "flash-attn": on ? "on" : "off" })),
  cache: fine(machine, [{ "cache-ram": 0 }, { "cache-ram": 8192 }]),
  sampling: fine(machine, [{}, { "backend-sampling": true }]),
  endpoint: fine(machine, [{ endpoint: "completion" }, { endpoint: "chat" }]),
});

/** Starts from the best with one slot. */
export function slotsKnobs(machine: Machine, alone: ServerTuning): Knobs<ServerTuning> {
  const having = (isDrafting: boolean): Partial<ServerTuning> =>
    Object.fromEntries(
      Object.entries(alone).filter(([key]) => key.startsWith("spec-") === isDrafting),
    );
  return {
    rest: [having(false)],
    layout: [...shared(machine, alone), ...spread(machine)],
    parallel: parallelKnob(machine),
    drafts: [having(true), { "spec-type": "none" }],
    cache: [{}, { "kv-unified": true }],
  };
}

export const limitKnobs = (machine: Machine): Knobs<ContextTuning> => ({
  layout: threadKnob(machine).map((threads) => ({ ...ALONE, ...threads })),
  attention: attentionKnob(machine).map((flashAttention) => ({ flashAttention })),
});

export const sessionKnobs = (machine: Machine): Knobs<ContextTuning> => ({
  ...limitKnobs(machine),
  drafts: [
    {},
    { lookup: 3 },
    { lookup: 8 },
    ...draftLengths(machine).map((drafted) => ({ drafted })),
  ],
});

export function limitBatchKnobs(machine: Machine, alone: ContextTuning): Knobs<ContextTuning> {
  const { parallel, cores } = machine;
  return {
    rest: [{ parallel, flashAttention: alone.flashAttention }],
    layout: [
      ...shared(machine, alone),
      ...contextEach(machine),
      ...(cores > SIDE_BY_SIDE ? spread(machine) : []),
    ],
  };
}

/** Starts from the best single session. */
export function sessionsKnobs(machine: Machine, alone: ContextTuning): Knobs<ContextTuning> {
  const { flashAttention, lookup, drafted } = alone;
  return {
    rest: [{ flashAttention }],
    layout: [...shared(machine, alone), ...contextEach(machine), ...spread(machine)],
    parallel: parallelKnob(machine),
    drafts: [{ ...(lookup && { lookup }), ...(drafted && { drafted }) }, {}],
  };
}
