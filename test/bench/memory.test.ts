import { expect, test } from "vitest";
import { scratch, scratchFile, soda } from "../support/files.ts";

async function peakMb(trials: number) {
  const probe = scratchFile(
    "probe.cjs",
    'process.on("exit", () => console.log(process.resourceUsage().maxRSS));',
  );
  const { status, stdout } = await soda(
    ["maze", "--policy", "solver", "--trials", String(trials)],
    scratch(),
    { NODE_OPTIONS: `--require ${probe}` },
  );
  expect(status).toBe(0);
  return Number(stdout.trim().split("\n").at(-1)) / 1024;
}

test("ten times the trials take at most 20% more memory", async () => {
  const [few, many] = [await peakMb(10_000), await peakMb(100_000)];
  console.log(`Peak: ${few.toFixed(0)} MB at 10,000 trials, ${many.toFixed(0)} MB at 100,000`);
  expect(many / few).toBeLessThan(1.2);
}, 3_600_000);
