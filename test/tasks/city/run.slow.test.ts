import { appendFileSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { InputError } from "../../../src/core/errors.ts";
import { scoreFolder } from "../../../src/tasks/city/score.ts";
import { run as runTask } from "../../support/commands.ts";
import { editRows, ROOT, readJson, readLines, scratch, soda } from "../../support/files.ts";
import { serve } from "../../support/http.ts";

const run = (settings: object, options = {}) =>
  runTask("city", { pairs: 20, ...settings }, options);
const SOLVER = { policy: "solver", size: 8, pois: 30, heldOut: 6 };

test("the bundled model finds routes for pairs that it never saw, and recovers from detours", async () => {
  const out = scratch();
  const { status, stdout, stderr } = await soda([
    "city",
    "eval",
    "--pairs",
    "30",
    "--out",
    out,
    "--json",
  ]);
  expect(status, stderr).toBe(0);
  const summary = JSON.parse(stdout);
  expect(summary).toEqual(readJson(out, "summary.json"));
  expect(summary).toMatchObject({ episodes: 90, notices: [], ...(await scoreFolder(out)) });
  expect(summary.shortestPathAccuracy).toBeGreaterThan(0.8);
  for (const kind of ["road", "distance", "direction"])
    expect(summary.firstStepAccuracy[kind]).toBeGreaterThan(0.8);
  expect(summary.distance.r2).toBeGreaterThan(0.95);
  expect(statSync(join(ROOT, "models/soda-nano-city.gguf")).size).toBeLessThan(8e6);

  const { train } = readJson(out, "split.json");
  const steps = readLines(out, "steps.jsonl");
  for (const { state, prompt } of steps) {
    expect(train[state.from]?.split(" ") ?? []).not.toContain(state.to);
    expect(train[state.to]?.split(" ") ?? []).not.toContain(state.from);
    expect(JSON.stringify(prompt).match(/\w*\d+/g)).toEqual([state.from, state.to]);
  }
  // All that a detour hands the model, apart from the wrong leg, is its own words.
  for (const { episode, prefill, tokens } of steps.filter(
    ({ question }) => question === "detour",
  )) {
    const own = prefill.replace(/\w+ on r_\d+ for \d+ km$/, "");
    const first = steps.find((step) => step.episode === episode);
    expect(first.reply.slice(0, own.length)).toBe(own);
    expect(tokens.cached, "it is read as the same tokens").toBeGreaterThan(first.tokens.prompt);
  }
});

test("the solver scores in full, and a changed reply changes the score", async () => {
  const summary = await run(SOLVER);
  expect(summary).toMatchObject({
    status: "finished",
    outcomes: { success: 40, answered: 20 },
    shortestPathAccuracy: 1,
    firstStepAccuracy: { road: 1, distance: 1, direction: 1 },
    routes: { validRoadProportion: 1, frechetKm: 0 },
    perturbations: { road: { destinationDeviationKm: 0, shortest: { rate: 1 } } },
  });
  expect(summary.azimuth.meanError).toBeLessThan(0.5);
  const counts = summary.byTurnFrequency.map(({ road }) => road.firstStep.of);
  expect(counts).toEqual(counts.toSorted((a, b) => b - a));
  expect(counts.at(-1)).toBeLessThan(counts[0]!);

  const { folder } = summary;
  editRows(folder, "steps.jsonl", { truncated: true });
  const detour = readLines(folder, "steps.jsonl").find((step) => step.perturbation === "road");
  appendFileSync(join(folder, "steps.jsonl"), `${JSON.stringify({ ...detour, reply: "Lost." })}\n`);
  const { stdout } = await soda(["city", "score", folder, "--json"]);
  expect(JSON.parse(stdout)).toMatchObject({
    shortestPathAccuracy: 0.95,
    firstStepAccuracy: { road: counts[0]! / (counts[0]! + 1), distance: 1 },
  });
});

test("probes of pairs and positions are fitted without the POIs that score them", async () => {
  const { folder } = await run(SOLVER);
  const { heldOut } = readJson(folder, "split.json");
  const rows = readLines(folder, "probe-rows.jsonl");
  const places = rows.filter(({ probe }) => probe === "coordinates");
  expect(new Set(places.map(({ id, targets }) => ({ name: id, ...targets })))).toEqual(
    new Set(readJson(folder, "city.json").pois),
  );
  const others = rows.filter((row) => !places.includes(row));
  expect(new Set(others.map(({ probe, fold }) => `${probe} ${fold}`)).size).toBe(4);
  for (const { prompts, fold } of others)
    for (const name of JSON.stringify(prompts).match(/p_\d+/g)!)
      expect(heldOut.includes(name)).toBe(fold === 0);
});

test("a stopped run keeps its replies, and gives no figure for what it never asked", async () => {
  const stop = new AbortController();
  const onEvent = (event: any) => event.episode?.episode === 2 && stop.abort();
  const summary = await run(SOLVER, { signal: stop.signal, onEvent });
  expect(summary).toMatchObject({ status: "aborted", episodes: 3, distance: { mrpe: null } });
  expect(summary).toMatchObject(await scoreFolder(summary.folder));
});

test("a server's nonsense is data, and its failure a fault", async () => {
  let asked = 0;
  const url = await serve((request, response) => {
    if (request.method === "GET")
      return response
        .setHeader("content-type", "application/json")
        .end(JSON.stringify({ data: [{ id: "m" }] }));
    if (++asked > 4) return response.writeHead(500).end();
    const choices = [{ index: 0, delta: { content: "No idea." }, finish_reason: "stop" }];
    return response
      .setHeader("content-type", "text/event-stream")
      .end(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`);
  });
  const summary = await run({ model: url, serverRetries: 0 });
  expect(summary).toMatchObject({
    status: "fault",
    outcomes: { unparseable: summary.episodes - 1, fault: 1 },
    shortestPathAccuracy: 0,
    firstStepAccuracy: { road: null },
  });
  expect(summary.notices.join()).toMatch(/names no city.*no route is perturbed/);
});

test.each([
  [{ split: "4:6" }, "trained on another city or split: --size 20"],
  [{ size: 5 }, "only 36 crossings"],
  [{ heldOut: 128 }, "--held-out: at most 124"],
  [{ minSpeed: 1.2 }, "--min-speed must be below"],
  [{ policy: "solver", model: "soda-nano-city" }, "--model needs --policy model"],
])("%j is refused before a run folder exists", async (settings, message) => {
  const out = join(scratch(), "run");
  const error = await run({ ...settings, out }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(message);
  expect(existsSync(out)).toBe(false);
});

test.each([
  ["steps.jsonl", /"reply"/, '"answer"', "steps.jsonl:1: is not a step"],
  ["steps.jsonl", /"from":"p_/, '"from":"q_', "steps.jsonl:1: the city has no POI q_"],
  ["steps.jsonl", /("prefill":"[^"]*?)\d+ km/, "$1999 km", "no detour within the city"],
  ["city.json", /"size": 8/, '"size": 9', "city.json: roads"],
  ["split.json", /"bridged"/, '"some"', "split.json: exposure"],
])("damage to %s is named", async (name, pattern, replacement, message) => {
  const { folder } = await run({ ...SOLVER, pairs: 3 });
  const file = join(folder, name);
  writeFileSync(file, readFileSync(file, "utf8").replace(pattern, replacement));
  await expect(scoreFolder(folder)).rejects.toThrow(message);
});

test("data is refused before its file exists", async () => {
  const out = join(scratch(), "rows.jsonl");
  const args = ["data", "city", "--set", "relations", "--trace", "ooda", "--out", out];
  const { status, stderr } = await soda(args);
  expect([status, existsSync(out)]).toEqual([2, false]);
  expect(stderr).toContain("--trace ooda needs --set routes");
});
