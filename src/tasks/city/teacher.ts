/**
 * The replies to a route question that training data teaches.
 *
 * A plain reply lists the legs, as in the paper. An OODA reply first names, for every leg, the two
 * roads that cross where the traveller stands, the two at the goal, and the road to turn at. Each
 * token then follows from a few just before it, and after a detour the crossing is worked out from
 * the leg that was taken.
 */
import { type City, type Point, roadThrough } from "./city.ts";
import { type Direction, type Leg, move } from "./legs.ts";
import type { Pair } from "./split.ts";
import { PHRASES, spellLeg } from "./wording.ts";

export type Trace = "ooda" | "plain";

export interface Step {
  /** The first leg of the quickest route from here. */
  readonly best: Leg;
  /** Taken in its place. */
  readonly detour?: Leg | undefined;
}

export interface Reply {
  readonly content: string;
  /** Where the detours stand in it. A model should read them, and never learn to write them. */
  readonly given: readonly (readonly [start: number, end: number])[];
}

export const TRACE_WORDS = {
  // Not `observe` less its line break: llama.cpp would take that break from the turn's header.
  setOut: "Observe: setting out at",
  observe: "\nObserve: at",
  orient: "\nOrient: bound for",
  arrived: "\nDecide: arrived",
  act: "\nAct: ",
} as const;

export const decideWord = (direction: Direction): string => `\nDecide: ${direction} to`;

export function teachRoute(
  city: City,
  [from, to]: Pair,
  steps: readonly Step[],
  trace: Trace,
): Reply {
  const w = TRACE_WORDS;
  const crossing = (point: Point): string =>
    ` ${roadThrough(city, point, "x").name} ${roadThrough(city, point, "y").name}`;
  const bearings = (point: Point): string =>
    (point === from ? w.setOut : w.observe) + crossing(point) + w.orient + crossing(to);
  const reasoning = (point: Point, best: Leg): string => {
    const end = move(point, best);
    const turn = roadThrough(city, end, end.x === point.x ? "y" : "x");
    return `${bearings(point)}${decideWord(best.direction)} ${turn.name}${w.act}`;
  };

  const isPlain = trace === "plain";
  const given: [number, number][] = [];
  let content = isPlain ? PHRASES.start + from.name : "";
  let here: Point = from;
  for (const { best, detour } of steps) {
    // The words that open a leg share a token with its direction, so they are part of a detour.
    const opening = isPlain ? ", " : w.act;
    content += isPlain ? opening : reasoning(here, best);
    const start = content.length - opening.length;
    content += spellLeg(detour ?? best);
    if (detour) given.push([start, content.length]);
    here = move(here, detour ?? best);
  }
  content += isPlain ? PHRASES.arrive + to.name : bearings(here) + w.arrived;
  return { content, given };
}
