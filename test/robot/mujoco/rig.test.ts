import { describe, expect, test } from "vitest";
import { Random } from "../../../src/core/random.ts";
import { add, separation } from "../../../src/robot/geometry.ts";
import { NEVER, physicsCell } from "../../support/physics.ts";
import { BENT_ORIGINS, calibrationFile } from "../../support/robot.ts";

const PIECE = { shape: "cylinder", widthM: 0.018, heightM: 0.04, loose: { massKg: 0.012 } };
const posesOf = (rig: any) => rig.takeMeasurements().logs["poses.jsonl"];

describe("a grasp", () => {
  test.each([
    ["2 g", { loose: { massKg: 0.002 } }],
    ["1 kg", { loose: { massKg: 1 } }],
    ["a cylinder", PIECE],
  ])("carries %s by friction and leaves it within 1 mm", async (_, kind) => {
    const { rig, solid, spot, layOut, carry } = await physicsCell();
    layOut([solid("it", 4, 2, kind)]);
    await carry([4, 2], [5, 4]);
    const { badContacts, places } = rig.takeMeasurements();
    expect(badContacts).toBe(0);
    expect(places).toMatchObject([{ name: "it", toppled: false, held: false }]);
    expect(separation(places[0].baseM, spot(5, 4))).toBeLessThan(0.001);
  });

  test("pushes an object that stands a little off into the middle", async () => {
    const { rig, solid, spot, carry, placeOf } = await physicsCell();
    rig.layOut([solid("it", 4, 2, { baseM: add(spot(4, 2), [0.004, 0.003, 0]) })], new Random());
    await carry([4, 2], [4, 3]);
    const [x, y] = add(placeOf("it").baseM, spot(4, 3), -1);
    expect(x).toBeCloseTo(0, 3);
    expect(y).toBeCloseTo(0.003, 3);
  });

  test("works on an arm that differs from nominal, with its calibration file", async () => {
    const cell = await physicsCell({ calibration: calibrationFile(BENT_ORIGINS) });
    cell.layOut([cell.solid("it", 4, 2)]);
    await cell.carry([4, 2], [4, 3]);
    expect(separation(cell.placeOf("it").baseM, cell.spot(4, 3))).toBeLessThan(0.0005);
  });
});

describe("a fault names its cause and place", () => {
  test.each([
    [
      "heavy",
      { massKg: 3 },
      /^it slipped in the fingers at \[-0\.120, 0\.4\d\d, 0\.010\] m; it weighs 3 kg/,
    ],
    ["slippery", { massKg: 1, friction: 0.1 }, /^it slipped .* its friction is 0\.1$/],
  ])("a %s object stays on the table", async (_, loose, message) => {
    const { hand, solid, spot, layOut, carry, placeOf } = await physicsCell();
    layOut([solid("it", 4, 2, { loose })]);
    await expect(carry([4, 2], [5, 4])).rejects.toThrow(message);
    await hand.halt();
    expect(separation(placeOf("it").baseM, spot(4, 2))).toBeLessThan(0.001);
  });

  test.each([
    ["too low", [0, 0, 0.015], /^a finger hit the table at \[-0\.\d+, 0\.\d+, 0\.015\] m$/, 1],
    [
      "too high",
      [0, 0, -0.015],
      /^the gripper closed on nothing at \[-0\.120, 0\.490, .*; it is \d+ mm away/,
      0,
    ],
    ["to one side", [0.015, 0, 0], /^a finger hit it at \[-0\.\d+, 0\.\d+, 0\.020\] m$/, 1],
  ])("a table taught 15 mm %s", async (_, tableOffsetM, message, badContacts) => {
    const { rig, hand, solid, layOut, carry } = await physicsCell({ physics: { tableOffsetM } });
    layOut([solid("it", 4, 2)]);
    await expect(carry([4, 2], [5, 4])).rejects.toThrow(message);
    await hand.halt();
    expect(rig.arm.problem()).toMatch(message);
    expect(rig.takeMeasurements().badContacts).toBe(badContacts);
  });

  test("a carried object that meets one that the planner was not told of", async () => {
    const { rig, solid, carry } = await physicsCell();
    rig.layOut(
      [solid("a peg", 4, 3, { widthM: 0.01, loose: undefined }), solid("it", 4, 2)],
      new Random(),
    );
    await expect(carry([4, 2], [4, 3])).rejects.toThrow(/^it hit a peg at \[-0\.0[56]/);
  });

  test("a tall piece that the closing fingers push over is found lying", async () => {
    const { hand, rig, solid, spot, carry, placeOf } = await physicsCell();
    const thin = { ...PIECE, widthM: 0.006, baseM: add(spot(4, 2), [0.01, 0.0165, 0]) };
    rig.layOut([solid("the king", 4, 2, thin)], new Random());
    await expect(carry([4, 2], [4, 3], 0.03)).rejects.toThrow(/^the king toppled at \[-0\.1/);
    await hand.halt();
    expect(placeOf("the king")).toMatchObject({ toppled: true, held: false });
  });
});

describe("a table of 34 pieces", () => {
  const pieces = (solid: any) =>
    Array.from({ length: 34 }, (_, i) => solid(`piece ${i}`, 2 + Math.floor(i / 9), i % 9, PIECE));

  test("only the piece that is moved moves, and a person can add one meanwhile", async () => {
    const { rig, solid, spot, layOut, carry, placeOf } = await physicsCell();
    const [random, solids] = [new Random("game"), pieces(solid)];
    layOut(solids, random);
    await carry([4, 2], [6, 2]);
    const before = rig.restingPlaces();
    const moved = solids.with(20, solid("piece 20", 6, 2, PIECE));
    layOut([...moved, solid("a queen", 6, 3, PIECE)], random);
    for (const { name, baseM } of before)
      expect(separation(placeOf(name).baseM, baseM)).toBeLessThan(1e-5);
    await carry([6, 3], [4, 2]);
    expect(separation(placeOf("a queen").baseM, spot(4, 2))).toBeLessThan(0.001);
    const rows = posesOf(rig);
    expect(rows.flatMap((row: any) => row.solids?.length ?? [])).toEqual([34, 35]);
    const names = new Set(rows.flatMap((row: any) => Object.keys(row.moved ?? {})));
    expect([...names]).toEqual(["piece 20", "a queen"]);
  });

  test("errors of placement and calibration stay within their bounds and follow the seed", async () => {
    const physics = { placementErrorM: 0.003, calibrationErrorM: 0.002 };
    const { rig, solid, layOut } = await physicsCell({ physics });
    const solids = pieces(solid);
    const drawn = (seed: number) => {
      layOut(solids, new Random(seed));
      const misses = rig
        .restingPlaces()
        .map(({ baseM }: any, i: number) => separation(baseM, solids[i].baseM));
      return { misses, heightM: posesOf(rig)[0].solids[0].pose[2] - PIECE.heightM / 2 };
    };
    const [first, other, again] = [drawn(1), drawn(2), drawn(1)];
    expect(again).toEqual(first);
    expect(other.heightM).not.toBe(first.heightM);
    expect(Math.abs(first.heightM)).toBeLessThanOrEqual(0.002);
    expect(Math.max(...first.misses)).toSatisfy((m: number) => m > 0.0025 && m < 0.00301);
  });
});

describe("time", () => {
  async function lift(realTime: boolean) {
    const { rig, hand, workcell } = await physicsCell({}, { realTime });
    const samples: [number, number[]][] = [];
    rig.arm.onSample((timeS: number, joints: number[]) => samples.push([timeS, joints]));
    const sinceMs = performance.now();
    const plannedS = await hand.over(hand.tip(), -0.05, NEVER);
    return { samples, plannedS, workcell, wallS: (performance.now() - sinceMs) / 1000 };
  }

  test("real time changes the pace and nothing else", async () => {
    const [virtual, real] = [await lift(false), await lift(true)];
    expect(real.samples).toEqual(virtual.samples);
    expect(real.samples.slice(0, 3).map(([timeS]) => timeS)).toEqual([0, 0.04, 0.08]);
    expect(real.wallS).toBeGreaterThan(real.plannedS);
  });

  test("a stop leaves the arm standing short of its goal, ready to go on", async () => {
    const { rig, hand, spot } = await physicsCell();
    const stop = new AbortController();
    rig.arm.onSample((timeS: number) => timeS > 0.8 && stop.abort(new Error("stopped")));
    await expect(hand.over(spot(0, 8), 0.1, stop.signal)).rejects.toThrow("stopped");
    const stoppedAt = hand.tip();
    await hand.halt();
    expect(separation(hand.tip(), stoppedAt)).toBeLessThan(0.002);
    expect(separation(hand.tip(), spot(0, 8))).toBeGreaterThan(0.3);
    await hand.over(spot(0, 8), 0.1, NEVER);
  });
});
