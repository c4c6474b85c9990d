import { Fault } from "../../core/errors.ts";
import type { Side } from "./side.ts";

/** For each knob, its values. The first is where the search starts. */
export type Knobs<Tuning> = { readonly [Key in keyof Tuning]: readonly Tuning[Key][] };

export interface Tuned {
  readonly side: Side;
  readonly tuning: object;
}

/** Turns one knob at a time and keeps what is faster. A setting that a build lacks is passed over. */
export async function tune<Tuning extends object>(
  knobs: Knobs<Tuning>,
  open: (tuning: Tuning) => Promise<Side>,
  time: (side: Side) => Promise<number>,
): Promise<Tuned> {
  const entries = Object.entries<readonly unknown[]>(knobs);
  const trial = async (tuning: Tuning): Promise<number> => {
    const side = await open(tuning);
    return time(side).finally(() => side.close());
  };
  let best = Object.fromEntries(entries.map(([key, [first]]) => [key, first])) as Tuning;
  let bestMs: number | undefined;
  for (const [key, values] of entries) {
    for (const value of [...new Set(values)].slice(1)) {
      bestMs ??= await trial(best);
      const tuning = { ...best, [key]: value };
      const ms = await trial(tuning).catch((error: unknown) => {
        if (error instanceof Fault) return Infinity;
        throw error;
      });
      if (ms < bestMs) [best, bestMs] = [tuning, ms];
    }
  }
  return { side: await open(best), tuning: best };
}
