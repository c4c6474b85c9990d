import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { freePort } from "../../src/cli/bench/llama-server.ts";
import { idleCoreNotices } from "../../src/runs/hand-out.ts";
import { readJson, readLines, scratch, soda, startSoda, story } from "../support/files.ts";

async function run(flags: string) {
  const out = scratch();
  const { status, stderr } = await soda([...flags.split(" "), "--out", out]);
  expect(status, stderr).toBe(0);
  return out;
}

const workersOf = (folder: string) => [
  ...new Set(readLines(folder, "episodes.jsonl").map(({ worker }) => worker)),
];

test.each([
  "maze --trials 12",
  "chess --games 4 --policy random --nodes 100",
  "spod --items 2 --policy solver",
  "control --trials 6 --policy solver",
])("%s has the same episodes in two processes as in one", async (flags) => {
  const [one, two] = await Promise.all([run(flags), run(`${flags} --processes 2 --parallel 2`)]);
  expect(story(two)).toEqual(story(one));
  expect(workersOf(two)).toHaveLength(2);
  expect(readJson(two, "run.json").device).toEqual(readJson(one, "run.json").device);
});

test.each([
  ["a child", "SIGKILL", 1],
  ["the run", "SIGKILL", null],
  ["the run", "SIGINT", 130],
] as const)(
  "after %s gets %s, no process is left and the run resumes",
  async (who, signal, exit) => {
    const out = scratch();
    const flags = "maze --policy solver --trials 400 --processes 2".split(" ");
    const { child, done } = startSoda([...flags, "--out", out]);
    const [, pid] = await vi.waitFor(
      () => [.../"process (\d+)"/.exec(readFileSync(join(out, "episodes.jsonl"), "utf8"))!],
      { timeout: 60_000, interval: 10 },
    );
    process.kill(who === "a child" ? Number(pid) : child.pid!, signal);
    // The children share the run's standard error, so this waits for them too.
    expect((await done).status).toBe(exit);
    expect(story(out).episodes.length).toBeLessThan(400);
    if (who === "a child") expect(readJson(out, "summary.json").fault).toContain("ended (SIGKILL)");

    expect((await soda(["resume", out])).status).toBe(0);
    const episodes = story(out).episodes.map(([episode]) => episode);
    expect(episodes).toEqual(Array.from({ length: 400 }, (_, i) => i));
  },
);

test.each([
  ["maze --robot ur5e --dry-run", "physical motion stays in one process"],
  [`maze --queue redis://127.0.0.1:${await freePort()}`, "played by its workers"],
  ["chess --policy random --engine ./no-such-engine", "no-such-engine"],
])("%s is refused before a run folder exists", async (flags, message) => {
  const { status, stderr, cwd } = await soda([...flags.split(" "), "--processes", "2"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(existsSync(join(cwd, "runs"))).toBe(false);
});

test.each([
  [16, 16, 1, 1],
  [4, 16, 1, 0],
  [16, 4, 1, 0],
  [16, 16, 16, 0],
])("%i cores, %i in flight and %i threads bring %i hints", (cores, parallel, threads, hints) => {
  const run = {
    settings: { parallel, processes: 1 },
    device: { type: "cpu", threads },
    host: { cores },
  };
  expect(idleCoreNotices(run as any)).toHaveLength(hints);
});
