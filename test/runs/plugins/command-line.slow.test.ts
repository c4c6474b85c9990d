import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { launch, sweep } from "../../../src/index.ts";
import { COUNT_FILE } from "../../support/count.ts";
import { ROOT, readJson, readLines, scratch, soda, story } from "../../support/files.ts";

const PLUGIN = ["--plugin", "count.mjs"];

test("a plug-in's run spreads over processes, and reports and exports without its plug-in", async () => {
  const cwd = scratch({
    "count.mjs": `${COUNT_FILE}\nimport { appendFileSync } from "node:fs"; appendFileSync("loads", "x");`,
  });
  const run = [
    "run",
    "count",
    ...PLUGIN,
    "--policy",
    "eager",
    "--episodes",
    "6",
    "--json",
    "--out",
  ];
  const [alone] = await Promise.all([
    soda([...run, "one"], cwd),
    soda([...run, "two", "--processes", "2"], cwd),
  ]);
  expect(JSON.parse(alone.stdout)).toMatchObject({ policy: "eager", outcomes: { success: 6 } });
  expect(story(join(cwd, "two"))).toEqual(story(join(cwd, "one")));
  expect(readJson(cwd, "one/run.json").plugins).toEqual([
    { name: "count.mjs", sha256: expect.stringMatching(/^[\da-f]{64}$/) },
  ]);

  const [report, exported, replay] = await Promise.all(
    ["report", "export", "replay"].map((command) => soda([command, "one"], cwd)),
  );
  expect([report!.status, exported!.status, replay!.status]).toEqual([0, 0, 2]);
  expect(replay!.stderr).toContain("give its plug-in (count.mjs) with --plugin");
  expect(readFileSync(join(cwd, "one/report.html"), "utf8")).toMatch(
    /stones.*Drawn by the plug-in/s,
  );
  expect(readFileSync(join(cwd, "one/tables.md"), "utf8")).toMatch(/stones.*\| eager +\| 100\.0%/s);
  expect(readFileSync(join(cwd, "loads"), "utf8")).toBe("xxxx");
  expect((await soda(["replay", "one", ...PLUGIN], cwd)).stdout).toContain("Mismatches: 0");
});

test("a fault prints the command that resumes it, which refuses a plug-in whose import has changed", async () => {
  const cwd = scratch({
    "count.mjs": `import base from "./base.mjs"; setInterval(() => {}, 1000); let steps = 0;
      export default { ...base, policies: { tired: () => { if (process.env.TIRED && ++steps > 6) throw new Error("tired"); return "take one"; } } };`,
    "base.mjs": COUNT_FILE,
  });
  const { status, stderr } = await soda(
    ["run", "count", ...PLUGIN, "--policy", "tired", "--out", "my run"],
    cwd,
    { TIRED: "1" },
  );
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(
      /soda resume 'my run' --plugin count.mjs\nsoda: episode 1: plug-in count.mjs, policy tired: decide threw: tired\n$/,
    ),
  ]);
  appendFileSync(join(cwd, "base.mjs"), "// changed");
  const [changed, unnamed] = await Promise.all([
    soda(["resume", "my run", ...PLUGIN], cwd),
    soda(["resume", "my run"], cwd),
  ]);
  expect([changed.status, changed.stderr]).toEqual([
    2,
    expect.stringContaining("count.mjs has changed"),
  ]);
  expect([unnamed.status, unnamed.stderr]).toEqual([
    2,
    expect.stringContaining("give it with --plugin"),
  ]);
  writeFileSync(join(cwd, "base.mjs"), COUNT_FILE);
  expect((await soda(["resume", "my run", ...PLUGIN], cwd)).stdout).toContain("10 of 10 episodes");
});

test("a launch file names its plug-in, and sweeps the task's own settings", async () => {
  const folder = scratch({
    "study/one.yaml": `plugin: ${join(ROOT, "examples/hanoi.js")}\ncommand: hanoi\npolicy: solver\nDisks: [1, 2]\nepisodes: 3`,
    "study/two.yaml": "plugin: [count.mjs]\ncommand: count\npolicy: eager\nepisodes: 2",
    "study/count.mjs": COUNT_FILE,
  });
  const { runs } = await sweep(join(folder, "study/one.yaml"), { out: scratch() });
  expect(runs.map(({ name, summary }) => [name, summary.successRate])).toEqual([
    ["1-1", 1],
    ["2-2", 1],
  ]);
  expect(await launch(join(folder, "study/two.yaml"), { out: scratch() })).toMatchObject({
    outcomes: { success: 2 },
  });
});

test("a package's schema that cannot list its keys still takes flags, and its teacher writes data", async () => {
  const cwd = scratch({
    "node_modules/counting/package.json":
      '{"type": "module", "exports": {".": {"import": "./main.js"}}}',
    "node_modules/counting/base.js": COUNT_FILE,
    "node_modules/counting/main.js": `import base from "./base.js";
      const validate = ({ startAt }) => startAt === undefined || typeof startAt === "number" ? { value: startAt ? { startAt } : {} } : { issues: [{ message: "not a number", path: ["startAt"] }] };
      export default { tasks: [{ ...base.tasks[0], settings: { "~standard": { version: 1, vendor: "ours", validate } }, start: ({ startAt }) => ({ left: startAt }) }] };`,
  });
  const data = ["data", "count", "--plugin", "counting", "--examples", "5", "--retry-share", "0"];
  const [written, misspelt] = await Promise.all([
    soda([...data, "--start-at", "2", "--out", "rows.jsonl"], cwd),
    soda([...data, "--stop-at", "2"], cwd),
  ]);
  expect([written.status, misspelt.status, misspelt.stderr]).toEqual([
    0,
    2,
    expect.stringContaining("unknown key stopAt"),
  ]);
  const rows = readLines(cwd, "rows.jsonl");
  expect(rows.map(({ messages }) => messages[1].content[0]).join("")).toBe("21212");
  expect(rows[0]).toMatchObject({
    answers: ["take one"],
    messages: { 2: { content: expect.stringMatching(/^Observe: .*\nAct: take one$/s) } },
  });
});

test.each([
  [["run", "count"], "no task is named count; there are maze"],
  [["maze", "--plugin", "absent.js"], "absent.js: no such plug-in"],
  [["maze", "--plugin", "torn.mjs"], "plug-in torn.mjs: cannot be loaded"],
  [["maze", "--plugin", "bare.mjs"], "expected a default export"],
])("soda %j exits with 2", async (args, message) => {
  const { status, stderr, cwd } = await soda(
    args,
    scratch({ "torn.mjs": "export default {", "bare.mjs": "export const tasks = [];" }),
  );
  expect([status, stderr, existsSync(join(cwd, "runs"))]).toEqual([
    2,
    expect.stringContaining(message),
    false,
  ]);
});

test("the examples and a typed program compile against the package, and a forged verdict does not", () => {
  const { status, stdout } = spawnSync(join(ROOT, "node_modules/.bin/tsc"), ["-p", "examples"], {
    cwd: ROOT,
    encoding: "utf8",
  });
  expect([status, stdout]).toEqual([0, ""]);
});
