import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { printable } from "../../src/cli/terminal.ts";
import {
  MAZE_MODEL,
  ROOT,
  readJson,
  readLines,
  scratch,
  soda,
  startSoda,
} from "../support/files.ts";

test("soda maze shows a trial and its reasoning, then the figures", async () => {
  const { status, stdout, stderr, cwd } = await soda(["maze", "--trials", "3", "--device", "cpu"]);
  expect(status).toBe(0);
  expect(stderr).toMatch(
    /soda-nano-maze on CPU.*\n\nEpisode 0 starts from:(\n( +[AOT#.]){5}){5}\n.*\n {2}Observe:/,
  );
  expect(stdout).toMatch(
    /Success rate +100.0% \[43.9%, 100.0%\].*Path length +\d.*Step latency +\d/s,
  );
  expect(readdirSync(join(cwd, "runs"))).toHaveLength(1);
});

test("with --json, standard output is the summary and nothing else", async () => {
  const maps = ["maps", "maps/moving-ai"].map((folder) => join(ROOT, folder));
  const { stdout, cwd } = await soda(["maze", "--map", ...maps, "--json", "--out", "run"]);
  expect(JSON.parse(stdout)).toEqual(readJson(cwd, "run/summary.json"));
  expect(
    readLines(cwd, "run/episodes.jsonl").map(
      ({ map, outcome, steps }) => `${map} ${outcome} ${steps}`,
    ),
  ).toEqual([
    "detour.json success 12",
    "first.txt success 8",
    "rooms.yaml success 19",
    "switchback.txt success 50",
    "yard.scen success 5",
    "yard.scen success 7",
    "yard.scen success 7",
  ]);
});

test("a model that fails every trial still exits with 0", async () => {
  const { status, stdout } = await soda(["maze", "--trials", "2", "--max-tokens", "3", "--json"]);
  expect([status, JSON.parse(stdout).outcomes]).toEqual([0, { truncated: 2 }]);
});

test.each(readdirSync(join(ROOT, "launch")).filter((name) => name.startsWith("maze")))(
  "the ready file %s runs",
  async (name) => {
    const { stdout } = await soda([
      "launch",
      name,
      "trials:=2",
      "real-time:=false",
      "--policy",
      "solver",
      "--json",
    ]);
    expect(JSON.parse(stdout)).toMatchObject({ episodes: 2, successRate: 1 });
  },
);

const FILES = {
  "ragged.txt": "A.O\n.T",
  "typo.yaml": "command: maze\n\ntrails: 3\n",
  "wrong.yaml": "command: maze\nguard: lax\n",
  "bare.yaml": "trials: 3\n",
  "page.gguf": "<html>404</html>",
  "cut.gguf": readFileSync(MAZE_MODEL).subarray(0, 500_000),
  "old/run.json": "{}",
};
const ABSENT_GPU = process.platform === "darwin" ? "cuda" : "metal";

test.each([
  ["maze --map ragged.txt", "ragged.txt:2:1: ragged map"],
  ["maze --map nowhere", "nowhere: no such file or folder"],
  ["maze --map ragged.txt --size 4", "--size: applies to generated mazes"],
  ["maze --model absent.gguf", "absent.gguf: no such model file"],
  ["maze --model page.gguf", "page.gguf: not a GGUF model"],
  ["maze --model cut.gguf", "cut.gguf: truncated: it ends at byte 500000"],
  ["maze --robot absent.yaml", "absent.yaml: no such file"],
  [`maze --device ${ABSENT_GPU}`, `device ${ABSENT_GPU} was asked for`],
  [
    "maze --size 65",
    "--size: expected a size like 5, 4x7 or 3-9, with sides up to 64 and at least 3 cells, got 65",
  ],
  ["maze --size 3 --obstacles 7", "--obstacles: 7 obstacles in 9 cells leave no room"],
  ["maze --obstacles 2 --density 0.1", "--density: give obstacles or density, not both"],
  ["maze --density 20", "--density: expected a share"],
  ["maze --trials 1.5", "--trials: expected a whole number from 1 to 10000000, got 1.5"],
  ["maze --out old", "old: already holds a run"],
  ["maze --policy solver --out ragged.txt/run", "cannot make the run folder"],
  ["maze --trails 3", "unknown option '--trails'"],
  ["launch typo.yaml", "typo.yaml:3:1: unknown key trails; did you mean trials?"],
  [
    "launch wrong.yaml",
    'wrong.yaml:2:1: guard: expected one of strict, retry, constrained, got "lax"',
  ],
  ["launch bare.yaml", "bare.yaml:1:1: command: expected one of"],
  ["launch maze-5x5 sead:=1", "override sead: unknown key sead; did you mean seed?"],
  ["launch maze-5x5 seed=1", "seed=1: expected key:=value"],
  ["launch absent.yaml", "absent.yaml: no such launch file"],
  ["data maze --out ragged.txt", "ragged.txt: already exists"],
])("soda %s exits with 2 and one message, and writes nothing", async (line, message) => {
  const cwd = scratch(FILES);
  const before = readdirSync(cwd, { recursive: true });
  const { status, stdout, stderr } = await soda(line.split(" "), cwd);
  expect(stderr).toContain(message);
  expect(
    stderr
      .replace(/\n\(Did you mean.*/, "")
      .trimEnd()
      .split("\n"),
  ).toHaveLength(1);
  expect([status, stdout, readdirSync(cwd, { recursive: true })]).toEqual([2, "", before]);
});

test("--verbose adds the stack trace", async () => {
  expect((await soda(["maze", "--size", "0", "--verbose"])).stderr).toMatch(/\n +at /);
});

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
] as const)("%s stops the run cleanly, with its summary", async (signal, status) => {
  const { child, output, done, cwd } = startSoda([
    "maze",
    "--trials",
    "100000",
    "--out",
    "run",
    "--json",
  ]);
  await vi.waitFor(() => expect(output.stderr).toContain("Outcome:"), { timeout: 60_000 });
  child.kill(signal);
  expect((await done).status).toBe(status);
  const summary = JSON.parse(output.stdout);
  expect(summary).toMatchObject({ status: "aborted", successRate: 1 });
  expect(readLines(cwd, "run/episodes.jsonl")).toHaveLength(summary.episodes);
});

test("soda data maze writes the same chat examples for the same seed, retries among them", async () => {
  const args = ["data", "maze", "--examples", "200", "--retry-share", "0.2"];
  const { cwd } = await soda([...args, "--out", "data.jsonl"]);
  const rows = readLines(cwd, "data.jsonl");
  expect((await soda(args)).stdout).toBe(readFileSync(join(cwd, "data.jsonl"), "utf8"));
  expect(rows).toHaveLength(200);
  for (const { messages, answers } of rows) {
    expect(answers).toContain(
      /^Observe: .*\nOrient: .*\nDecide: .*\nAct: (.*)$/.exec(messages.at(-1).content)?.[1],
    );
  }
  const retries = rows.filter(({ messages }) =>
    messages.at(-2).content.startsWith("That answer was refused"),
  );
  expect(retries.length / 200).toBeCloseTo(0.2, 1);
});

test("escape codes are shown, not obeyed", () => {
  expect(printable("a\x1b[2J\x9b\r\n\tb")).toBe("a\\u001b[2J\\u009b\\u000d\n\tb");
});
