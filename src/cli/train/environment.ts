/** Makes the trainer's Python environments, each once, from their locks. */

import { closeSync, existsSync, mkdirSync, openSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tryLock } from "fs-native-extensions";
import { Fault } from "../../core/errors.ts";
import { fingerprint } from "../../core/random.ts";
import { writeWhole, writing } from "../../io/whole-file.ts";
import { openUv, type Uv, type Voice } from "./uv.ts";

/** The versions for which every locked package has a wheel. */
const PYTHONS = ">=3.11,<3.15";
const LOCK_POLL_MS = 250;
/** PyPI's PyTorch cannot load without these, even on a CPU. */
const CUDA_LIBRARY = /^(nvidia|cuda)-/;
const GPU_COMPILER = /^triton==/;
/** To download on x86-64 Linux. */
const TORCH_MEGABYTES = { cpu: 200, cuda: 3130, cudaOnCpu: 2850 };

export interface Packages {
  readonly name: string;
  /** One requirement each, at an exact version. */
  readonly lock: readonly string[];
  /** To download, less PyTorch. */
  readonly megabytes: number;
}

export interface Machine extends Voice {
  readonly cache: string;
  /** PyPI's PyTorch for this system comes with CUDA. */
  readonly isLinux: boolean;
  readonly hasGpu: boolean;
  readonly torchIndex: string;
  /** Throws unless the user is content with a download of this size. */
  readonly agree: (megabytes: number) => Promise<void>;
}

export const sizeInWords = (megabytes: number): string =>
  megabytes < 1000 ? `${+megabytes.toPrecision(2)} MB` : `${(megabytes / 1000).toFixed(1)} GB`;

const torchOf = ({ lock }: Packages): string | undefined =>
  lock.find((line) => line.startsWith("torch=="));

const wantsCpuBuild = (packages: Packages, { isLinux, hasGpu }: Machine): boolean =>
  torchOf(packages) !== undefined && isLinux && !hasGpu;

/** A change of the lock, or a GPU that was not there before, gives another folder. */
function folderOf(packages: Packages, machine: Machine): string {
  const key = fingerprint([packages.lock, wantsCpuBuild(packages, machine), process.arch]);
  return join(machine.cache, `${packages.name}-${key.slice(0, 12)}`);
}

const pythonIn = (folder: string): string =>
  join(folder, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");

/** The mark is written last. The interpreter is a link, which breaks when its Python is removed. */
const isReady = (folder: string): boolean =>
  existsSync(join(folder, "ready")) && existsSync(pythonIn(folder));

/** The operating system holds the lock, and releases it however the process ends. */
async function alone(machine: Machine, work: () => Promise<void>): Promise<void> {
  const { cache, say, signal } = machine;
  const descriptor = writing(cache, () => {
    mkdirSync(cache, { recursive: true });
    return openSync(join(cache, "setup.lock"), "a");
  });
  try {
    for (let tries = 0; !tryLock(descriptor); tries++) {
      if (tries === 0) say("Waiting for another soda to finish setting up Python.");
      await sleep(LOCK_POLL_MS, undefined, { signal });
    }
    await work();
  } finally {
    closeSync(descriptor);
  }
}

/** False where the index cannot be reached or lacks that version. */
async function installCpuTorch(install: Uv, torch: string, index: string): Promise<boolean> {
  const wanted = ["--index", index, `${torch}+cpu`];
  try {
    await install("--dry-run", ...wanted);
  } catch (error) {
    if (error instanceof Fault) return false;
    throw error;
  }
  await install(...wanted);
  return true;
}

async function make(folder: string, packages: Packages, machine: Machine): Promise<void> {
  const { say, agree, torchIndex } = machine;
  const torch = torchOf(packages);
  const isCpuBuild = wantsCpuBuild(packages, machine);
  const build = machine.isLinux && !isCpuBuild ? "cuda" : "cpu";
  const megabytes = packages.megabytes + (torch ? TORCH_MEGABYTES[build] : 0);
  const which = { cpu: ", with CPU-only PyTorch", cuda: ", with PyTorch and CUDA" }[build];
  say(`Setting up the trainer's Python packages, once, in ${folder}`);
  say(`This downloads about ${sizeInWords(megabytes)}${torch ? which : ""}.`);
  await agree(megabytes);

  const uv = await openUv(machine.cache, machine);
  rmSync(folder, { recursive: true, force: true });
  await uv("venv", "--no-project", "--python", PYTHONS, folder);
  const install: Uv = (...args) =>
    uv("pip", "install", "--python", pythonIn(folder), "--no-deps", ...args);
  let { lock } = packages;
  if (torch && isCpuBuild) {
    lock = lock.filter((line) => !GPU_COMPILER.test(line));
    if (await installCpuTorch(install, torch, torchIndex))
      lock = lock.filter((line) => line !== torch && !CUDA_LIBRARY.test(line));
    else {
      const larger = packages.megabytes + TORCH_MEGABYTES.cudaOnCpu;
      say(`CPU-only PyTorch cannot be had from ${new URL(torchIndex).host}.`);
      say(`PyPI's build runs on a CPU too, but brings CUDA: about ${sizeInWords(larger)} in all.`);
      await agree(larger);
    }
  }
  const requirements = join(folder, "requirements.txt");
  writeWhole(requirements, `${lock.join("\n")}\n`);
  await install("--requirements", requirements);
  writeWhole(join(folder, "ready"), "");
}

/** The interpreter of an environment with `packages`. One of the `larger` serves if it is there. */
export async function pythonWith(
  packages: Packages,
  larger: readonly Packages[],
  machine: Machine,
): Promise<string> {
  const ready = [packages, ...larger].map((one) => folderOf(one, machine)).find(isReady);
  if (ready) return pythonIn(ready);
  const folder = folderOf(packages, machine);
  await alone(machine, async () => {
    if (!isReady(folder)) await make(folder, packages, machine);
  });
  return pythonIn(folder);
}
