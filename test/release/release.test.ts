/**
 * What release 0.1.0 (commit 76632c1) wrote and offered must keep working. Its own build made the
 * files under 0.1.0/, so they are never edited. A folder named NAME-cut is NAME's run, killed or
 * stopped part of the way through.
 */
import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.ts";
import * as library from "../../src/index.ts";
import { BUILT_INS } from "../support/commands.ts";
import { ROOT, readJson, scratch, soda, story } from "../support/files.ts";

const RELEASE = join(ROOT, "test/release/0.1.0");
const RUNS = ["maze", "chess", "spod", "control", "space", "route", "city"];

/** The folder in which the release ran, as if it had been here. */
function study() {
  const folder = scratch();
  cpSync(RELEASE, folder, { recursive: true });
  for (const name of readdirSync(folder, { recursive: true }) as string[]) {
    if (!/(run|sweep)\.json$/.test(name)) continue;
    writeFileSync(
      join(folder, name),
      JSON.stringify({ ...readJson(folder, name), workingFolder: folder }),
    );
  }
  return folder;
}

test.each(RUNS)("its %s runs report, replay, export and resume", async (name) => {
  const cwd = study();
  const [whole, cut] = [`runs/${name}`, `runs/${name}-cut`];
  const results = await Promise.all(
    [
      ["report", whole, cut],
      ["export", whole, cut],
      ["replay", whole],
      ["replay", cut],
    ].map((args) => soda(args, cwd)),
  );
  expect(results.map(({ status, stderr }) => [status, stderr])).toEqual(Array(4).fill([0, ""]));
  expect(readFileSync(join(cwd, "report.html"), "utf8")).toContain(`${name}-cut`);
  for (const run of [whole, cut])
    for (const file of ["episodes.csv", "steps.csv", "run.mcap"])
      expect(statSync(join(cwd, run, file)).size).toBeGreaterThan(50);

  const released = readJson(join(cwd, whole), "summary.json");
  expect(await library.resume(join(cwd, whole))).toMatchObject(released);
  const resumed = await library.resume(join(cwd, cut));
  expect(story(join(cwd, cut))).toEqual(story(join(cwd, whole)));
  const timeless = Object.entries(released).filter(
    ([key]) => !/^(folder|elapsedS|tokens|randomBaseline)$|Ms$/.test(key),
  );
  expect(resumed).toMatchObject(Object.fromEntries(timeless));
  expect(existsSync(join(cwd, cut, "run.lock"))).toBe(false);
});

test("its sweep reports, exports and resumes", async () => {
  const cwd = study();
  expect((await soda(["report", "runs/sweep"], cwd)).status).toBe(0);
  expect((await soda(["export", "runs/sweep"], cwd)).status).toBe(0);
  expect((await soda(["resume", "runs/sweep-cut"], cwd)).status).toBe(0);
  for (const member of ["1-solver", "2-random"])
    expect(story(join(cwd, "runs/sweep-cut", member))).toEqual(
      story(join(cwd, "runs/sweep", member)),
    );
});

test("its launch, map and robot files run", async () => {
  const inputs = join(study(), "inputs");
  const summary = await library.launch(join(inputs, "launch.yaml"), { out: scratch() });
  expect(summary).toMatchObject({ outcomes: { success: 3 }, pathLength: { mean: 13 } });
  for (const name of ["ur5e-sim", "ur5e-mock", "ur5e"]) {
    const robot = join(inputs, `${name}.yaml`);
    const settings = { robot, dryRun: true, policy: "solver", trials: 1, out: scratch() } as const;
    expect(await library.runMaze(settings)).toMatchObject({ status: "finished", successRate: 1 });
  }
});

test("its exports, commands and flags remain", () => {
  const { exports, flags } = readJson(RELEASE, "surface.json");
  expect(Object.keys(library)).toEqual(expect.arrayContaining(exports));
  for (const [words, released] of Object.entries<string>(flags)) {
    const command = words
      .split(" ")
      .reduce<any>(
        (parent, word) => parent?.commands.find((child: any) => child.name() === word),
        createProgram(BUILT_INS),
      );
    expect(
      command?.options.map(({ long }: any) => long),
      words,
    ).toEqual(expect.arrayContaining(released.split(" ").filter(Boolean)));
  }
});
