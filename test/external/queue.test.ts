import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { freePort } from "../../src/cli/bench/llama-server.ts";
import { runChess, runMaze } from "../../src/index.ts";
import { eventually } from "../support/broker.ts";
import { COUNT_FILE } from "../support/count.ts";
import { MAZE_MODEL, scratch, scratchFile, soda, startSoda, story } from "../support/files.ts";
import { zeroedCopy } from "../support/gguf.ts";

async function redis(port?: number) {
  port ??= await freePort();
  const args = `--bind 127.0.0.1 --port ${port} --requirepass s3cret`.split(" ");
  const child = spawn("redis-server", args, { cwd: scratch() });
  onTestFinished(() => void child.kill("SIGKILL"));
  let log = "";
  child.stdout.on("data", (text) => (log += text));
  await eventually(() => expect(log).toContain("Ready to accept"));
  return { child, port, queue: `redis://:s3cret@127.0.0.1:${port}` };
}

async function worker(queue: string, ...flags: string[]) {
  const started = startSoda(["worker", "--queue", queue, ...flags]);
  await eventually(() => expect(started.output.stderr).toContain("waits for runs"));
  return started;
}

test("with one of two workers killed mid-batch, the episodes are those of a local run", async () => {
  const { queue } = await redis();
  const [doomed, survivor] = await Promise.all([worker(queue), worker(queue)]);
  const played = new Map<string, number>();
  const onEvent = ({ type, episode }: any) => {
    if (type !== "episode") return;
    const pid = episode.worker.split(":").at(-1);
    played.set(pid, (played.get(pid) ?? 0) + 1);
    if (played.get(String(doomed.child.pid)) === 3) doomed.child.kill("SIGKILL");
  };
  const queued = await runMaze({ trials: 40, queue, out: scratch() }, { onEvent });
  expect([queued.status, doomed.child.signalCode, played.size]).toEqual(["finished", "SIGKILL", 2]);
  expect(story(queued.folder)).toEqual(
    story((await runMaze({ trials: 40, out: scratch() })).folder),
  );
  survivor.child.kill("SIGINT");
  const { status, stderr } = await survivor.done;
  expect(status).toBe(130);
  expect(stderr + readFileSync(join(queued.folder, "run.json"), "utf8")).not.toContain("s3cret");
});

test("chess games come back with their PGN, through a Redis that restarts empty", async () => {
  const { queue, child, port } = await redis();
  await worker(queue);
  const settings = { games: 12, policy: "random", nodes: 200, baseline: false } as const;
  let restarted: Promise<unknown> | undefined;
  const onEvent = ({ type }: any) => {
    if (type !== "episode" || restarted) return;
    child.kill("SIGKILL");
    restarted = once(child, "exit").then(() => redis(port));
  };
  const queued = await runChess({ ...settings, queue, out: scratch() }, { onEvent });
  await restarted;
  expect(queued).toMatchObject({ status: "finished" });
  const local = await runChess({ ...settings, out: scratch() });
  expect(story(queued.folder)).toEqual(story(local.folder));
  expect(readFileSync(join(queued.folder, "games.pgn"), "utf8").match(/\[Round /g)).toHaveLength(
    12,
  );
});

test("a worker with a different model file refuses, and the run says so", async () => {
  const { queue } = await redis();
  await worker(queue, "--model", await zeroedCopy(MAZE_MODEL));
  expect(await runMaze({ trials: 2, queue, out: scratch() })).toMatchObject({
    status: "fault",
    fault: expect.stringContaining("its model differs"),
    episodes: 0,
  });
});

test("physical motion and a wrong password are refused before a run", async () => {
  const { queue } = await redis();
  const real = await soda(["maze", "--robot", "ur5e", "--dry-run", "--queue", queue]);
  expect([real.status, real.stderr]).toEqual([2, expect.stringContaining("never queued")]);
  const wrong = await soda(["maze", "--queue", queue.replace("s3cret", "gue55")]);
  expect([wrong.status, wrong.stderr]).toEqual([2, expect.stringContaining("WRONGPASS")]);
  expect(wrong.stderr).not.toContain("gue55");
});

test("a plug-in's task is played only by a worker that was itself given that plug-in", async () => {
  const { queue } = await redis();
  const plugin = scratchFile("count.mjs", COUNT_FILE);
  const bare = await worker(queue);
  const run = ["run", "count", "--plugin", plugin, "--policy", "eager", "--json"];
  const queued = startSoda([...run, "--queue", queue]);
  await eventually(() => expect(bare.output.stderr).toContain("needs the plug-in count.mjs"));
  bare.child.kill("SIGTERM");
  await worker(queue, "--plugin", plugin);
  const [there, here] = [await queued.done, await soda(run)].map(({ stdout }) =>
    JSON.parse(stdout),
  );
  expect(story(there.folder)).toEqual(story(here.folder));
  expect((await bare.done).status).toBe(143);
});

test("losing Redis is said in our own words, by the run and by the worker", async () => {
  const { queue, child, port } = await redis();
  const serving = await worker(queue);
  const run = startSoda(["maze", "--policy", "solver", "--trials", "100000", "--queue", queue]);
  await eventually(() => expect(run.output.stderr).toContain("Outcome:"));
  child.kill("SIGKILL");
  for (const { output } of [run, serving])
    await eventually(() =>
      expect(output.stderr).toContain(`lost the connection to Redis at redis://127.0.0.1:${port}`),
    );
  run.child.kill("SIGINT");
  const { status, stderr } = await run.done;
  expect([status, stderr]).toEqual([130, expect.stringContaining("soda resume")]);
  expect(stderr + serving.output.stderr).not.toMatch(/ECONN|ioredis|maxRetries/);
});
