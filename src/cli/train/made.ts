/** What to say of a new model: its size, and the command that runs it. */

import { statSync } from "node:fs";
import { canonicalKey } from "../../io/fields.ts";
import type { Calling } from "./trainer.ts";

export interface Made {
  readonly model: string;
  readonly bytes: number;
  /** A shell command that runs the model. */
  readonly command: string;
}

/** As a POSIX shell, and a recipe's `command`, read them back. */
export function shellWords(words: readonly string[]): string {
  const quote = (word: string): string =>
    /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
  return words.map(quote).join(" ");
}

/** A model that was made for no one task is offered to the first. */
export function madeFor(
  model: string,
  world: string | undefined,
  flags: readonly string[],
  { registry, plugins }: Calling,
): Made {
  const names = [...registry.tasks.keys()];
  const name = canonicalKey(world?.split(",")[0] ?? names[0] ?? "", names);
  const task = registry.tasks.get(name);
  const words = [
    ...(process.env.npm_command === "exec" ? ["npx"] : []),
    "soda",
    ...(task?.command?.split(" ") ?? ["run", name]),
    ...(task?.argument ? [task.argument.toUpperCase()] : []),
    ...plugins.flatMap((plugin) => ["--plugin", plugin]),
    ...flags,
    "--model",
    model,
  ];
  return { model, bytes: statSync(model).size, command: shellWords(words) };
}

export function madeInWords({ model, bytes, command }: Made): string {
  return `Wrote ${model} (${(bytes / 1e6).toFixed(1)} MB). Run it with:\n  ${command}`;
}
