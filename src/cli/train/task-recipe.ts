/** A recipe for a task that has none, sized from a sample of its teacher's examples. */

import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Command } from "commander";
import type { Message } from "../../core/contracts.ts";
import { inputErrorAt } from "../../core/errors.ts";
import type { Word } from "../../core/teaching/example.ts";
import { kebabCase } from "../../io/fields.ts";
import type { DataCommand } from "../../runs/plugins/data.ts";
import { ownFields } from "../../runs/plugins/settings.ts";
import type { AnyTask } from "../../runs/plugins/task.ts";
import { addFlags, type Flags, FROM_FLAGS, givenTo } from "../flags.ts";
import { shellWords } from "./made.ts";
import { longestChat, phrasesOf } from "./phrases.ts";
import { examplesOf, type Table } from "./recipes.ts";

export const TASK_RECIPE = "task-recipe.toml";
export const TASK_VOCABULARY = "task-vocabulary.jsonl";

const SAMPLE_EXAMPLES = 500;
/** Before the data command starts again with another seed. */
const EXAMPLES_PER_SEED = 200_000;
/** With 0.45M parameters and steps this small, one CPU core takes several steps a second. */
const SHAPE = { layers: 4, width: 96, heads: 4, feed_forward: 256 };
const STEP_TOKENS = 1536;
const MIN_ROW_TOKENS = 128;
/** Room for examples that are longer than any in the sample. */
const LENGTH_MARGIN = 1.25;

export interface TaskRecipe {
  /** With no `train.steps` or `train.minutes`. */
  readonly recipe: Table & { readonly train: Table };
  readonly words: readonly Word[];
  /** The flags that give a run the same settings. */
  readonly runFlags: readonly string[];
}

function flagsOf(given: Flags): string[] {
  return Object.entries(given).flatMap(([key, value]) => {
    if (typeof value === "boolean") return `--${value ? "" : "no-"}${kebabCase(key)}`;
    return [value].flat().flatMap((one) => [`--${kebabCase(key)}`, String(one)]);
  });
}

async function rowsOf<Row>(data: DataCommand, given: Flags, signal: AbortSignal): Promise<Row[]> {
  const folder = mkdtempSync(join(tmpdir(), "soda-sample-"));
  try {
    const out = join(folder, "rows.jsonl");
    await data.write({ ...given, out }, FROM_FLAGS, signal);
    signal.throwIfAborted();
    const lines = readFileSync(out, "utf8").split("\n");
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** `typed` holds flags of the task's `soda data`. */
export async function recipeForTask(
  task: AnyTask,
  typed: readonly string[],
  signal: AbortSignal,
): Promise<TaskRecipe> {
  const data = examplesOf(task);
  if (!data)
    throw inputErrorAt({ file: task.name }, "this task has no teacher to draw examples from");
  const { fields } = data;
  const parser = addFlags(new Command().exitOverride(), fields).parse([...typed], { from: "user" });
  const given = givenTo(parser, fields);

  type Row = { messages?: Message[]; text?: string };
  const sample = await rowsOf<Row>(data, { ...given, examples: SAMPLE_EXAMPLES }, signal);
  const chats = sample.map(
    ({ messages, text = "" }): Message[] => messages ?? [{ role: "user", content: text }],
  );
  const own = fields.byKey.has("vocabulary")
    ? await rowsOf<Word>(data, { ...given, vocabulary: true }, signal)
    : [];
  // A task that writes its own data has chosen its own words.
  const isChosen = task.data !== undefined && own.length > 0;
  const known = new Set(own.map(({ text }) => text));
  const added = isChosen ? [] : phrasesOf(chats).filter((text) => !known.has(text));
  const longest = longestChat(chats, [...known, ...added]);
  const rowTokens = Math.max(MIN_ROW_TOKENS, 32 * Math.ceil((longest * LENGTH_MARGIN) / 32));

  // The data command runs in the recipe's folder.
  const absolute = (path: unknown): unknown =>
    existsSync(String(path)) ? resolve(String(path)) : path;
  const anywhere = Object.entries(given).map(([key, value]) => [
    key,
    fields.byKey.get(key)?.input ? [value].flat().map(absolute) : value,
  ]);
  const flags = flagsOf({ examples: EXAMPLES_PER_SEED, ...Object.fromEntries(anywhere) });
  const runFields = ownFields(task);
  const isOfRun = (key: string): boolean => runFields.byKey.has(key) || !fields.byKey.has(key);
  return {
    recipe: {
      name: task.name,
      vocabulary: { file: TASK_VOCABULARY },
      data: [{ command: `${shellWords(["soda", "data", data.name, ...flags])} --seed {seed}` }],
      model: SHAPE,
      train: {
        rows: Math.ceil(STEP_TOKENS / rowTokens),
        row_tokens: rowTokens,
        shuffle: 1024,
        log_seconds: 2,
      },
      metadata: {
        "soda.world": task.variantOf ?? task.name,
        "soda.prompt_version": String(task.promptVersion ?? 1),
      },
    },
    words: [...own, ...added.map((text) => ({ text }))],
    runFlags: flagsOf(Object.fromEntries(Object.entries(given).filter(([key]) => isOfRun(key)))),
  };
}
