/** What `soda train` and `soda convert` do before and around Python. test/install runs them whole. */
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { convertModel } from "../../src/cli/train/convert.ts";
import { madeFor } from "../../src/cli/train/made.ts";
import { longestChat, phrasesOf } from "../../src/cli/train/phrases.ts";
import { runProgram } from "../../src/cli/train/programs.ts";
import { TrainingProgress } from "../../src/cli/train/progress.ts";
import {
  findRecipe,
  listing,
  overrideOf,
  readRecipe,
  stageOf,
} from "../../src/cli/train/recipes.ts";
import { convertSettings, trainSettings } from "../../src/cli/train/settings.ts";
import { recipeForTask } from "../../src/cli/train/task-recipe.ts";
import { trainModel } from "../../src/cli/train/train.ts";
import { Fault, InputError } from "../../src/core/errors.ts";
import { lockRun } from "../../src/records/run-lock.ts";
import { BUILT_INS } from "../support/commands.ts";
import { MAZE_MODEL, ROOT, scratch, scratchFile } from "../support/files.ts";

const HANOI = join(ROOT, "examples/hanoi.js");
const registry = await BUILT_INS.with([HANOI]);
const { signal } = new AbortController();
const CALLING = { registry, plugins: ["my tasks.js"], verbose: false, signal };
const NO_PYTHON = join(ROOT, "no-such-python");

const train = (name: string, flags: object = {}, rest: string[] = []) =>
  trainModel(
    name,
    rest,
    trainSettings.parse({ out: join(scratch(), "out"), python: NO_PYTHON, ...flags }),
    CALLING,
  );

function standardError() {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  return () => write.mock.calls.map(([text]) => text).join("");
}

test("every bundled recipe has a stage, and names nothing in a checkout", () => {
  const { recipes, tasks } = listing(registry);
  expect(recipes.length).toBeGreaterThan(15);
  for (const { name, file } of recipes) {
    expect(findRecipe(name)).toBe(file);
    expect(stageOf(readRecipe(file), file)).toBe(/^(sft|grpo)\//.exec(name)?.[1] ?? "train");
    expect(readFileSync(file, "utf8"), name).not.toMatch(/dist\//);
  }
  expect(tasks).toContain("hanoi");
});

test("each group's lock has the versions of the whole lock, and holds the group before it", () => {
  const locks = ["locks/convert", "locks/train", "locks/finetune", "requirements"].map(
    (name) => readFileSync(join(ROOT, `models/trainer/${name}.lock`), "utf8").match(/^\w\S*/gm)!,
  );
  for (const i of [0, 1, 2]) expect(locks[i + 1]).toEqual(expect.arrayContaining(locks[i]!));
  expect(locks[0]!.join()).not.toMatch(/torch/);
  expect(locks[1]!.join()).not.toMatch(/trl|datasets|matplotlib/);
});

test.each([
  ["train.steps=5", "train.steps=5"],
  ["train.device=cpu", 'train.device="cpu"'],
  ['start_from = C:\\a "b"', 'start_from ="C:\\\\a \\"b\\""'],
  ["data = [{file = 'a'}]", "data = [{file = 'a'}]"],
])("--set %s is the TOML %s", (typed, line) => expect(overrideOf(typed)).toBe(line));

test.each<[string, () => Promise<unknown>]>([
  ["mazes: is no file, recipe or task", () => train("mazes")],
  ["--size: is no flag of soda train", () => train("from-run/weak", {}, ["--size", "5"])],
  ["--disks: ", () => train("hanoi", {}, ["--disks", "99"])],
  ["no teacher", () => train("route")],
  ["--minutes: fine-tuning", () => train("sft/spod-nano", { minutes: 1 })],
  ["--set steps: expected", () => train("maze", { set: ["steps"] })],
  ["--set data=[{: expected", () => train("maze", { set: ["data=[{"] })],
  ["r.toml:2:", () => train(scratchFile("r.toml", "\ufeffname = 'a'\r\nsteps 5\r\n"))],
  ['stage = "sft" or "grpo"', () => train(scratchFile("r.toml", "[trl]"))],
  ["no run of this recipe", () => train("maze", { out: scratch({ "thesis.tex": "" }) })],
  ["no run of this recipe", () => train("maze", { out: scratch({ "stage.json": "" }) })],
  ["a finished model", () => train("maze", { out: scratch({ "recipe.json": "", "model/a": "" }) })],
  ["is not a folder", () => train("maze", { out: MAZE_MODEL })],
  [
    "holds a run with other settings",
    () => train("hanoi", { out: scratch({ "recipe.json": "", "checkpoint.pt": "" }) }),
  ],
  [
    "another process",
    () => {
      const out = scratch();
      onTestFinished(lockRun(out));
      return train("maze", { out });
    },
  ],
  ["--python: ", () => train("maze")],
  ...[
    ["already exists", ROOT, MAZE_MODEL],
    ["a GGUF file already", MAZE_MODEL, "new.gguf"],
    ["expected a folder", "./missing/folder", "new.gguf"],
    ["expected a folder", join(ROOT, "package.json"), "new.gguf"],
  ].map(([message, model, out]): [string, () => Promise<unknown>] => [
    message!,
    () => convertModel(model!, convertSettings.parse({ out, python: NO_PYTHON }), CALLING),
  ]),
])("bad input is refused with: %s", async (message, attempt) => {
  standardError();
  const error = await attempt().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect((error as Error).message).toContain(message);
});

test.each([
  ["echo 'soda-trainer: r.toml: bad' >&2; exit 2", InputError, /^r.toml: bad$/],
  ["echo 'soda-trainer: the disk is full' >&2; exit 1", Fault, /^the disk is full$/],
  ["printf 'Traceback\\n  File x\\nKeyError: 1\\n' >&2; exit 1", Fault, /KeyError: 1 \(--verbose/],
  ["printf 'Traceback\\nModuleNotFoundError: torch\\n' >&2; exit 1", InputError, /train\.lock$/],
  ["kill -KILL $$", Fault, /memory runs out/],
])("a trainer that does `%s` gives one line and no stack trace", async (script, kind, message) => {
  const said = standardError();
  const python = scratchFile("python", `#!/bin/sh\n${script}`);
  chmodSync(python, 0o755);
  const out = scratch();
  const error = await train("maze", { python, out }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(kind);
  expect(error.message).toMatch(message);
  expect(said()).not.toContain("Traceback");
  expect(readdirSync(out)).toEqual([]);
});

test("a task's recipe carries its settings, and its instructions are a token a line", async () => {
  const hanoi = registry.task("hanoi", { file: "test" });
  const typed = ["--disks=4", "--retry-share", "0"];
  const { recipe, words, runFlags } = await recipeForTask(hanoi, typed, signal);
  expect(recipe).toMatchObject({
    data: [
      { command: "soda data hanoi --examples 200000 --disks 4 --retry-share 0 --seed {seed}" },
    ],
    metadata: { "soda.world": "hanoi", "soda.prompt_version": "1" },
  });
  expect(words.map(({ text }) => text)).toEqual(
    expect.arrayContaining(["Write a move like this: A to B\n", " from the top:", " 4", "\nAct:"]),
  );
  expect(madeFor(MAZE_MODEL, "hanoi", runFlags, CALLING).command).toMatch(
    /soda run hanoi --plugin 'my tasks.js' --disks 4 --model \S+$/,
  );
});

test("what varies between examples is no phrase, and costs a token a byte", () => {
  const chats = Array.from({ length: 40 }, (_, n) => [
    { role: "system" as const, content: "Be brief." },
    { role: "user" as const, content: `What follows ${100 + n}é?` },
  ]);
  const words = phrasesOf(chats);
  expect(words).toEqual(["Be brief.", "What follows"]);
  expect(longestChat(chats, words)).toBe(4 + 1 + (4 + 1 + Buffer.byteLength(" 100é?")));
});

test("the time left comes from this sitting's pace, and a log gets a line now and then", () => {
  const said = standardError();
  const progress = new TrainingProgress();
  expect(progress.take('{"a warning": 1}')).toBe(false);
  progress.take('{"step": 50, "share": 0.5, "loss": 0.51234}', 900_000);
  progress.take('{"step": 51, "share": 0.51}', 906_000);
  progress.take('{"step": 60, "share": 0.6, "loss": NaN, "exact_replies": 0.25}', 960_000);
  expect(said()).toBe(
    "50%, step 50, loss 0.512\n60%, 4 min left, step 60, loss NaN, 25.0% of replies exact\n",
  );
});

test("a stop lets a program save, and then ends its children too", async () => {
  const cwd = scratch();
  const stop = new AbortController();
  // The child ignores SIGINT and holds standard error open, so the call returns only if it is killed.
  const script = "trap 'touch saved; exit 130' INT; sleep 600 & echo ready >&2; wait";
  const options = { signal: stop.signal, cwd, onLine: () => stop.abort() };
  await expect(runProgram(["sh", "-c", script], options)).rejects.toThrow(/aborted/);
  expect(existsSync(join(cwd, "saved"))).toBe(true);
});
