/** A simulated batch's CPU time against another build's. BASELINE is that checkout's folder. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MAIN, scratch, scratchFile } from "../support/files.ts";

const ROUNDS = 5;

function cpuS(main: string, flags: string) {
  const probe = scratchFile(
    "probe.cjs",
    'process.on("exit", () => console.log(process.cpuUsage().user + process.cpuUsage().system));',
  );
  const args = ["--require", probe, main, "maze", ...flags.split(" ")];
  const stdout = execFileSync(process.execPath, args, {
    cwd: scratch(),
    encoding: "utf8",
    stdio: "pipe",
  });
  return Number(stdout.trim().split("\n").at(-1)) / 1e6;
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

test.each([
  "--trials 20",
  "--policy solver --trials 1000",
  "--policy solver --trials 2000 --size 9",
])("soda maze %s takes at most a tenth more CPU time", { timeout: 0 }, (flags) => {
  const { BASELINE } = process.env;
  if (!BASELINE) throw new Error("set BASELINE to a built checkout of the release to compare with");
  const rounds = Array.from({ length: ROUNDS }, () =>
    [join(BASELINE, "dist/cli/main.js"), MAIN].map((main) => cpuS(main, flags)),
  );
  const [before, now] = [0, 1].map((build) => median(rounds.map((round) => round[build])));
  console.log(`${flags}: ${now.toFixed(2)} s against ${before.toFixed(2)} s`);
  expect(now / before).toBeLessThan(1.1);
});
