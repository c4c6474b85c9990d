import type { Message } from "../../core/contracts.ts";
import { at } from "../../core/errors.ts";
import type { Device } from "../../core/model.ts";
import type { BenchRun, Cue, Script } from "./script.ts";

/** What every side is opened with, as JSON. */
export interface Stage {
  readonly run: BenchRun;
  readonly file: string;
  readonly draftFile?: string | undefined;
  readonly device: Exclude<Device["type"], "server">;
  /** For each episode in flight. */
  readonly contextSize: number;
}

/** How a side is run. `parallel` counts the episodes in flight over all its processes. */
export interface Layout {
  readonly parallel: number;
  readonly processes: number;
}

export interface Reply {
  readonly text: string;
  readonly isCut: boolean;
}

export type TimedReply = Reply & { readonly ms: number };

/** A place for one episode in flight. It gives a reply for each cue. */
export type Lane = (script: Script) => Promise<TimedReply[]>;

/** One way of running the model, with that loaded. */
export interface Side {
  readonly lanes: readonly Lane[];
  /** Time inside llama.cpp so far, where the side can tell. */
  busyMs?(): number;
  close(): Promise<void>;
}

/** One side's play of some episodes. */
export interface Turn {
  readonly scripts: readonly Script[];
  readonly replies: readonly (readonly TimedReply[])[];
  readonly ms: number;
  readonly busyMs: number;
}

export type Ask = (cue: Cue, maxTokens: number) => Promise<Reply>;

/** A baseline only asks. It builds no prompt, reads no reply, and has no rules, arm or log. */
export const askingLane =
  (ask: Ask, signal: AbortSignal): Lane =>
  async ({ cues, maxTokens }) => {
    const replies: TimedReply[] = [];
    for (const cue of cues) {
      signal.throwIfAborted();
      const since = performance.now();
      replies.push({ ...(await ask(cue, maxTokens)), ms: performance.now() - since });
    }
    return replies;
  };

/** Each lane takes the next episode when it is free. A failure is thrown once all have stopped. */
export async function playTurn(side: Side, scripts: readonly Script[]): Promise<Turn> {
  const replies: TimedReply[][] = [];
  const waiting = scripts.entries();
  const [busyBefore, since] = [side.busyMs?.() ?? 0, performance.now()];
  const lanes = side.lanes.map(async (lane) => {
    for (const [i, script] of waiting) replies[i] = await lane(script);
  });
  await Promise.allSettled(lanes);
  await Promise.all(lanes);
  const ms = performance.now() - since;
  return { scripts, replies, ms, busyMs: (side.busyMs?.() ?? 0) - busyBefore };
}

/** Of two plays of the same episodes, the shorter time for the whole and for each step. */
export const fasterOf = (a: Turn, b: Turn): Turn => ({
  ...(a.ms < b.ms ? a : b),
  replies: a.replies.map((steps, i) =>
    steps.map((reply, step) => ({
      ...reply,
      ms: Math.min(reply.ms, at(at(b.replies, i), step).ms),
    })),
  ),
});

export interface Exchange extends TimedReply {
  readonly episode: number;
  readonly step: number;
  readonly prompt: readonly Message[];
}

export const exchangesOf = ({ scripts, replies }: Turn): Exchange[] =>
  scripts.flatMap(({ episode, cues }, i) =>
    cues.map(({ prompt }, step) => ({ episode, step, prompt, ...at(at(replies, i), step) })),
  );

/** `total` in at most `parts` shares, as even as can be. */
export function shares(total: number, parts: number): number[] {
  const count = Math.min(total, parts);
  return Array.from({ length: count }, (_, i) => Math.floor((total + i) / count));
}

/** Opens one part for each process at once, as one side. Its lanes take the parts in turn. */
export async function joined(
  { parallel, processes }: Layout,
  openPart: (parallel: number) => Promise<Side>,
): Promise<Side> {
  const opening = shares(parallel, processes).map(openPart);
  const parts = (await Promise.allSettled(opening)).flatMap((part) =>
    part.status === "fulfilled" ? part.value : [],
  );
  const close = async (): Promise<void> => {
    await Promise.all(parts.map((part) => part.close()));
  };
  if (parts.length < opening.length) await close();
  await Promise.all(opening);
  const turns = Array.from({ length: parallel }, (_, i) =>
    parts.flatMap(({ lanes }) => lanes[i] ?? []),
  );
  return { lanes: turns.flat(), close };
}
