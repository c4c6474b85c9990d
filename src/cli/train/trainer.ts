/** Runs the Python trainer from the package's own source, and turns its failures into SODA's. */

import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { at, Fault, InputError } from "../../core/errors.ts";
import { cachePath } from "../../io/cache.ts";
import { packagePath } from "../../io/package.ts";
import type { Registry } from "../../runs/plugins/registry.ts";
import { TerminalOperator } from "../operator.ts";
import { say } from "../terminal.ts";
import { type Machine, type Packages, pythonWith } from "./environment.ts";
import { runProgram } from "./programs.ts";
import { type LogLine, TrainingProgress } from "./progress.ts";
import { CPU_TORCH_INDEX, type PythonSettings } from "./settings.ts";

/** Each group's download without PyTorch, in MB. A group holds all those before it. */
const GROUPS = { convert: 50, train: 60, finetune: 210 };
export type Group = keyof typeof GROUPS;

const ASK_ABOVE_MEGABYTES = 1000;
const ERROR_MARK = /^soda-trainer(?: \w+)?: (?:error: )?/;
/** Python puts the current folder first on its path, where a user's file could hide a package. */
const START =
  "import sys; sys.path[0] = sys.argv.pop(1); from soda_trainer.cli import main; sys.exit(main())";

/** The command line that asks for the work. */
export interface Calling {
  readonly registry: Registry;
  /** As they were typed. */
  readonly plugins: readonly string[];
  readonly verbose: boolean;
  readonly signal: AbortSignal;
}

/** Runs `soda-trainer` with these arguments, and gives its output and its last line of progress. */
export type Trainer = (args: readonly string[]) => Promise<{ output: string; last?: LogLine }>;

const lockFile = (group: string): string => packagePath(`models/trainer/locks/${group}.lock`);

function packagesFrom(group: Group): Packages[] {
  const all = Object.entries(GROUPS).map(([name, megabytes]) => ({
    name,
    megabytes,
    lock: readFileSync(lockFile(name), "utf8").match(/^\w.*/gm) ?? [],
  }));
  return all.slice(all.findIndex(({ name }) => name === group));
}

function cacheFolder(): string {
  return resolve(process.env.SODA_TRAINER_CACHE || cachePath("trainer"));
}

async function askToDownload(signal: AbortSignal): Promise<void> {
  const operator = new TerminalOperator();
  const answer = await operator.ask("Download it? [Y/n]", signal).finally(() => operator.close());
  signal.throwIfAborted();
  if (!/^(y|yes|)$/i.test(answer?.trim() ?? "no"))
    throw new InputError("not downloaded; --python takes a Python that has the packages already");
}

async function thisMachine(settings: PythonSettings, signal: AbortSignal): Promise<Machine> {
  const torchIndex = settings.torchIndex ?? (process.env.SODA_TORCH_INDEX || CPU_TORCH_INDEX);
  if (!/^https?:/.test(torchIndex) || !URL.canParse(torchIndex))
    throw new InputError(`--torch-index: expected an http or https URL, got ${torchIndex}`);
  const gpus = await runProgram(["nvidia-smi", "--list-gpus"], { signal });
  const canAsk = !settings.yes && process.stdin.isTTY && process.stderr.isTTY;
  return {
    cache: cacheFolder(),
    isLinux: process.platform === "linux",
    hasGpu: gpus.status === 0 && gpus.output.startsWith("GPU"),
    torchIndex,
    signal,
    say,
    async agree(megabytes) {
      if (canAsk && megabytes > ASK_ABOVE_MEGABYTES) await askToDownload(signal);
    },
  };
}

/** Sets up the group's packages first, unless the user has a Python of their own. */
export async function openTrainer(
  group: Group,
  settings: PythonSettings,
  { registry, verbose, signal }: Calling,
): Promise<Trainer> {
  const own = settings.python ?? (process.env.SODA_PYTHON || undefined);
  const needs = packagesFrom(group);
  // -E and -s keep out the packages of another Python, such as those that ROS puts on PYTHONPATH.
  const python = own
    ? [own]
    : [await pythonWith(at(needs, 0), needs.slice(1), await thisMachine(settings, signal)), "-Es"];
  // Python would otherwise write its bytecode into the installed package.
  const flags = ["-X", `pycache_prefix=${join(cacheFolder(), "bytecode")}`, "-X", "utf8"];
  const start = [...python, ...flags, "-c", START, packagePath("models/trainer/src")];
  const plugins = registry.loaded.flatMap(({ file }) => (file ? ["--plugin", file] : []));
  const env = {
    SODA_COMMAND: JSON.stringify([process.execPath, packagePath("dist/cli/main.js"), ...plugins]),
    SODA_FOLLOW_PARENT: "1",
  };

  return async (args) => {
    const progress = new TrainingProgress();
    /** From the trainer's own message, or a stack trace, on. */
    const held: string[] = [];
    const onLine = (line: string): void => {
      if (progress.take(line)) return;
      if (held.length > 0 || ERROR_MARK.test(line) || line.startsWith("Traceback")) held.push(line);
      else progress.say(line);
    };
    const { status, output } = await runProgram([...start, ...args], {
      signal,
      env,
      onLine,
    }).finally(() => progress.end());
    if (status === 0 || verbose) for (const line of held) say(line);
    if (status === 0) return { output, ...(progress.last && { last: progress.last }) };
    throw failureOf(status, held, own && { python: own, lock: lockFile(group) });
  };
}

function failureOf(
  status: number | string,
  held: readonly string[],
  own?: { python: string; lock: string } | "",
): Error {
  const told = held.findIndex((line) => ERROR_MARK.test(line));
  if (told >= 0) {
    const message = held.slice(told).join("\n").replace(ERROR_MARK, "");
    return status === 2 ? new InputError(message) : new Fault(message);
  }
  const raised = held.findLast((line) => /^[\w.]*(Error|Exception)\b/.test(line));
  if (own && /^E[A-Z]+$/.test(String(status)))
    return new InputError(`--python: ${own.python} cannot be run (${status})`);
  if (own && /^(ModuleNotFound|Import|Syntax)Error/.test(raised ?? ""))
    return new InputError(
      `--python: ${own.python} gives ${raised}; it must be Python 3.11 or newer, with the packages in ${own.lock}`,
    );
  if (raised) return new Fault(`the trainer failed: ${raised} (--verbose shows where)`);
  const hint = status === "SIGKILL" ? ", as when memory runs out" : "";
  return new Fault(`the trainer ended with ${status}${hint}`);
}
