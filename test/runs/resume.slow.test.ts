import { spawnSync } from "node:child_process";
import {
  appendFileSync,
  existsSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { resume, runChess, runMaze } from "../../src/index.ts";
import {
  MAIN,
  MAZE_MODEL,
  readJson,
  readLines,
  scratch,
  soda,
  startSoda,
} from "../support/files.ts";

const actionsIn = (out: string) =>
  readLines(out, "steps.jsonl")
    .map(({ episode, step, action }) => `${episode}.${step} ${action}`)
    .sort();
const episodesIn = (out: string) =>
  readLines(out, "episodes.jsonl")
    .map(({ episode }) => episode)
    .sort((a, b) => a - b);

/** Options that stop a run at its nth step. */
function stoppingAt(steps: number) {
  const stop = new AbortController();
  return {
    signal: stop.signal,
    onEvent: ({ type }: any) => type === "step" && --steps === 0 && stop.abort(),
  };
}

test("after SIGKILL, a model's run ends as an unbroken one does, from any folder", async () => {
  const flags = [
    "maze",
    "--trials",
    "12",
    "--device",
    "cpu",
    "--model",
    "./m.gguf",
    "--out",
    "run",
  ];
  const [cwd, other] = [0, 1].map(() => scratch({ "m.gguf": readFileSync(MAZE_MODEL) }));
  const out = join(cwd, "run");
  const first = startSoda(flags, cwd);
  await vi.waitFor(() => expect(first.output.stderr).toContain("Outcome:"), {
    timeout: 60_000,
    interval: 5,
  });
  first.child.kill("SIGSTOP");
  await expect(resume(out)).rejects.toThrow("another process is still writing");
  first.child.kill("SIGKILL");
  await first.done;
  expect(episodesIn(out).length).toBeLessThan(12);

  appendFileSync(join(cwd, "m.gguf"), "x");
  await expect(resume(out)).rejects.toThrow("model has changed");
  writeFileSync(join(cwd, "m.gguf"), readFileSync(MAZE_MODEL));
  const [resumed] = await Promise.all([soda(["resume", out, "--json"]), soda(flags, other)]);
  const { pathLength, tokens } = readJson(other, "run/summary.json");
  delete tokens.cached; // a new process starts with an empty cache
  expect(JSON.parse(resumed.stdout)).toMatchObject({
    status: "finished",
    episodes: 12,
    pathLength,
    tokens,
  });
  expect(actionsIn(out)).toEqual(actionsIn(join(other, "run")));
  expect(existsSync(join(out, "run.lock"))).toBe(false);
});

test("wherever the files were cut, every episode ends up there exactly once", async () => {
  const settings = {
    policy: "random",
    opponent: "random",
    games: 4,
    maxPlies: 8,
    parallel: 2,
    baseline: false,
  } as const;
  const unbroken = scratch();
  await runChess({ ...settings, out: unbroken });
  const games = (out: string) =>
    readFileSync(join(out, "games.pgn"), "utf8")
      .replace(/\[Date.*/g, "")
      .split("[Event")
      .sort();
  const share = fc.integer({ min: 0, max: 1300 }).map((n) => Math.min(1, n / 1000));
  await fc.assert(
    fc.asyncProperty(share, share, share, async (...shares) => {
      const out = scratch();
      await runChess({ ...settings, out });
      rmSync(join(out, "summary.json"));
      for (const [i, name] of ["steps.jsonl", "episodes.jsonl", "games.pgn"].entries()) {
        truncateSync(join(out, name), Math.floor(readFileSync(join(out, name)).length * shares[i]));
      }
      expect(await resume(out)).toMatchObject({
        status: "finished",
        episodes: 4,
        stepLatencyMs: { count: 8 },
      });
      expect([episodesIn(out), actionsIn(out), games(out)]).toEqual([
        [0, 1, 2, 3],
        actionsIn(unbroken),
        games(unbroken),
      ]);
    }),
    { numRuns: 25 },
  );
});

test.skipIf(process.platform === "win32")(
  "a write that fails part-way is a fault, and the run can be finished",
  async () => {
    const cwd = scratch();
    const limited = [
      "-c",
      'trap "" XFSZ; ulimit -f 100; exec "$@"',
      "sh",
      process.execPath,
      MAIN,
      "maze",
      "--policy",
      "solver",
      "--out",
      "run",
    ];
    const { status, stderr } = spawnSync("sh", limited, { cwd, encoding: "utf8" });
    expect([status, stderr]).toEqual([1, expect.stringContaining("cannot write to run")]);
    expect(await resume(join(cwd, "run"))).toMatchObject({ outcomes: { success: 50 } });
    expect(episodesIn(join(cwd, "run"))).toEqual([...Array(50).keys()]);
  },
);

test("an aborted episode is set aside, not lost, and a finished run is left alone", async () => {
  const out = scratch();
  expect(await runMaze({ policy: "solver", trials: 3, out }, stoppingAt(2))).toMatchObject({
    status: "aborted",
  });
  const summary = await resume(out);
  expect(summary.outcomes).toEqual({ success: 3 });
  expect(readLines(out, "interrupted.jsonl").map(({ file }) => file)).toEqual([
    "episodes.jsonl",
    "steps.jsonl",
    "steps.jsonl",
  ]);
  expect(await resume(out)).toEqual(summary);
});

test("an unfinished baseline is finished too", async () => {
  const out = scratch();
  await runChess({
    policy: "solver",
    analysisNodes: 50,
    opponent: "random",
    games: 2,
    maxPlies: 8,
    out,
  });
  for (const name of ["summary.json", "baseline/summary.json"]) rmSync(join(out, name));
  truncateSync(join(out, "baseline/episodes.jsonl"), 10);
  expect(await resume(out)).toMatchObject({
    status: "finished",
    episodes: 2,
    randomBaseline: { episodes: 2 },
  });
});

test("a changed map, a newer format and a folder with no run are refused", async () => {
  const folder = scratch({ "a.txt": "A.O.T" });
  const out = join(folder, "run");
  await runMaze({ policy: "solver", map: join(folder, "a.txt"), out }, stoppingAt(1));
  writeFileSync(join(folder, "a.txt"), "AO..T");
  await expect(resume(out)).rejects.toThrow("inputsSha256 has changed");
  writeFileSync(join(out, "run.json"), '{"format": 2}');
  await expect(resume(out)).rejects.toThrow("has format 2");
  await expect(resume(folder)).rejects.toThrow("is not a run folder");
});
