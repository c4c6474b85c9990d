import type { Command as Program } from "commander";
import { parseFields } from "../io/fields.ts";
import type { Registry } from "../runs/plugins/registry.ts";
import { addFlags, type Flags, FROM_FLAGS } from "./flags.ts";
import { stopOnSignals } from "./signals.ts";
import { printable } from "./terminal.ts";
import { convertSettings, pythonSettings, trainSettings } from "./train/settings.ts";
import type { Calling } from "./train/trainer.ts";

const JSON_HELP = "standard output is the result as JSON and nothing else";

function show(result: object, words: string, json: unknown): void {
  console.log(json ? JSON.stringify(result, null, 2) : printable(words));
}

export function addTrainCommands(program: Program, registry: Registry): void {
  const calling = (): Calling => ({
    registry,
    plugins: program.opts().plugin ?? [],
    verbose: program.opts().verbose === true,
    signal: stopOnSignals(),
  });

  const train = program
    .command("train")
    .description("train a model from a recipe, or from a task's teacher; run it again to resume")
    .argument("[recipe]", "a bundled recipe's name, a TOML file, or a task's name")
    .argument("[settings...]", "for a task, the flags of `soda data TASK`");
  addFlags(train, trainSettings)
    .allowUnknownOption()
    .option("--list", "list the bundled recipes and the tasks that can be trained")
    .option("--json", JSON_HELP)
    .action(async (name: string | undefined, rest: string[], { list, json, ...flags }: Flags) => {
      if (list || (name === undefined && flags.out === undefined)) {
        const { listing, listingInWords } = await import("./train/recipes.ts");
        const found = listing(registry);
        return show(found, listingInWords(found), json);
      }
      const settings = parseFields(trainSettings, flags, FROM_FLAGS);
      const { trainModel, trainedInWords } = await import("./train/train.ts");
      const trained = await trainModel(name ?? "", rest, settings, calling());
      show(trained, trainedInWords(trained), json);
    });

  const convert = program
    .command("convert")
    .description("write a Qwen or Llama model as a GGUF file that SODA runs")
    .argument("<model>", "a Hugging Face name, a checkpoint's folder, or a training run's");
  addFlags(convert, convertSettings)
    .option("--json", JSON_HELP)
    .action(async (model: string, { json, ...flags }: Flags) => {
      const settings = parseFields(convertSettings, flags, FROM_FLAGS);
      const { convertModel } = await import("./train/convert.ts");
      const { madeInWords } = await import("./train/made.ts");
      const made = await convertModel(model, settings, calling());
      show(made, madeInWords(made), json);
    });

  const trainer = program
    .command("trainer")
    .description("run another command of the Python trainer: plot, merge, probe or export")
    .argument("<command...>", "with its own arguments; `soda trainer -- plot --help` lists them");
  addFlags(trainer, pythonSettings)
    .allowUnknownOption()
    .action(async (words: string[], flags: Flags) => {
      const settings = parseFields(pythonSettings, flags, FROM_FLAGS);
      const { openTrainer } = await import("./train/trainer.ts");
      const run = await openTrainer("finetune", settings, calling());
      console.log(printable((await run(words)).output));
    });
}
