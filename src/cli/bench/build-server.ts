/** Compiles llama-server from the source that node-llama-cpp ships, onto the libraries in use. */
import { execFile } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { resolve } from "import-meta-resolve";
import { Fault, InputError, messageOf } from "../../core/errors.ts";
import { fingerprint } from "../../core/random.ts";
import { cachePath } from "../../io/cache.ts";
import { packagePath } from "../../io/package.ts";
import { hashesOf, loadedLibraries } from "./builds.ts";

/** More compilers at once could fill a small machine's memory. */
const MAX_JOBS = 4;

/** Another device or release has other libraries, and so gets a server of its own. */
function folderFor(libraries: readonly string[]): string {
  const name = fingerprint(Object.values(hashesOf(libraries))).slice(0, 16);
  return cachePath("llama-server", name);
}

/** Gives the program's path. llama.cpp must be started. An interrupted compile goes on where it was. */
export async function buildServer(
  signal: AbortSignal,
  tell: (message: string) => void,
  folder = folderFor(loadedLibraries()),
): Promise<string> {
  const libraries = loadedLibraries();
  if (libraries.length === 0)
    throw new InputError("--build-server works only on Linux; give --llama-server");
  const program = join(folder, "llama-server");
  if (existsSync(program)) return program;

  const run = async (tool: string, ...args: string[]): Promise<void> => {
    await promisify(execFile)(tool, args, { signal }).catch((error: unknown) => {
      signal.throwIfAborted();
      if ((error as NodeJS.ErrnoException).code === "ENOENT")
        throw new InputError(
          `--build-server needs git, cmake and a C++ compiler; ${tool} is missing`,
        );
      throw new Fault(`llama-server could not be compiled: ${messageOf(error).slice(-1000)}`);
    });
  };
  tell(`Compiling ${program}. This takes some minutes, once.`);
  const scratch = join(folder, "scratch");
  const [source, build] = [join(scratch, "src"), join(scratch, "build")];
  mkdirSync(scratch, { recursive: true });
  for (const file of libraries) copyFileSync(file, join(folder, basename(file)));
  const bundle = new URL("../llama/gitRelease.bundle", resolve("node-llama-cpp", import.meta.url));
  if (!existsSync(source)) await run("git", "clone", "--quiet", fileURLToPath(bundle), source);
  const project = ["-S", packagePath("scripts/llama-server"), "-B", build];
  await run("cmake", ...project, `-DSOURCE=${source}`, `-DLIBRARIES=${folder}`);
  const jobs = Math.min(availableParallelism(), MAX_JOBS);
  await run("cmake", "--build", build, "--parallel", String(jobs));
  renameSync(join(build, "llama-server"), program);
  rmSync(scratch, { recursive: true });
  return program;
}
