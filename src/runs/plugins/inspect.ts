/** What each of a plug-in's functions must give, and that none changes a state. */

import { inspect } from "node:util";
import { z } from "zod";
import { isScored } from "../../core/outcomes.ts";
import { COLORS } from "../../core/picture.ts";
import type { Finished } from "./plan.ts";
import type { AnyRulesTask } from "./task.ts";
import type { Inspector } from "./watch.ts";

const line = z.string().regex(/^\S(?:.*\S)?$/);
const outcome = line.refine(isScored);
const color = z.enum(COLORS);
const square = z.tuple([z.number(), z.number()]);
const look = z.looseObject({
  kind: z.enum(["square", "disc", "text"]),
  color: color.optional(),
  outline: color.optional(),
});
const picture = z.strictObject({
  text: z.string().optional(),
  grid: z.array(z.string()).optional(),
  legend: z.record(z.string(), z.array(look)).optional(),
  checkered: z.boolean().optional(),
  rowNames: z.array(z.string()).optional(),
  colNames: z.array(z.string()).optional(),
  shapes: z
    .array(
      z.union([
        look.extend({ at: square }),
        z.looseObject({ kind: z.literal("line"), through: z.array(square), color }),
      ]),
    )
    .optional(),
  trail: square.optional(),
  label: z.string().optional(),
  caption: z.string().optional(),
  isWrong: z.boolean().optional(),
});
const messages = z
  .array(z.object({ role: z.enum(["system", "user", "assistant"]), content: z.string() }))
  .min(1);
const rejection = z.object({ outcome, reason: line, message: z.string() });
const text: Expected = [z.string(), "text"];

type Expected = readonly [z.ZodType, inWords: string];
type Expectations = Readonly<Record<string, Expected>>;

const shown = (value: unknown): string =>
  inspect(value, { depth: 1, breakLength: Infinity, maxArrayLength: 5 }).slice(0, 120);

export function expecting(expected: Expectations): Inspector {
  return (part, _, result) => {
    const [schema, inWords] = expected[part] ?? [];
    const issue = schema?.safeParse(result).error?.issues[0];
    if (!issue) return undefined;
    const where = issue.path.length > 0 ? ` (see ${issue.path.join(".")})` : "";
    return `returned ${shown(result)}, but must return ${inWords}${where}`;
  };
}

const method = z.custom((value) => typeof value === "function");

export const INSPECTORS = {
  policies: expecting({ decide: text }),
  bodies: expecting({ open: [z.object({ act: method }), "a body, which has an act function"] }),
  rigs: expecting({
    open: [
      z.object({ arm: z.object({}), gripper: z.object({}) }),
      "a rig, which has an arm and a gripper",
    ],
  }),
  models: expecting({
    open: [
      z.union([z.object({ complete: method }), z.object({ sessions: z.array(z.unknown()) })]),
      "a model, which has a complete function",
    ],
    complete: [z.union([z.string(), z.object({ text: z.string() })]), "text, or { text }"],
  }),
} as const;

function expectationsOf(task: AnyRulesTask): Expectations {
  const action = task.spell ? z.unknown().refine((value) => value !== undefined) : line;
  return {
    describe: [z.union([z.string().min(1), messages]), "text, or a list of { role, content }"],
    legalActions: [z.array(action).min(1), "a list of one or more actions, each a line of text"],
    ending: [
      z.union([outcome, z.object({ outcome })]).nullish(),
      'an outcome such as "success", or undefined while the episode goes on',
    ],
    parse: [
      z.union([action, z.object({ action }), z.object({ rejection })]).optional(),
      "an action, or undefined",
    ],
    check: [
      z.union([z.string().min(1), rejection]).optional(),
      "a reason, or undefined for a legal action",
    ],
    teacher: [z.union([action, z.object({ action })]), "an action, or { action }"],
    regret: [z.number().optional(), "a number"],
    figures: [
      z.record(z.string(), z.union([z.number(), z.boolean()])),
      "an object of finite numbers and truth values",
    ],
    picture: [picture, "a picture"],
    stepLimit: [z.number().min(1).or(z.literal(Infinity)), "a number of steps"],
    prepare: [z.object({}), "a plan"],
    play: [z.object({ outcome }), "an object with an outcome"],
    draw: text,
    spell: text,
    loopKey: text,
  };
}

function jsonOf(value: unknown): string | undefined {
  try {
    return JSON.stringify(value);
  } catch {
    return undefined;
  }
}

/** Each state is remembered as it was made, and compared after every call that is given it. */
export function taskInspector(task: AnyRulesTask): Inspector {
  const inspectResult = expecting(expectationsOf(task));
  const made = new WeakMap<object, string | undefined>();
  const recorded = (state: unknown): unknown => (task.record ? task.record(state) : state);
  const hasChanged = (state: unknown): boolean =>
    typeof state === "object" &&
    state !== null &&
    made.has(state) &&
    made.get(state) !== jsonOf(recorded(state));
  return (part, [first, second], result) => {
    if (part === "record") return undefined;
    const { start, state } = (part === "figures" ? first : {}) as Partial<Finished<unknown>>;
    if ([first, second, start, state].some(hasChanged))
      return "changed the state that it was given; it must leave that as it is, and apply must return a new one";
    if (!["start", "apply", "restore"].includes(part)) return inspectResult(part, [], result);
    if (result === undefined) return "returned nothing, but must return a state";
    const json = jsonOf(recorded(result));
    if (json === undefined || !survives(recorded(result), JSON.parse(json)))
      return `returned ${shown(result)}, but a state must be JSON: no Map, Set, class, function, NaN or cycle`;
    if (typeof result === "object" && result !== null) made.set(result, json);
    return undefined;
  };
}

/** A key whose value is undefined may go, and -0 may come back as 0. */
function survives(value: unknown, copy: unknown): boolean {
  if (typeof value !== "object" || value === null) return value === copy;
  const isPlain =
    Array.isArray(value) || [Object.prototype, null].includes(Object.getPrototypeOf(value));
  return (
    isPlain &&
    Object.entries(value).every(([key, item]) =>
      survives(item, (copy as Record<string, unknown>)[key]),
    )
  );
}
