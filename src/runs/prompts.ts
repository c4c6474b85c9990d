/** A user's own wording in place of a task's. The task still parses and judges every reply. */

import { z } from "zod";
import type { Message } from "../core/contracts.ts";
import { at, inputErrorAt, type Place } from "../core/errors.ts";
import { readDocument } from "../io/document.ts";
import { knownKeys, parseFields } from "../io/fields.ts";
import { type Format, readAs } from "../io/kinds.ts";
import { readVerbatim } from "../io/text.ts";
import type { Loop } from "./loop.ts";
import { shownOf } from "./plugins/world.ts";

const wording = z.string({ error: "expected text; quote it if it starts with {{" }).trim();
const promptsSchema = z.strictObject({
  system: wording.optional(),
  examples: z.array(z.strictObject({ user: wording, assistant: wording })).optional(),
  user: wording.optional(),
});

type Prompts = z.output<typeof promptsSchema>;
type Values = Readonly<Record<string, unknown>>;

const PLACEHOLDER = /\{\{([^{}]*)\}\}/g;
const PROMPT_FILE: Format = {
  expected: "a system prompt as text, or YAML or JSON with system, examples or user",
  kinds: ["a prompt file"],
};

function readPrompts(file: string): { prompts: Prompts; placeOf: (key: string) => Place } {
  if (!/\.(ya?ml|json)$/i.test(file)) {
    const system = readVerbatim(file).trim();
    if (system === "") throw inputErrorAt({ file }, "is empty");
    return { prompts: { system }, placeOf: () => ({ file }) };
  }
  const document = readDocument(file, (path) => knownKeys(promptsSchema, path), { isProse: true });
  const prompts = parseFields(promptsSchema, document.data, document);
  if (Object.keys(prompts).length === 0)
    throw inputErrorAt({ file }, "expected system, examples or user");
  const turns = (prompts.examples ?? []).flatMap((_, i) => [
    ["examples", i, "user"],
    ["examples", i, "assistant"],
  ]);
  const cut = [["system"], ["user"], ...turns].find(document.runsIntoComment);
  if (cut)
    throw inputErrorAt(
      document.placeOf(cut),
      `${cut.join(".")}: YAML drops the text from # on; put the value in quotes`,
    );
  return { prompts, placeOf: (key) => document.placeOf([key]) };
}

/** Values are filled in once, so braces inside one stay text. */
function fill(template: string, values: Values): string {
  return template.replace(PLACEHOLDER, (_, written: string) => {
    const name = written.trim();
    const key = Object.keys(values).find((known) => known.toLowerCase() === name.toLowerCase());
    if (key === undefined)
      throw new RangeError(`unknown {{${name}}}; known: ${Object.keys(values).join(", ")}`);
    const value = values[key];
    return typeof value === "string" ? value : JSON.stringify(value);
  });
}

function reword(
  own: readonly Message[],
  prompts: Prompts,
  fields: Values,
  isDialogue = false,
): Message[] {
  const values = { observation: at(own, own.length - 1).content, ...fields };
  const ownSystem = own.find(({ role }) => role === "system")?.content ?? "";
  const system = prompts.system === undefined ? ownSystem : fill(prompts.system, values);
  const examples = prompts.examples?.flatMap(({ user, assistant }): Message[] => [
    { role: "user", content: user },
    { role: "assistant", content: assistant },
  ]);
  const earlier = own.slice(0, -1).filter(({ role }) => role !== "system");
  return [
    ...(system === "" ? [] : [{ role: "system", content: system } as const]),
    ...(examples ?? []),
    ...(isDialogue || !examples ? earlier : []),
    { role: "user", content: fill(prompts.user ?? "{{observation}}", values) },
  ];
}

export function withPrompts(loop: Loop, file: string): Loop {
  const { prompts, placeOf } = readAs(file, PROMPT_FILE, () => readPrompts(file));
  const { world, plan, task } = loop;
  const fieldsOf = (state: unknown): Values => ({
    drawing: world.draw(state),
    ...shownOf(world.record(state), task.withheld ?? []),
  });
  const sample = fieldsOf(loop.startOf({ episode: 0, cue: plan.schedule?.next([], 0) }));
  for (const key of ["system", "user"] as const) {
    try {
      fill(prompts[key] ?? "", { observation: "", ...sample });
    } catch (error) {
      throw inputErrorAt(placeOf(key), (error as RangeError).message);
    }
  }
  if (prompts.user !== undefined && `${prompts.system}${prompts.user}`.search(PLACEHOLDER) < 0)
    throw inputErrorAt(placeOf("user"), "shows the model no state; add {{observation}}");
  return {
    ...loop,
    world: {
      ...world,
      describe: (state) => reword(world.describe(state), prompts, fieldsOf(state), task.isDialogue),
    },
    plan: {
      ...plan,
      ...(plan.longestPrompt && {
        longestPrompt: reword(plan.longestPrompt, prompts, sample, task.isDialogue),
      }),
      about: { ...plan.about, prompts },
      modelNotices: (model) => [
        ...(plan.modelNotices?.(model) ?? []),
        ...(model.trainedFor.world === undefined
          ? []
          : [`${model.name} was trained on the built-in prompts; expect others to confuse it`]),
      ],
    },
  };
}
