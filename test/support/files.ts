import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const MAIN = join(ROOT, "dist/cli/main.js");
export const MAZE_MODEL = join(ROOT, "models/soda-nano-maze.gguf");

/** A folder that lasts for the current test, holding the given files. */
export function scratch(files: Record<string, string | Uint8Array> = {}) {
  const folder = mkdtempSync(join(tmpdir(), "soda-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export const scratchFile = (name: string, content: string | Uint8Array) =>
  join(scratch({ [name]: content }), name);

export const readJson = (folder: string, name: string) =>
  JSON.parse(readFileSync(join(folder, name), "utf8"));

export const readLines = (folder: string, name: string): any[] =>
  readFileSync(join(folder, name), "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Starts the built command line. `done` resolves when it has exited. */
export function startSoda(args: string[], cwd = scratch(), env = {}) {
  const child = spawn(process.execPath, [MAIN, ...args], { cwd, env: { ...process.env, ...env } });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
  onTestFinished(() => void child.kill("SIGKILL"));
  const done = new Promise<typeof output & { status: number | null; cwd: string }>((resolve) =>
    child.on("close", (status) => resolve({ ...output, status, cwd })),
  );
  return { child, output, done, cwd };
}

export const soda = (args: string[], cwd?: string, env?: object) => startSoda(args, cwd, env).done;

/** Changes fields of the first row of a JSONL file. */
export function editRows(folder: string, name: string, change: object) {
  const [first, ...rest] = readLines(folder, name);
  const rows = [{ ...first, ...change }, ...rest].map((row) => `${JSON.stringify(row)}\n`);
  writeFileSync(join(folder, name), rows.join(""));
}

/** What happened in a run, without its timings and in the order of its episodes. */
export const story = (folder: string) => ({
  episodes: readLines(folder, "episodes.jsonl")
    .map(({ episode, outcome, steps }) => [episode, outcome, steps])
    .sort(([a], [b]) => a - b),
  steps: readLines(folder, "steps.jsonl")
    .map(({ episode, step, state, reply, action }) => [episode, step, state, reply, action])
    .sort(([a], [b]) => a - b),
});
