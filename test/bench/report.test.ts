import { expect, test } from "vitest";
import { runMaze } from "../../src/index.ts";
import { useBrowser } from "../support/browser.ts";
import { scratch } from "../support/files.ts";

const { report } = useBrowser();

test("a report of 10,000 episodes opens in under 2 s", { timeout: 1_200_000 }, async () => {
  const settings = { trials: 10_000, policy: "random", maxSteps: 12, robot: "none" } as const;
  const { folder } = await runMaze({ ...settings, out: scratch() });
  const page = await report([folder]);
  const paintedMs = await page.evaluate<number>(
    "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))",
  );
  console.log(`Opened in ${paintedMs.toFixed(0)} ms`);
  expect(await page.textContent(".episodes .note")).toBe("1 to 12 of 10000");
  expect(paintedMs).toBeLessThan(2000);
});
