import { writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { resume, runMaze } from "../../src/index.ts";
import { lockRun } from "../../src/records/run-lock.ts";
import { readLines, scratch, soda } from "../support/files.ts";

/** Its lock names a process that is alive, and has nothing to do with it. */
async function abandoned(trials: number) {
  const settings = { policy: "solver", robot: "none", trials, out: scratch() };
  const { folder } = await runMaze(settings, { signal: AbortSignal.abort() });
  writeFileSync(join(folder, "run.lock"), JSON.stringify({ pid: process.ppid, host: hostname() }));
  return folder;
}

test("a lock that was left behind blocks nothing, and one that is held blocks a resume", async () => {
  const folder = await abandoned(2);
  const unlock = lockRun(folder);
  await expect(resume(folder)).rejects.toThrow("another process is still writing");
  unlock();
  expect(await resume(await abandoned(2))).toMatchObject({ status: "finished" });
});

test("resumes that start together store each episode once", async () => {
  const folder = await abandoned(300);
  const results = await Promise.all([0, 1, 2].map(() => soda(["resume", folder])));
  expect(results.map(({ status }) => status)).toContain(0);
  expect(readLines(folder, "episodes.jsonl").map(({ episode }) => episode)).toEqual([
    ...Array(300).keys(),
  ]);
});

test("empty logs with no run.json are no run", async () => {
  const out = scratch({ "steps.jsonl": "", "episodes.jsonl": "", "run.lock": "" });
  expect(await runMaze({ policy: "solver", trials: 1, out })).toMatchObject({ successRate: 1 });
});
