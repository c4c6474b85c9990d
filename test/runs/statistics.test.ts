import { expect, test } from "vitest";
import { percent } from "../../src/records/figures.ts";
import { Sample, wilson } from "../../src/records/statistics.ts";
import { Tally } from "../../src/records/tally.ts";

const close = (...values: number[]) => values.map((value) => expect.closeTo(value, 4));
const sampleOf = (groups: number[][]) => {
  const sample = new Sample();
  for (const group of groups) sample.addGroup(group);
  return sample.summary();
};

// From Newcombe (1998), "Two-sided confidence intervals for the single proportion", table II.
test.each([
  [81, 263, 0.2553, 0.3662],
  [15, 148, 0.0624, 0.1605],
  [0, 20, 0, 0.1611],
  [1, 29, 0.0061, 0.1718],
])("Wilson's interval for %i of %i", (hits, trials, low, high) =>
  expect(wilson(hits, trials)).toEqual(close(low, high)),
);

test("one value per episode gives Student's interval", () => {
  // mean 3, standard error sqrt(2.5 / 5), t(0.975, 4) = 2.776445
  expect(sampleOf([[1], [2], [3], [4], [5]])).toMatchObject({
    mean: 3,
    ci95: close(1.03676, 4.96324),
  });
});

test("repeating a value within its episode does not narrow the interval", () => {
  const repeated = sampleOf([1, 2, 3, 4, 5].map((value) => Array(100).fill(value)));
  expect(repeated).toMatchObject({ count: 500, ci95: close(1.03676, 4.96324) });
});

test("percentiles are by nearest rank", () => {
  const values = Array.from({ length: 200 }, (_, i) => 200 - i);
  expect(sampleOf([values])).toMatchObject({
    min: 1,
    p50: 100,
    p95: 190,
    p99: 198,
    max: 200,
    ci95: null,
  });
});

test("no data gives null, not zero", () => {
  expect(new Tally(["success"]).figures()).toMatchObject({
    successRate: null,
    stepLatencyMs: { mean: null, p50: null },
  });
});

test("faults and aborts count in no rate, and help is counted apart", () => {
  const step = (extra = {}): any => ({
    action: "a",
    latencyMs: { observe: 1, orient: 2, decide: 3, act: 100 },
    ...extra,
  });
  const firstRejection = { reason: "jump" };
  const tally = new Tally(["success"]);
  const add = (outcome: any, ...steps: any[]) => tally.add({ outcome } as any, steps);
  add("success", step(), step());
  add("success", step({ firstRejection }), step());
  add("invalid_move", step({ firstRejection, rejection: firstRejection, action: null }));
  add("fault", step({ firstRejection }));
  add("aborted", step());
  expect(tally.figures()).toMatchObject({
    episodes: 5,
    successRate: 2 / 3,
    unaided: { success: { count: 1, of: 3 }, legalSteps: { count: 3, of: 5 } },
    mistakes: { jump: 2 },
    stepLatencyMs: { count: 5, mean: 6 },
  });
});

test("a miss is never printed as 100%", () => {
  expect([1, 0.9995, 0.99999, 0.5, 0.00004, 0].map(percent)).toEqual([
    "100.0%",
    "99.95%",
    "99.999%",
    "50.0%",
    "0.004%",
    "0.0%",
  ]);
});
