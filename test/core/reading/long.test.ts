import { expect, test } from "vitest";
import { READERS, readingMs, UNITS } from "../../support/long-replies.ts";

// One pass takes some tens of milliseconds. A pass for each character would take seconds.
test.each(UNITS)("%j over and over is read in linear time", (unit) =>
  expect(readingMs(READERS.chess, unit, 30_000)).toBeLessThan(800),
);

test("a reply of 500 kB is read to its end", () => {
  const musing = "I could play d2d4, but the bishop on c5 would take it.\n".repeat(9100);
  const since = process.cpuUsage();
  expect(READERS.chess(`${musing}Act: ♘c3`)).toBe("b1c3");
  expect(process.cpuUsage(since).user).toBeLessThan(10e6);
});
