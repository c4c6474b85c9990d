/** Finds recipes, and reads enough of one to choose the trainer's command. The trainer checks the rest. */

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { parse, TomlError } from "smol-toml";
import { inputErrorAt } from "../../core/errors.ts";
import { packagePath } from "../../io/package.ts";
import { readText } from "../../io/text.ts";
import { type DataCommand, dataCommandOf } from "../../runs/plugins/data.ts";
import type { Registry } from "../../runs/plugins/registry.ts";
import type { AnyTask } from "../../runs/plugins/task.ts";

const BUNDLED = packagePath("models/trainer/recipes");

/** `train` is from scratch. */
export type Stage = "train" | "sft" | "grpo";
export type Table = Record<string, unknown>;

function bundledNames(): string[] {
  const files = readdirSync(BUNDLED, { recursive: true }) as string[];
  const names = files.flatMap((file) => /^(.*)\.toml$/.exec(file.replaceAll(sep, "/"))?.[1] ?? []);
  return names.sort((a, b) => +a.includes("/") - +b.includes("/") || (a < b ? -1 : 1));
}

/** A user's file, or else a bundled recipe's. */
export function findRecipe(name: string): string | undefined {
  if (existsSync(name) && statSync(name).isFile()) return name;
  const bare = name.toLowerCase().replace(/^recipes\/|\.toml$/g, "");
  return bundledNames().includes(bare) ? join(BUNDLED, `${bare}.toml`) : undefined;
}

export function readRecipe(file: string): Table {
  try {
    return parse(readText(file));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const { line, column, message } = error;
    throw inputErrorAt({ file, line, column }, message.split("\n")[0] ?? "");
  }
}

/** A `--set` as a line of TOML. A value that is no TOML is text whose quotes the shell took. */
export function overrideOf(typed: string): string {
  const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(typed) ?? [];
  const quoted = /^\s*[[{"']/.test(value) ? [] : [`${key}=${JSON.stringify(value.trim())}`];
  const line = [typed, ...quoted].find((toml) => {
    try {
      return key !== undefined && parse(toml);
    } catch {
      return false;
    }
  });
  if (line) return line;
  throw inputErrorAt({ file: `--set ${typed}` }, "expected a line of TOML, like train.steps=500");
}

export function stageOf(recipe: Table, file: string): Stage {
  const { stage } = recipe;
  if (stage === "sft" || stage === "grpo") return stage;
  if (stage === undefined && "train" in recipe) return "train";
  throw inputErrorAt(
    { file },
    'expected a [train] table, to train from scratch, or stage = "sft" or "grpo", to fine-tune',
  );
}

/** The task's `soda data`, where it can draw any number of examples from a seed. */
export function examplesOf(task: AnyTask): DataCommand | undefined {
  const data = dataCommandOf(task);
  return ["examples", "seed", "out"].every((key) => data?.fields.byKey.has(key)) ? data : undefined;
}

export interface Listing {
  readonly recipes: readonly { name: string; description: string; file: string }[];
  readonly tasks: readonly string[];
}

export function listing(registry: Registry): Listing {
  const recipes = bundledNames().map((name) => {
    const file = join(BUNDLED, `${name}.toml`);
    return { name, description: /^# (.*)/.exec(readFileSync(file, "utf8"))?.[1] ?? "", file };
  });
  const tasks = [...registry.tasks.values()].filter(examplesOf).map(({ name }) => name);
  return { recipes, tasks };
}

export function listingInWords({ recipes, tasks }: Listing): string {
  const width = Math.max(...recipes.map(({ name }) => name.length)) + 2;
  return [
    `Recipes, in ${BUNDLED}:`,
    ...recipes.map(({ name, description }) => `  ${name.padEnd(width)}${description}`.trimEnd()),
    `Tasks that need no recipe (--plugin adds others): ${tasks.join(", ")}`,
    "Train one with: soda train NAME --out FOLDER",
  ].join("\n");
}
