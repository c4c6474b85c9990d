import { expect, test } from "vitest";
import { compare, comparisonCells } from "../../src/records/compare.ts";
import { unpairedMeanDifference, unpairedRateDifference } from "../../src/records/differences.ts";
import { schemaOf } from "../../src/records/export/json-schema.ts";
import { latexTable } from "../../src/records/export/latex.ts";
import { EpisodeViewer } from "../../src/viewer/episode-view.ts";
import { LatencyLog } from "../../src/viewer/latencies.ts";

const stepOf = (step: number, decide = 1): any => ({
  episode: 0,
  step,
  state: {},
  prompt: [{ role: "user", content: `${step} `.repeat(200) }],
  reply: "",
  action: "go",
  latencyMs: { observe: 0, orient: 0, decide, act: 0 },
});

test("the histogram counts every step, and the thinned timeline keeps the slowest", () => {
  const log = new LatencyLog();
  for (let i = 0; i < 9000; i++) log.add(stepOf(i, i === 4321 ? 777.7 : 1 + (i % 97) / 10));
  const { bins, points, stride } = log.view();
  expect(bins.reduce((sum, { count }) => sum + count, 0)).toBe(9000);
  expect(bins.at(-1)).toMatchObject({ count: 1, slowest: { step: 4321 } });
  expect([stride, points.at(-1)?.ms]).toEqual([8, 777.7]);
});

test("a long episode keeps its two ends, within its budget", () => {
  const viewer = new EpisodeViewer({ pictureOf: () => undefined, recapOf: () => ({}) } as any);
  const steps = Array.from({ length: 2000 }, (_, i) => ({
    ...stepOf(i),
    reply: "x".repeat(5 * i),
  }));
  const view = viewer.view({ episode: 0, record: undefined, steps }, 100_000);
  expect([view.steps[0].step, view.steps.at(-1)?.step]).toEqual([0, 1999]);
  expect(JSON.stringify([view, viewer.texts]).length).toBeLessThan(150_000);
});

test("unpaired intervals match published ones", () => {
  const hits = (count: number, of: number) => Array.from({ length: of }, (_, i) => +(i < count));
  // Newcombe (1998), table II, example (a): 56/70 - 48/80.
  const { ci95 } = unpairedRateDifference(hits(48, 80), hits(56, 70));
  expect(ci95?.map((end) => end.toFixed(4))).toEqual(["0.0524", "0.3339"]);
  // Student's sleep data, as R's t.test gives it.
  const welch = unpairedMeanDifference(
    [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2],
    [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4],
  );
  expect(welch.ci95?.map((end) => end.toFixed(4))).toEqual(["-0.2055", "3.3655"]);
});

test("a few episodes that begin alike by chance are not taken for pairs", () => {
  const run = (name: string, actions: number) =>
    new Map(
      Array.from({ length: 30 }, (_, i) => {
        const own = i < 4 ? { start: `${i}`, actions: 5 } : { start: name, actions };
        return [i, { ...own, seed: 0, success: 1, latencyMs: 1 }];
      }),
    );
  const cells = comparisonCells(compare(run("a", 8), run("b", 12)));
  expect([cells[0], cells.at(-1)]).toEqual(["30 and 30, unpaired", "actions"]);
});

test("an MCAP schema has no array of arrays, and no object without properties", () => {
  expect(schemaOf({ agents: [[0, 1]], calls: [], step: 1 })).toEqual({
    type: "object",
    properties: {
      calls: { type: "array", items: { type: "object", properties: {} } },
      step: { type: "number" },
    },
  });
});

test("a LaTeX cell stays text", () => {
  const table = latexTable({ title: "t", head: ["a", "b"], rows: [["[x] \\input{y}_&", "5%"]] });
  expect(table).toContain("{[}x] \\textbackslash{}input\\{y\\}\\_\\& & 5\\% \\\\");
});
