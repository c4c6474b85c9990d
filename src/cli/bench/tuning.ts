import { isDeepStrictEqual } from "node:util";
import { Fault } from "../../core/errors.ts";

/** For each knob, its positions, each a part of a tuning. The search starts from the first ones. */
export type Knobs<Tuning> = Readonly<Record<string, readonly Partial<Tuning>[]>>;

/** One setting's time for each token of its replies, or why it did not run. */
export type Tried<Tuning = object> = { readonly tuning: Tuning } & (
  | { readonly msPerToken: number }
  | { readonly failure: string }
);

export interface Tuned<Tuning, Opened> {
  /** Still open and warm. */
  readonly side: Opened;
  readonly tuning: Tuning;
  readonly tried: readonly Tried<Tuning>[];
}

/**
 * Turns one knob at a time and keeps what is faster, so the number of trials is known beforehand.
 * A setting that a build lacks is passed over, unless it is the first.
 */
export async function tune<Tuning extends object, Opened extends { close(): Promise<void> }>(
  knobs: Knobs<Tuning>,
  open: (tuning: Tuning) => Promise<Opened>,
  time: (side: Opened) => Promise<number>,
): Promise<Tuned<Tuning, Opened>> {
  const tried: Tried<Tuning>[] = [];
  const tuningOf = (parts: readonly unknown[]): Tuning => Object.assign({}, ...parts) as Tuning;
  const attempt = async (tuning: Tuning): Promise<{ side: Opened; msPerToken: number }> => {
    const side = await open(tuning);
    const msPerToken = await time(side).catch(async (error: unknown) => {
      await side.close();
      throw error;
    });
    tried.push({ tuning, msPerToken });
    return { side, msPerToken };
  };

  let chosen = Object.values(knobs).map(([first]) => first);
  let best = await attempt(tuningOf(chosen));
  for (const [knob, positions] of Object.values(knobs).entries()) {
    for (const position of positions.slice(1)) {
      const parts = chosen.with(knob, position);
      const tuning = tuningOf(parts);
      if (tried.some((earlier) => isDeepStrictEqual(earlier.tuning, tuning))) continue;
      try {
        let loser = await attempt(tuning);
        if (loser.msPerToken < best.msPerToken) [best, loser, chosen] = [loser, best, parts];
        await loser.side.close();
      } catch (error) {
        if (error instanceof Fault) tried.push({ tuning, failure: error.message });
        else {
          await best.side.close();
          throw error;
        }
      }
    }
  }
  return { side: best.side, tuning: tuningOf(chosen), tried };
}
