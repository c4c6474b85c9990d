/** How the CPU time to read a reply grows from 125 kB to 500 kB, where 4 times is linear. */
import { expect, test } from "vitest";
import { cpuMs } from "../support/growth.ts";
import { longReply, READERS, UNITS } from "../support/long-replies.ts";

test.each(Object.entries(READERS))("%s", { timeout: 600_000 }, async (name, read) => {
  const times = [];
  for (const unit of UNITS) {
    const readingMs = (length: number) => cpuMs(() => read(longReply(unit, length)));
    times.push({ unit, shortMs: await readingMs(125_000), longMs: await readingMs(500_000) });
  }
  const total = (key: string) => times.reduce((sum, one) => sum + one[key], 0);
  const worst = times.reduce((a, b) => (b.longMs > a.longMs ? b : a));
  const growth = total("longMs") / total("shortMs");
  console.log(
    `${name}: grows ${growth.toFixed(1)} times; 500 kB takes ${Math.round(total("longMs") / times.length)} ms ` +
      `on average, and ${Math.round(worst.longMs)} ms at worst, for ${JSON.stringify(worst.unit)}`,
  );
  expect(growth).toBeLessThan(6);
});
