import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, scratch } from "../support/files.ts";

test("wherever a disk fills, the run can be finished afterwards, and no partial file is left", () => {
  const script = join(ROOT, "test/external/full-disk.mjs");
  const cwd = scratch({ "disk/.keep": "" });
  const printed = execFileSync(
    "unshare",
    ["--map-root-user", "--mount", process.execPath, script],
    { cwd, encoding: "utf8" },
  );
  const { results, writers, files } = JSON.parse(printed);
  expect(results.filter(({ after }: any) => after !== "finished")).toEqual([]);
  expect(results.filter(({ cut }: any) => !/^finished$|the disk is full$/.test(cut))).toEqual([]);
  for (const place of ["2-random/run.json", "baseline/run.json"])
    expect(
      results.some(({ cut }: any) => cut.includes(place)),
      place,
    ).toBe(true);
  expect(writers).toEqual([
    { status: 1, stderr: "soda: cannot write to disk/run/report.html: the disk is full\n" },
    { status: 1, stderr: "soda: cannot write to disk/run/steps.csv: the disk is full\n" },
  ]);
  expect(files.filter((name: string) => /partial|report|steps\.csv/.test(name))).toEqual([]);
});
