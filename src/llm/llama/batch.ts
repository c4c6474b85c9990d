/**
 * Chooses what goes into one batch. llama.cpp computes sequences together only as far as they have
 * equally many tokens and their numbers follow each other. Every other piece costs a pass of its own.
 */
import type { Token } from "node-llama-cpp";
import { type Guess, MAX_DRAFT } from "./draft/contracts.ts";
import { bestWidth, type Pace } from "./pace.ts";

export const BATCH_TOKENS = 512;
const FILLER = 0 as Token;
/** While others write, prompts get this many tokens of a batch for each that the pass itself costs. */
const READING_SHARE = 16;

/** Tokens for one sequence to read. */
export interface Reading {
  readonly sequence: number;
  /** Where `tokens` start. Whatever the sequence holds from there on is dropped. */
  readonly position: number;
  readonly tokens: readonly Token[];
  /** Given when the model is to choose what follows. */
  readonly guess?: Guess | undefined;
}

export interface Slice extends Omit<Reading, "guess"> {
  /** Given when the model is to choose what follows: the tokens to check after `tokens`. */
  readonly draft?: readonly Token[];
  /** Nobody asked for these tokens, and they are dropped again. */
  readonly isFiller?: true;
}

export const sizeOf = ({ tokens, draft }: Slice): number => tokens.length + (draft?.length ?? 0);

export interface Layout extends Pace {
  readonly contextSize: number;
  /** What each sequence holds. Missing where tokens cannot be taken back, which rules out filling. */
  readonly lengths: readonly number[] | undefined;
}

const isWriting = ({ tokens, guess }: Reading): boolean =>
  guess !== undefined && tokens.length === 1;

/** Every writer goes on. Prompts take turns by age, in pieces small enough not to hold them up. */
function portions(waiting: readonly Reading[], { passCost }: Pace): Reading[] {
  const writers = waiting.filter(isWriting).length;
  let room = BATCH_TOKENS - MAX_DRAFT - writers;
  if (writers > 0) room = Math.min(room, Math.ceil(READING_SHARE * passCost));
  return waiting.flatMap((reading) => {
    if (isWriting(reading)) return reading;
    const { sequence, position, tokens } = reading;
    const count = Math.min(room, tokens.length);
    room -= count;
    if (count === 0) return [];
    return count < tokens.length ? { sequence, position, tokens: tokens.slice(0, count) } : reading;
  });
}

/** Idle sequences between two that write get tokens to throw away, where a pass would cost more. */
function bridges(slices: readonly Slice[], size: number, layout: Layout): Slice[] {
  const { lengths, passCost, contextSize } = layout;
  const found: Slice[] = [];
  let room = slices.reduce((left, slice) => left - sizeOf(slice), BATCH_TOKENS);
  for (let i = 1; lengths && i < slices.length; i++) {
    const first = (slices[i - 1]?.sequence ?? 0) + 1;
    const gap = lengths.slice(first, slices[i]?.sequence);
    const cost = gap.length * size;
    if (cost >= passCost || cost > room || gap.some((held) => held + size > contextSize)) continue;
    room -= cost;
    const tokens = Array<Token>(size).fill(FILLER);
    for (const [n, position] of gap.entries())
      found.push({ sequence: first + n, position, tokens, isFiller: true });
  }
  return found;
}

/** `waiting` is oldest first. The slices are in the order of their sequences. */
export function planBatch(waiting: readonly Reading[], layout: Layout): Slice[] {
  const readings = portions(waiting, layout);
  const guesses = readings.flatMap(({ guess }) => guess ?? []);
  const unread = readings.reduce((sum, { tokens }) => sum + tokens.length, 0);
  const width = Math.min(
    Math.max(layout.leastDraft, bestWidth(guesses, layout, { unread })),
    Math.floor((BATCH_TOKENS - unread) / guesses.length),
  );
  const bySequence = (a: Slice, b: Slice): number => a.sequence - b.sequence;
  const slices = readings.sort(bySequence).map(({ sequence, position, tokens, guess }): Slice => {
    if (!guess) return { sequence, position, tokens };
    const length = Math.min(width, layout.contextSize - position - tokens.length);
    const draft = guess.tokens.slice(0, length);
    while (draft.length < length) draft.push(FILLER);
    return { sequence, position, tokens, draft };
  });
  if (guesses.length < 2) return slices;
  return [...slices, ...bridges(slices, 1 + width, layout)].sort(bySequence);
}
