import { execFile } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { runMaze } from "../../src/index.ts";
import { ROOT, scratch, story } from "../support/files.ts";

/** Stands for another version of node-llama-cpp: whole in itself, with one private name changed. */
const HOOKS = `export async function load(url, context, next) {
  const loaded = await next(url, context);
  if (!url.includes("/node-llama-cpp/dist/evaluator/")) return loaded;
  return { ...loaded, source: String(loaded.source).replace(/\\b_ctx\\b/g, "_renamed") };
}`;

test("a program given as text runs, and an addon of another shape changes no reply", async () => {
  const settings = {
    size: 9,
    trials: 2,
    maxTokens: 20,
    maxSteps: 3,
    robot: "none",
    guard: "constrained",
  } as const;
  const out = scratch();
  const program = `import { register } from "node:module";
    register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(HOOKS)}`)});
    const { runMaze } = await import(${JSON.stringify(pathToFileURL(join(ROOT, "dist/index.js")))});
    console.log((await runMaze(${JSON.stringify({ ...settings, out })})).notices.join());`;
  const { stdout } = await promisify(execFile)(process.execPath, [
    "--input-type=module",
    "-e",
    program,
  ]);
  expect(stdout).toContain("its slower public API is used");
  const native = await runMaze({ ...settings, out: scratch() });
  expect([story(out), native.notices]).toEqual([story(native.folder), []]);
  expect(native.mistakes.token_limit).toBeGreaterThan(0);
});
