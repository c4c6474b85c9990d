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

test("rows in a row at one place are one visit", async () => {
  const trips = ["gate tower lake", "gate tower lake", "gate gate kiosk kiosk kiosk kiosk lake"];
  const rows = trips.flatMap((trip, id) => trip.split(" ").map((poi, i) => `${id},${poi},${i}`));
  const file = scratchFile("t.csv", ["seqID,poiID,dateTaken", ...rows].join("\n"));
  expect((await route(file, { from: "gate", to: "lake" })).path).toEqual(["gate", "tower", "lake"]);
  await expect(route(file, { from: "gate", to: "zoo" })).rejects.toThrow("--to: unknown POI zoo");
});

test("a history without a trip is the history of the other trips", () =>
  fc.assert(
    fc.property(paths, fc.array(poi, { minLength: 1 }), (trips, trip) => {
      const whole = new History([trip, ...trips]);
      const shape = (history: History) => ({
        visits: history.visits,
        edges: new Map([...history.edges].filter(([, out]) => out.size > 0)),
        trips: ["a", "b", "c"].map((one) => history.tripsAt(one)),
      });
      expect(shape(whole.without(trip))).toEqual(shape(new History(trips)));
      expect(shape(whole)).toEqual(shape(new History([trip, ...trips])));
    }),
  ));

test("an evaluation never shows the trip that it asks for", async () => {
  const file = scratchFile("t.txt", "A -> B -> D\nA -> C -> D\nE -> F -> G");
  expect(await route(file, { evaluate: true })).toMatchObject({
    protocol: "leave-one-out",
    f1: { count: 3, mean: expect.closeTo((2 / 3 + 2 / 3 + 0) / 3) },
    f1EndsOnly: { mean: expect.closeTo(0.8) },
    truthShown: { mean: 0 },
  });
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
