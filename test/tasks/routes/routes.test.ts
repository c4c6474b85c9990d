import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { runMaze } from "../../../src/index.ts";
import { Agents } from "../../../src/tasks/routes/agents.ts";
import { edgesOf, History, meets } from "../../../src/tasks/routes/history.ts";
import { findRoute } from "../../../src/tasks/routes/machine.ts";
import { f1 } from "../../../src/tasks/routes/questions.ts";
import { pipelineOf, routeSettings } from "../../../src/tasks/routes/settings.ts";
import { run } from "../../support/commands.ts";
import { MAZE_MODEL, ROOT, readLines, scratch, scratchFile, soda } from "../../support/files.ts";

const SAMPLE = join(ROOT, "trips/synthetic.txt");
const TRIPS = "A -> B -> D\nA -> B -> D\nA -> C -> B -> D\nD -> E\nC -> E\nF -> A\n";
const route = (file: string, settings: object) => run("route", { file, ...settings });

test.each([
  [{ to: "D" }, "ACBD", "search"],
  [{ to: "D", objective: "frequency" }, "ABD", "search"],
  [{ to: "D", avoid: ["C"] }, "ABD", "search"],
  [{ to: "D", stops: 3 }, "ABD", "search"],
  [{ to: "D", discovery: "off" }, "ABD", "generate"],
  [{ to: "D", ranking: "off" }, "ABD", "search"],
  [{ to: "E" }, "ABDE", "generate"],
  [{ to: "E", through: ["c"], stops: 5 }, "ACBDE", "generate"],
  [{ to: "E", avoid: ["B"] }, "ACE", "generate"],
])("%j gives %s by %s", async (query, path, stage) => {
  expect(await route(scratchFile("t.txt", TRIPS), { from: "A", ...query })).toMatchObject({
    path: path.split(""),
    stage,
  });
});

test.each([
  [{ to: "F" }, { outcome: "unreachable" }],
  [{ to: "E", stops: 2 }, { outcome: "no_path" }],
  [
    { to: "C", discovery: "off", synthesis: "off" },
    { outcome: "no_path", inventedEdges: 1, traversability: { mean: 0.75 } },
  ],
])("%j has no answer", async (query, summary) => {
  expect(await route(scratchFile("t.txt", TRIPS), { from: "A", ...query })).toMatchObject({
    path: null,
    ...summary,
  });
});

const poi = fc.constantFrom(..."abcde".split(""));
const paths = fc.array(fc.array(poi, { minLength: 2, maxLength: 6 }), { maxLength: 8 });
const QUERY = { from: "a", to: "b", through: [], avoid: [] };

test("the exact search finds the score that brute force does", () =>
  fc.assert(
    fc.asyncProperty(paths, async (trips) => {
      const score = (path: readonly string[]) =>
        trips.flat().flatMap((x) => path.filter((y) => x === y)).length;
      const parts = trips.flatMap((t) => t.flatMap((_, i) => t.map((_, j) => t.slice(i, j + 1))));
      const scores = parts.filter((part) => part[0] === "a" && part.at(-1) === "b").map(score);
      const found = await findRoute(
        new Agents(new History(trips), QUERY, pipelineOf(routeSettings.parse({ file: "-" }))),
      );
      expect(found.stage === "search" ? score(found.path!) : -Infinity).toBe(Math.max(...scores));
    }),
  ));

test("whatever a model proposes, an answer has real edges only and meets the query", async () => {
  let [answers, invented] = [0, 0];
  await fc.assert(
    fc.asyncProperty(paths, paths, async (trips, said) => {
      const proposals = said.map((path) => ["a", ...path.slice(2), "b"]);
      const models: any = { discover: async () => proposals, synthesize: async () => proposals };
      const [history, query] = [new History(trips), { ...QUERY, avoid: ["e"] }];
      const agents = new Agents(
        history,
        query,
        pipelineOf(routeSettings.parse({ file: "-", discovery: "model", synthesis: "model" })),
        models,
      );
      const { path } = await findRoute(agents);
      invented += agents.inventedEdges;
      if (!path) return;
      answers += 1;
      expect(meets(path, query) && edgesOf(path).every((edge) => history.has(edge))).toBe(true);
    }),
  );
  expect(Math.min(answers, invented)).toBeGreaterThan(10);
});

test("a real model's replies fit each agent's schema, in prompts that leave trips out", async () => {
  const many = scratchFile(
    "t.txt",
    TRIPS + Array.from({ length: 200 }, (_, i) => `A -> X${i} -> D`).join("\n"),
  );
  const common = { from: "A", model: MAZE_MODEL, maxTokens: 1500, policy: "model" };
  const calls = [];
  for (const settings of [{ to: "D", discovery: "exact" }, { to: "E" }]) {
    const { status, folder } = await route(
      settings.to === "D" ? many : scratchFile("t.txt", TRIPS),
      { ...common, ...settings },
    );
    expect(status).toBe("finished");
    calls.push(...readLines(folder, "steps.jsonl"));
  }
  expect(new Set(calls.filter(({ isUsable }) => isUsable).map(({ agent }) => agent)).size).toBe(5);
  expect(calls[0].leftOut).toBeGreaterThan(50);
});

test.each([
  "trajID,poiID,startTime\n1,3,20\n1,1,-5\n1,2,20\n",
  "\ufeffMy trips\r\n\r\nSTART TIME;Poi_Id;TRAJID\r\n20;3.0;1\r\n;;\r\n-5;1;1\r\n20;2;1\r\n",
  "trajID\tpoiID\tstartTime\n1\t3\t2024-01-31 14:05\n1\t1\t2024-01-31T15:00:00+02:00\n1\t2\t2024-02-01\n",
  "trajID,poiID,startTime\n1,3,01.02.2024 9:00\n1,1,31.01.2024\n1,2,01.02.2024 10:00\n",
  "trajID,poiID,startTime\n1,3,2/1/2024 1:00 PM\n1,1,2/1/2024 2:00 AM\n1,2,2 Mar 2024\n",
  "My trips\n1 → 3->2 \n",
])("%j is the trip 1, 3, 2", async (text) => {
  expect((await route(scratchFile("t.csv", text), { from: "1", to: "2" })).path).toEqual([
    "1",
    "3",
    "2",
  ]);
});

test.each([
  ["trajID,startTime\n1,2\n", "t.csv:1: no poiID column"],
  ["trajID,poiID\n1,2\n", "no startTime column; if the rows"],
  ["trajID,poiID,startTime\n\n1,2,1.17E+09\n", "t.csv:3: startTime: expected"],
  ["trajID,poiID,startTime\n1,,2\n", "t.csv:2: poiID is empty"],
  ["trajID,poiID,startTime\n1,1,01/02/2024\n1,2,02/01/2024\n", "whether day or month comes first"],
  ["1 -> -> 2", "t.csv:1: an arrow has no POI"],
  ["1 -> 3", "--to: unknown POI 2"],
])("%j is refused", async (text, message) => {
  await expect(route(scratchFile("t.csv", text), { from: "1", to: "2" })).rejects.toThrow(message);
});

test("POIs can be named, and a maze run is a history", async () => {
  const pois = scratchFile(
    "p.csv",
    "poiLat;poiID;poiName;poiLon\n55,9;1;Castle;-3,2\n55,8;2;Hill;-3,1\n",
  );
  expect(
    (await route(scratchFile("t.txt", "1 -> 2"), { pois, from: "castle", to: "Hill" })).path,
  ).toEqual(["1", "2"]);
  await expect(route(scratchFile("t.txt", "1 -> 9"), { pois })).rejects.toThrow("has no POI 9");
  const { folder } = await runMaze({
    map: scratchFile("m.txt", "AOT"),
    policy: "solver",
    out: scratch(),
  });
  expect((await route(folder, { from: "0,0", to: "0,2" })).path).toEqual(["0,0", "0,1", "0,2"]);
});

test("the sample is the generator's, and scores 1 only when every trip is shown", async () => {
  expect((await soda(["data", "trips"])).stdout).toBe(readFileSync(SAMPLE, "utf8"));
  const { stdout } = await soda(["route", SAMPLE, "--evaluate", "--share", "1", "--json"]);
  expect(JSON.parse(stdout)).toMatchObject({
    episodes: 380,
    f1: { mean: 1 },
    traversability: { mean: 1 },
  });
  expect((await route(SAMPLE, { evaluate: true, share: 0.3 })).f1.mean).toBeLessThan(1);
  expect(f1(["a", "b", "c", "b"], ["a", "c"])).toBe(0.8);
});
