import type { Message } from "../../core/contracts.ts";
import { Judged, judge } from "../../core/judged.ts";
import type { Loop } from "../../runs/loop.ts";
import { stepLimitOf } from "../../runs/plugins/world.ts";

export interface SidePlay {
  /** For each maze, the action of each step; null where none was carried out. */
  readonly actions: (string | null)[][];
  readonly latenciesMs: number[];
  /** Time inside llama.cpp, where the side can tell. */
  readonly modelMs?: number;
}

/** The episodes that each side plays in its turn. */
export interface Round {
  readonly loop: Loop;
  readonly first: number;
  readonly episodes: number;
  readonly signal: AbortSignal;
}

/** One way of playing mazes, with its model loaded. */
export interface Side {
  play(round: Round): Promise<SidePlay>;
  close(): Promise<void>;
}

/** The reply's text, or undefined when it was cut off. */
export type Ask = (messages: readonly Message[]) => Promise<string | undefined>;

/** The loop that a user would write: the strict guard's rules, with no machine, arm or log. */
export async function plainLoop(
  { loop, first, episodes, signal }: Round,
  askers: readonly Ask[],
): Promise<SidePlay> {
  const { world, task, settings } = loop;
  const played: SidePlay = { actions: [], latenciesMs: [] };
  const work = async (ask: Ask): Promise<void> => {
    while (played.actions.length < episodes) {
      const actions: (string | null)[] = [];
      const start = loop.startOf({ episode: first + played.actions.push(actions) - 1 });
      const maxSteps = stepLimitOf(task, start, settings);
      const visits = new Map<string | undefined, number>();
      for (let state = start; !world.ending(state) && actions.length < maxSteps; ) {
        signal.throwIfAborted();
        const key = world.loopKey?.(state);
        visits.set(key, (visits.get(key) ?? 0) + 1);
        if ((visits.get(key) ?? 0) >= settings.maxVisits) break;
        const since = performance.now();
        const reply = await ask(world.describe(state));
        const answer = reply === undefined ? undefined : world.parse(reply, state);
        const judged = answer && (answer.rejection ?? judge(world, state, answer.action));
        played.latenciesMs.push(performance.now() - since);
        actions.push(judged instanceof Judged ? world.spell(judged.action) : null);
        if (!(judged instanceof Judged)) break;
        state = world.apply(judged.state, judged.action);
      }
    }
  };
  await Promise.all(askers.map(work));
  return played;
}
