/** Finds a way to run a chat template that shows the model every message, the same on any day. */
import { Template } from "@huggingface/jinja";
import type { Message } from "../../core/contracts.ts";
import { withoutSystemRole } from "../system-role.ts";
import type { Renderer } from "./addon.ts";
import { Jinja } from "./jinja.ts";

export interface Wording {
  readonly hasSystemRole: boolean;
  /** What the template is told of today, where it asks. */
  readonly date: string | undefined;
  render(messages: readonly Message[]): string;
}

/** The day that Llama 3's templates assume when they are told none, by strftime's codes. */
const DAY = {
  Y: "2024",
  y: "24",
  m: "07",
  d: "26",
  e: "26",
  H: "00",
  M: "00",
  S: "00",
  b: "Jul",
  B: "July",
  a: "Fri",
  A: "Friday",
};
const FIXED_CLOCK = `{% macro strftime_now(format) %}{{ format${Object.entries(DAY)
  .map(([code, text]) => ` | replace('%${code}', '${text}')`)
  .join("")} }}{% endmacro %}\n`;

const TRIAL = (["system", "user", "assistant", "user"] as const).map((role, turn) => ({
  role,
  content: `Turn${turn}`,
}));

/**
 * JavaScript's Jinja comes first, since it is quicker for a template that only pastes. llama.cpp's
 * runs what that cannot, such as integer keys and `str.format`. A template that refuses the system
 * role, or silently drops it, gets the rules in the first user turn.
 */
export function wordingOf(
  source: string,
  variables: object,
  nativeJinja: (source: string) => Renderer,
): Wording {
  const hasClock = source.includes("strftime_now");
  const timeless = hasClock ? FIXED_CLOCK + source : source;
  const date = hasClock || /\bdatetime\b/.test(source) ? `${DAY.Y}-${DAY.m}-${DAY.d}` : undefined;
  const all = { ...variables, datetime: `${DAY.b} ${DAY.d} ${DAY.Y}` };
  let lossy: Wording | undefined;
  let failure: unknown;
  for (const hasSystemRole of [true, false])
    for (const compile of [(text: string) => new Template(text), nativeJinja]) {
      try {
        const jinja = new Jinja(compile(timeless), all);
        const render = (messages: readonly Message[]): string =>
          jinja.render(hasSystemRole ? messages : withoutSystemRole(messages));
        const wording = { hasSystemRole, date, render };
        if (render(TRIAL).includes("Turn0")) return wording;
        lossy ??= wording;
      } catch (error) {
        failure ??= error;
      }
    }
  // A specialist's template may show it the last message alone.
  if (lossy) return lossy;
  throw failure;
}
