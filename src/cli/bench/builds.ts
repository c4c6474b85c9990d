/** Which llama.cpp each side runs. Another compiler or other flags can halve a model's speed. */
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Llama } from "node-llama-cpp";
import type { ServerProcess } from "./llama-server.ts";

export interface Build {
  readonly version: string;
  /** The SHA-256 of each library that computes the model, by its name. */
  readonly libraries: Readonly<Record<string, string>>;
}

export interface Builds {
  /** Of SODA, the sessions and the limit. `features` are the instructions and options in use. */
  readonly inProcess: Build & { readonly features: string };
  readonly llamaServer: Build;
  /** Null where the system does not tell which libraries a process has loaded. */
  readonly areSame: boolean | null;
}

/** The files of llama.cpp that a process has loaded. Only Linux tells. */
export function loadedLibraries(pid = process.pid): string[] {
  const maps = `/proc/${pid}/maps`;
  if (!existsSync(maps)) return [];
  const files = readFileSync(maps, "utf8").match(/\/.*\/lib(llama|ggml)[^/\n]*\.so[.\d]*$/gm);
  return [...new Set(files)].sort();
}

export const hashesOf = (files: readonly string[]): Build["libraries"] =>
  Object.fromEntries(
    files.map((file) => [
      basename(file),
      createHash("sha256").update(readFileSync(file)).digest("hex"),
    ]),
  );

export async function describeBuilds(llama: Llama, server: ServerProcess): Promise<Builds> {
  const props = (await (await fetch(`${server.url}/props`)).json()) as { build_info?: string };
  const [ours, theirs] = [loadedLibraries(), loadedLibraries(server.pid)].map(hashesOf);
  return {
    inProcess: {
      version: `${llama.llamaCppRelease.release}, ${llama.buildType}`,
      features: llama.systemInfo,
      libraries: { ...ours },
    },
    llamaServer: { version: props.build_info ?? "unknown", libraries: { ...theirs } },
    areSame: isDeepStrictEqual(ours, {}) ? null : isDeepStrictEqual(ours, theirs),
  };
}
