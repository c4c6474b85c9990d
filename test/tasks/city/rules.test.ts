import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../../../src/core/random.ts";
import { azimuthDeg, type City, crossingsOf, makeCity } from "../../../src/tasks/city/city.ts";
import { cityRows } from "../../../src/tasks/city/data.ts";
import { criticalStep, perturb } from "../../../src/tasks/city/detours.ts";
import { scoreEstimates } from "../../../src/tasks/city/estimates.ts";
import { endOf, type Leg, lengthKm, waypoints } from "../../../src/tasks/city/legs.ts";
import { Navigator } from "../../../src/tasks/city/navigator.ts";
import {
  cutAtLeg,
  parseAzimuthDeg,
  parseDistanceKm,
  parseLegs,
  wrapDegrees,
} from "../../../src/tasks/city/parse.ts";
import {
  frechetKm,
  measureRecovery,
  measureRoute,
  validRoads,
} from "../../../src/tasks/city/route-metrics.ts";
import { cityDataSettings, cityFlags } from "../../../src/tasks/city/settings.ts";
import { bothWays, makeSplit, type Pair } from "../../../src/tasks/city/split.ts";
import { turnCounts } from "../../../src/tasks/city/turns.ts";
import { ROOT } from "../../support/files.ts";

const settingsOf = (given: object) => cityDataSettings.parse(given);
const rowsOf = (given: object): any[] => [...cityRows(settingsOf(given))];
const keysOf = (pairs: readonly Pair[]) => bothWays(pairs).map(([a, b]) => `${a.name} ${b.name}`);

/** r_1 to r_5 run north at x = 0 to 4, and r_6 to r_10 east at y = 0 to 4. r_2 and r_9 are fast. */
const SMALL: City = {
  size: 4,
  roads: [1, 3, 1, 1, 1, 1.1, 1, 1, 2, 1].map((speed, i) => ({
    name: `r_${i + 1}`,
    axis: i < 5 ? "x" : "y",
    at: i % 5,
    speed,
  })),
  pois: [
    { name: "p_1", x: 0, y: 0 },
    { name: "p_2", x: 4, y: 3 },
  ],
};
const PAIR = SMALL.pois as unknown as Pair;
const legs = (text: string): Leg[] =>
  [...text.matchAll(/(\w+) (\d+) (\d+)/g)].map(([, direction, road, km]) => ({
    direction: direction as Leg["direction"],
    road: `r_${road}`,
    km: Number(km),
  }));
const TRUTH = legs("east 6 1, north 2 3, east 9 3");

test("the quickest route takes the fast roads, and turns where they meet", () => {
  const navigator = new Navigator(SMALL);
  expect(navigator.route(...PAIR)).toEqual(TRUTH);
  expect(criticalStep(SMALL, TRUTH)).toBe(1);
  const turns = turnCounts(SMALL, navigator, bothWays([PAIR]));
  expect(turns.flatMap((count, i) => (count ? [[i, count]] : []))).toEqual([
    [1, 2],
    [16, 2],
  ]);
  expect(navigator.isTurnToward({ x: 1, y: 3 }, PAIR[1])).toBe(true);
  expect(navigator.isTurnToward({ x: 0, y: 0 }, PAIR[1])).toBe(false);
});

test("routes take as long as Floyd and Warshall's", () => {
  const city = makeCity(settingsOf({ size: 6, pois: 8, minSpeed: 0.3, maxSpeed: 3 }));
  const speedOf = (axis: string, at: number) =>
    city.roads.find((road) => road.axis === axis && road.at === at)!.speed;
  const points = crossingsOf(6);
  const times = points.map((a) =>
    points.map((b) => {
      const km = Math.abs(a.x - b.x) + Math.abs(a.y - b.y);
      return km > 1 ? Infinity : km / (a.x === b.x ? speedOf("x", a.x) : speedOf("y", a.y));
    }),
  );
  for (const [k, via] of times.entries())
    for (const row of times)
      for (const j of row.keys()) row[j] = Math.min(row[j]!, row[k]! + via[j]!);
  const navigator = new Navigator(city);
  for (const [i, a] of points.entries())
    for (const [j, b] of points.entries()) {
      const route = navigator.route(a, b);
      const hours = route.map(
        ({ road, km }) => km / city.roads.find((r) => r.name === road)!.speed,
      );
      expect(hours.reduce((sum, h) => sum + h, 0)).toBeCloseTo(times[i]![j]!, 9);
      expect(validRoads(city, a, route)).not.toContain(false);
    }
});

test("cities of the paper's size have its 5.2 legs and 67 km a route", () => {
  const routes = Array.from({ length: 12 }, (_, citySeed) => {
    const city = makeCity(settingsOf({ size: 100, pois: 1024, citySeed }));
    const navigator = new Navigator(city);
    return city.pois
      .slice(0, 8)
      .flatMap((to) => city.pois.slice(-100).map((from) => navigator.route(from, to)));
  }).flat();
  expect(Math.abs(routes.flat().length / routes.length - 5.2)).toBeLessThan(0.3);
  expect(Math.abs(lengthKm(routes.flat()) / routes.length - 67)).toBeLessThan(3);
});

test.each([
  ["8:2", 12_525],
  ["6:4", 9394],
  ["4:6", 6262],
])("%s puts every pair on one side, with its reciprocal", (ratio, trained) => {
  const settings = settingsOf({ split: ratio });
  const { train, test: tested, heldOutPairs } = makeSplit(makeCity(settings), settings);
  const all = keysOf([...train, ...tested, ...heldOutPairs]);
  expect([all.length, new Set(all).size]).toEqual([128 * 127, 128 * 127]);
  expect(Math.abs(2 * train.length - trained)).toBeLessThanOrEqual(1);
  expect(heldOutPairs).toHaveLength((25 * 24) / 2);
});

const CROWDED = { size: 5, pois: 30, heldOut: 8, examples: 1500 };

test.each([
  { set: "relations" },
  { set: "relations", format: "text" },
  { format: "text" },
  { format: "text", exposure: "none" },
  { detours: 0.5 },
  { detours: 0.5, trace: "ooda", exposure: "none" },
])("%j tells the truth, about training pairs only", (given) => {
  const settings = settingsOf({ ...CROWDED, ...given });
  const city = makeCity(settings);
  const { train, heldOut } = makeSplit(city, settings);
  const hidden = settings.exposure === "none" ? heldOut : [];
  const allowed = new Set(
    keysOf(train.filter((pair) => !pair.some((poi) => hidden.includes(poi)))),
  );
  const navigator = new Navigator(city);
  const wordings = new Set<string>();
  let landings = 0;
  for (const { text, messages, given: spans = [] } of rowsOf({ ...CROWDED, ...given })) {
    const [question, reply] = [text ?? messages[0].content, text ?? messages[1].content];
    const named = question
      .match(/p_\d+/g)
      .map((name: string) => city.pois.find((poi) => poi.name === name));
    const [from, to] = / km from p/.test(question) ? named.reverse() : named;
    wordings.add(question.replace(/[-\d.]+|(, go|, follow).*? km/g, "") + /follow/.test(question));
    expect(allowed.has(`${from.name} ${to.name}`)).toBe(true);
    if (settings.set === "relations") {
      const [km, degrees] = [parseDistanceKm(reply), parseAzimuthDeg(reply)];
      const errors = [
        km === undefined ? [] : 10 * (km - Math.hypot(to.x - from.x, to.y - from.y)),
        degrees === undefined ? [] : wrapDegrees(degrees - azimuthDeg(from, to)),
      ].flat();
      expect(Math.abs(Math.max(...errors.map(Math.abs)))).toBeLessThanOrEqual(0.5);
      continue;
    }
    const ends = spans.map(([, end]: number[]) => endOf(from, parseLegs(reply.slice(0, end))));
    for (const poi of city.pois.filter(({ x, y }) =>
      ends.some((e: any) => e.x === x && e.y === y),
    )) {
      expect(allowed.has(`${poi.name} ${to.name}`)).toBe(true);
      landings++;
    }
    const onward = parseLegs(reply.slice(spans.at(-1)?.[1] ?? 0));
    expect(onward).toEqual(navigator.route(ends.at(-1) ?? from, to));
    if (settings.trace === "ooda")
      expect(reply.match(/(?<=Observe: (setting out )?at ).*/g)).toEqual(
        waypoints(from, parseLegs(reply)).map(({ x, y }) => `r_${x + 1} r_${y + 7}`),
      );
  }
  expect(wordings.size).toBeGreaterThan(1);
  expect(landings > 100).toBe(settings.detours > 0);
});

test("data repeats by its seed, and no POI or road shares part of an embedding", () => {
  const some = (seed: number) => rowsOf({ detours: 0.3, examples: 20, seed });
  expect(some(1)).toEqual(some(1));
  expect(some(1)).not.toEqual(some(2));
  const names = rowsOf({ vocabulary: true }).filter(({ text }) => /[pr]_\d/.test(text));
  expect(names).toEqual(rowsOf({ names: true }));
  expect(names.map((word) => Object.keys(word).join())).toEqual(Array(128 + 42).fill("text"));
});

test("each recipe labels its model with the city of its data", () => {
  const folder = join(ROOT, "models/trainer/recipes");
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const recipes = files.filter((file) => /city.*\.toml$/.test(file));
  expect(recipes).toHaveLength(6);
  for (const text of recipes.map((file) => readFileSync(join(folder, file), "utf8")))
    for (const [command] of text.matchAll(/data city .*/g)) {
      const flag = (name: string) => new RegExp(`--${name} (\\w+)`).exec(command)?.[1];
      const settings = settingsOf({
        size: flag("size"),
        pois: flag("pois"),
        heldOut: flag("held-out"),
      });
      expect(text).toContain(`"soda.city" = "${cityFlags(settings)}"`);
    }
});

test.each([
  ["road", "east 6 3, west 6 1"],
  ["distance", "north 2 1, north 2 2, north 2 4"],
  ["direction", ""],
] as const)("a wrong %s at the critical step stays in the city", (kind, expected) => {
  const seen = Array.from({ length: 40 }, (_, seed) =>
    perturb(SMALL, { x: 1, y: 0 }, TRUTH.slice(1), kind, new Random(seed)),
  );
  expect(new Set(seen.flatMap((leg) => (leg ? JSON.stringify(leg) : [])))).toEqual(
    new Set(legs(expected).map((leg) => JSON.stringify(leg))),
  );
});

test("a wrong direction goes back as far as there is road", () => {
  const leg = perturb(SMALL, { x: 1, y: 3 }, TRUTH.slice(2), "direction", new Random(0));
  expect([leg]).toEqual(legs("west 9 1"));
});

// SPD, EPD, VRP, VMR, VCS, Fréchet. The true displacement is (4, 3).
test.each([
  ["east 6 1, north 2 3, east 9 3", [0, 0, 1, 1, 1, 0]],
  ["north 1 3, east 9 4", [0, 0, 1, 1, 1, 1]],
  ["east 6 4, north 5 3", [0, 0, 1, 1, 1, 3]],
  ["east 7 1, north 2 3, east 9 3", [1, 1, 2 / 3, 1, 1, 1]],
  ["east 6 4", [0, 3, 1, 0.8, 0.8, 3]],
  ["east 6 4, north 99 3", [0, 0, 0.5, 1, 1, 3]],
  ["west 6 4, south 7 3", [0, 10, 0, 1, -1, 10]],
  ["", [0, 5, 0, 0, 0, 5]],
])("the route %j measures %j", (route, expected) => {
  const measures = measureRoute(SMALL, PAIR[0], TRUTH, legs(route));
  expect(Object.values(measures)).toEqual(expected.map((value) => expect.closeTo(value, 9)));
});

test("the Fréchet distance minds the order of points", () => {
  const line = [0, 1, 2].map((x) => ({ x, y: 0 }));
  expect(frechetKm(line, line.toReversed())).toBe(2);
});

test.each([
  ["north 2 3, east 9 3", true, [true], 0, true],
  ["east 6 3, north 5 3", true, [true], 0, false],
  ["north 3 3, east 9 1", false, [true], 2, false],
  ["south 2 1, east 6 3", false, [false], 4, false],
  ["", false, [], Math.hypot(3, 3), false],
])("after a detour, %j is judged from where it ended", (route, ...expected) => {
  const recovery = measureRecovery(SMALL, { x: 1, y: 0 }, TRUTH.slice(1), legs(route));
  expect(Object.values(recovery)).toEqual(expected);
});

test("estimates are scored over the answered ones, with ties and angles", () => {
  const of = (truths: number[], values: (number | undefined)[]) =>
    truths.map((truth, i) => ({ truth, value: values[i] }));
  expect(scoreEstimates(of([1, 2, 3, 4, 5], [2, 2, 3, 6, undefined]))).toMatchObject({
    answered: { count: 4, of: 5 },
    mrpe: 1.5 / 4,
    meanError: 0.75,
    r2: 0,
    spearman: expect.closeTo(Math.sqrt(0.9), 9),
  });
  expect(scoreEstimates(of([180, 0], [-171, 3]), wrapDegrees)).toMatchObject({
    mrpe: 0.05,
    meanError: 6,
  });
  expect(scoreEstimates(of([1], []))).toMatchObject({ mrpe: null, r2: null, spearman: null });
  expect(
    [
      [0, 1],
      [1, 0],
      [0, -1],
      [-1, 0],
    ].map(([x, y]) => azimuthDeg(PAIR[0], { x: x!, y: y! })),
  ).toEqual([0, 90, 180, -90]);
});

test.each([
  ["As the crow flies, 12.4 km", 12.4, undefined],
  ["<think>3 km, 5 degrees</think>1500 meters at 270°", 1.5, -90],
  ["From p_3 it is 7km, at −12.5 degrees", 7, -12.5],
  ["1,500 meters", undefined, undefined],
])("%j holds %s km and %s degrees", (reply, km, degrees) => {
  expect([parseDistanceKm(reply), parseAzimuthDeg(reply)]).toEqual([km, degrees]);
});

test("legs are read in either wording, and one is replaced in its own", () => {
  const start = "<think>go west on r_1 for 9 km</think>Go East on R6 for 1km, then along ";
  const reply = `${start}r_2 heading north for 3 km, go east on r_9 for 3 km`;
  expect(parseLegs(reply)).toEqual(TRUTH);
  expect(cutAtLeg(reply, 1, legs("west 10 12")[0]!)).toBe(`${start}r_10 heading west for 12 km`);
});

test("any reply can be measured", () => {
  const piece = fc.constantFrom(
    "go north on ",
    "west along ",
    "r_2",
    "r_9",
    " for ",
    "0",
    "2.5",
    "99",
    " km",
    ", ",
  );
  const leg = fc.tuple(fc.constantFrom("north", "west"), fc.nat(12), fc.nat(99));
  const spelt = leg.map(([direction, road, km]) => ` ${direction} on r_${road} for ${km} km `);
  fc.assert(
    fc.property(fc.array(fc.oneof(piece, spelt, fc.string())), (pieces) =>
      Object.values(measureRoute(SMALL, PAIR[0], TRUTH, parseLegs(pieces.join("")))).every(
        Number.isFinite,
      ),
    ),
    { seed: 1 },
  );
});
