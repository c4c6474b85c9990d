import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, openSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { COUNT_FILE } from "../support/count.ts";
import { MAIN, ROOT, readLines, scratch, soda, startSoda } from "../support/files.ts";

const until = (isSo: () => boolean) => vi.waitUntil(isSo, { timeout: 60_000, interval: 20 });
const isFilled = (file: string) => existsSync(file) && statSync(file).size > 0;
const signalFor = (args: string) =>
  args.length % 2 ? (["SIGINT", 130] as const) : (["SIGTERM", 143] as const);

/** Each of these commands would take many minutes. The bound is loose, for a busy machine. */
const PROMPT_MS = 15_000;

test.each([
  "maze --examples 50000000",
  "chess --examples 50000000 --nodes 10",
  "spod --examples 50000000",
  "city --examples 50000000",
  "trips --trips 5000000 --pois 30",
  "count --plugin count.mjs --examples 50000000",
])("soda data %s > file stops at the first signal, on a whole line", async (args) => {
  const cwd = scratch({ "count.mjs": COUNT_FILE });
  const file = join(cwd, "rows");
  const child = spawn(process.execPath, [MAIN, "data", ...args.split(" ")], {
    cwd,
    stdio: ["ignore", openSync(file, "w"), "ignore"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  await until(() => isFilled(file));
  const [signal, status] = signalFor(args);
  child.kill(signal);
  expect(await once(child, "exit", { signal: AbortSignal.timeout(PROMPT_MS) })).toEqual([
    status,
    null,
  ]);
  expect(readFileSync(file, "utf8")).toMatch(/[}\d]\n$/);
});

test.each([
  "chess --policy random --opponent random --games 100000",
  "spod --policy solver --items 100000",
  "control --policy solver --trials 100000",
  "city eval --pairs 100000",
  "route trips.txt --evaluate --pairs 100000 --policy model --model soda-nano-maze --max-tokens 20",
  "run count --plugin count.mjs --policy solver --episodes 1000000",
  "launch maze-5x5 trials:=100000 policy:=solver policy:=random",
])("soda %s stops at the first signal, and says how to resume", async (args) => {
  const cwd = scratch({
    "count.mjs": COUNT_FILE,
    "trips.txt": readFileSync(join(ROOT, "trips/synthetic.txt")),
  });
  const { child, done } = startSoda([...args.split(" "), "--out", "run"], cwd);
  const folder = join(cwd, args.startsWith("launch") ? "run/1-solver" : "run");
  await until(() => isFilled(join(folder, "steps.jsonl")));
  const [signal, status] = signalFor(args);
  const since = performance.now();
  child.kill(signal);
  expect(await done).toMatchObject({
    status,
    stderr: expect.stringMatching(/soda resume run( --plugin count.mjs)?\n$/),
  });
  expect(performance.now() - since).toBeLessThan(PROMPT_MS);
  const steps = readLines(folder, "episodes.jsonl").reduce(
    (sum, episode) => sum + episode.steps,
    0,
  );
  expect(readLines(folder, "steps.jsonl")).toHaveLength(steps);
});

test("a plug-in that hangs while the run opens does not hold a stop up", async () => {
  const hanging =
    'import base from "./base.mjs"; export default { tasks: [{ ...base.tasks[0], prepare: () => new Promise(() => console.error("opening")) }] };';
  const { child, output, done } = startSoda(
    ["run", "count", "--plugin", "hang.mjs"],
    scratch({ "base.mjs": COUNT_FILE, "hang.mjs": hanging }),
  );
  await until(() => output.stderr.includes("opening"));
  child.kill("SIGINT");
  expect((await done).status).toBe(130);
});

test.each([
  [["uci"], "uciok"],
  [["doctor"], "model"],
])("soda %s leaves at the first signal", async (args, sign) => {
  const { child, output } = startSoda(args);
  child.stdin.write("uci\n");
  await until(() => output.stdout.includes(sign));
  child.kill("SIGTERM");
  expect(await once(child, "exit", { signal: AbortSignal.timeout(PROMPT_MS) })).toEqual([
    null,
    "SIGTERM",
  ]);
});

test("a stopped export leaves no partial file", async () => {
  const { cwd } = await soda(["maze", "--policy", "solver", "--trials", "150", "--out", "run"]);
  const { child, done } = startSoda(["export", "run", "--format", "mcap"], cwd);
  const made = () => readdirSync(join(cwd, "run")).filter((name) => name.startsWith("run.mcap"));
  await until(() => made().length > 0);
  child.kill("SIGINT");
  expect([(await done).status, made()]).toEqual([130, []]);
});
