/** `soda train`: from a recipe or a task to a GGUF file. */

import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { stringify } from "smol-toml";
import { InputError, inputErrorAt } from "../../core/errors.ts";
import { canonicalKey } from "../../io/fields.ts";
import { writeWhole, writing } from "../../io/whole-file.ts";
import { lockRun } from "../../records/run-lock.ts";
import { say } from "../terminal.ts";
import { type Made, madeFor, madeInWords } from "./made.ts";
import { figuresOf, type LogLine } from "./progress.ts";
import { findRecipe, overrideOf, readRecipe, type Stage, stageOf, type Table } from "./recipes.ts";
import { TASK_MINUTES, type TrainSettings } from "./settings.ts";
import { recipeForTask, TASK_RECIPE, TASK_VOCABULARY } from "./task-recipe.ts";
import { type Calling, openTrainer } from "./trainer.ts";

/** The trainer writes this first, and holds a run to the recipe that it finds there. */
const RECORDS = { train: "recipe.json", sft: "stage.json", grpo: "stage.json" };
const STAGE_NAMES = { train: "Training", sft: "Fine-tuning (SFT)", grpo: "Fine-tuning (GRPO)" };
/** For a schedule that ends by the clock. */
const ENDLESS_STEPS = 1e9;

export interface Trained extends Made {
  readonly folder: string;
  readonly recipe: string;
  /** The last line of the log, unless the run had finished before. */
  readonly last?: LogLine;
}

interface Chosen {
  readonly file: string;
  readonly recipe: Table;
  /** To put in the run's folder, by name. */
  readonly files: Readonly<Record<string, string>>;
  readonly runFlags: readonly string[];
}

/** A name that is both a recipe's and a task's is the task's once it is given settings. */
async function choose(
  name: string,
  rest: readonly string[],
  { out, minutes, steps, set }: TrainSettings,
  { registry, signal }: Calling,
): Promise<Chosen> {
  const file = findRecipe(name);
  const task = registry.tasks.get(canonicalKey(name, [...registry.tasks.keys()]));
  if (file && rest.length === 0) return { file, recipe: readRecipe(file), files: {}, runFlags: [] };
  if (!task && file)
    throw new InputError(`${rest[0]}: is no flag of soda train; change a recipe's keys with --set`);
  if (!task) {
    const cause =
      name === "" || name.startsWith("-")
        ? "name a recipe or a task first"
        : `${name}: is no file, recipe or task`;
    throw new InputError(`${cause}; soda train --list shows them, and --plugin adds tasks`);
  }
  const { recipe: sized, words, runFlags } = await recipeForTask(task, rest, signal);
  const hasEnd = (steps ?? minutes) !== undefined || set.some((one) => /\bsteps\s*=/.test(one));
  const end = { steps: ENDLESS_STEPS, ...(!hasEnd && { minutes: TASK_MINUTES }) };
  const recipe = { ...sized, train: { ...end, ...sized.train, ...scheduleOf(steps, minutes) } };
  const files = {
    [TASK_VOCABULARY]: words.map((word) => `${JSON.stringify(word)}\n`).join(""),
    [TASK_RECIPE]: `# Made by soda train from the task ${task.name}.\n${stringify(recipe)}`,
  };
  return { file: join(out, TASK_RECIPE), recipe, files, runFlags };
}

const scheduleOf = (steps: number | undefined, minutes: number | undefined): Table => ({
  ...(steps && { steps }),
  ...(minutes && { minutes }),
});

function overridesOf(stage: Stage, { steps, minutes, seed, set }: TrainSettings): string[] {
  if (stage !== "train" && minutes !== undefined)
    throw new InputError("--minutes: fine-tuning counts steps and not time; give --steps");
  const keys =
    stage === "train"
      ? { "train.steps": steps, "train.minutes": minutes, "train.seed": seed }
      : { "trl.max_steps": steps, "trl.seed": seed };
  const given = Object.entries(keys).filter(([, value]) => value !== undefined);
  return [...set.map(overrideOf), ...given.map(([key, value]) => `${key}=${value}`)];
}

/** True where the folder holds a run to go on with. */
function checkFolder(out: string, stage: Stage, { files }: Chosen): boolean {
  if (!existsSync(out)) return false;
  const refuse = (cause: string): Error =>
    inputErrorAt({ file: out }, `${cause}; choose a new --out`);
  if (!statSync(out).isDirectory()) throw refuse("is not a folder");
  const names = readdirSync(out);
  const isOurs = (name: string): boolean =>
    ["run.lock", TASK_RECIPE, TASK_VOCABULARY].includes(name);
  if (!names.includes(RECORDS[stage]) && !names.every(isOurs))
    throw refuse("holds files that are no run of this recipe");
  const isBegun = names.some((name) => /^checkpoint(\.pt|-\d+)$/.test(name));
  if (stage === "train" && !isBegun && names.includes("model"))
    throw refuse("holds a finished model");
  const isSame = ([name, text]: [string, string]): boolean =>
    names.includes(name) && readFileSync(join(out, name), "utf8") === text;
  if (isBegun && !Object.entries(files).every(isSame))
    throw refuse("holds a run with other settings");
  return isBegun;
}

export async function trainModel(
  name: string,
  rest: readonly string[],
  settings: TrainSettings,
  calling: Calling,
): Promise<Trained> {
  const { out, from } = settings;
  const chosen = await choose(name, rest, settings, calling);
  const { file, recipe } = chosen;
  const stage = stageOf(recipe, file);
  const args = [
    stage,
    `--out=${out}`,
    ...overridesOf(stage, settings).map((line) => `--set=${line}`),
    ...(from === undefined ? [] : [`--from=${from}`]),
    "--",
    file,
  ];
  checkFolder(out, stage, chosen);
  const run = await openTrainer(stage === "train" ? "train" : "finetune", settings, calling);

  writing(out, () => mkdirSync(out, { recursive: true }));
  const unlock = lockRun(out);
  try {
    const isResumed = checkFolder(out, stage, chosen);
    for (const [name, text] of Object.entries(chosen.files)) writeWhole(join(out, name), text);
    say(`${isResumed ? "Resuming" : STAGE_NAMES[stage]} ${name} in ${out}, by the recipe ${file}`);
    const { output, last } = await run(args);
    const world = (recipe.metadata as Record<string, string> | undefined)?.["soda.world"];
    const made = madeFor(output.split("\n").at(-1) ?? "", world, chosen.runFlags, calling);
    return { ...made, folder: out, recipe: resolve(file), ...(last && { last }) };
  } catch (error) {
    if (calling.signal.aborted) say("Stopped. Run the same command again to resume.");
    throw error;
  } finally {
    unlock();
  }
}

export function trainedInWords(trained: Trained): string {
  const { last } = trained;
  const skipped = last?.too_long
    ? [`${last.too_long} examples were too long and were skipped; raise train.row_tokens.`]
    : [];
  const ending = last ? `Finished at ${figuresOf(last).join(", ")}.` : "The run had finished.";
  return [ending, ...skipped, madeInWords(trained)].join("\n");
}
