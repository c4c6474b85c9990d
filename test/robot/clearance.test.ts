import { expect, test } from "vitest";
import { Random } from "../../src/core/random.ts";
import { add, IDENTITY, poseFrom, rotated, separation } from "../../src/robot/geometry.ts";
import { boxHull, cylinderHull, gapAlong, partingOf, placed } from "../../src/robot/hull.ts";
import { largestGap } from "../../src/robot/kinematics.ts";
import { Manipulator } from "../../src/robot/manipulator.ts";
import { simulatedRig } from "../../src/robot/rigs/open.ts";
import { durationOf, pathOf, planLine, sample } from "../../src/robot/trajectory.ts";
import { readMazeWorkcell } from "../../src/tasks/maze/arm/table.ts";
import { robotFile } from "../support/robot.ts";

const workcell = readMazeWorkcell("ur5e-sim");
const { signal } = new AbortController();
const gap = (a: any, b: any) => gapAlong(a, b, partingOf(a, b));
const upright = cylinderHull({ fromM: [0, 0, 0], toM: [0, 0, 1], radiusM: 0.1 });

test.each([
  ["beside", cylinderHull({ fromM: [0.5, -1, 0.5], toM: [0.5, 1, 0.5], radiusM: 0.1 }), 0.3],
  ["over its flat end", boxHull([0, 0, 1.15], [1, 1, 0.2]), 0.05],
  ["off its rim", boxHull([0.5, 0, 1.5], [0.2, 0.2, 0.2]), 0.5],
  [
    "corner first",
    placed(boxHull([0, 0, 0], [0.2, 0.2, 0.2]), poseFrom([0.5, 0, 0.5], 0, 0, Math.PI / 4)),
    0.4 - Math.SQRT2 / 10,
  ],
])("the gap from a cylinder to a solid %s", (_, other, gapM) => {
  expect(gap(upright, other)).toBeCloseTo(gapM, 3);
});

test("two solids that share a point never have a gap", () => {
  const random = new Random("hulls");
  const spread = (size: number): any => [0, 0, 0].map(() => (2 * random.float() - 1) * size);
  const around = (hull: any, inside: any) => {
    const turn = poseFrom([0, 0, 0], ...(spread(3) as [number, number, number]));
    return placed(hull, { ...turn, position: add(IDENTITY.position, rotated(turn, inside), -1) });
  };
  const pairs = Array.from({ length: 500 }, () => [
    around(upright, [0.099, 0, random.pick([0.001, random.float()])]),
    around(boxHull([0, 0, 0], [0.2, 0.2, 0.2]), [0.099, 0.099, spread(0.099)[0]]),
  ]);
  expect(Math.max(...pairs.map(([a, b]) => gap(a, b)))).toBeLessThan(0);
});

test("a motion is called clear exactly when each of its poses is", () => {
  const random = new Random("motions");
  const touch = (...path: number[][]) => workcell.clearance.touchOn(path, "free") !== undefined;
  const draw = (): number[] => {
    const joints = workcell.homeRad.map((angle) => angle + 3 * (random.float() - 0.5));
    return touch(joints) ? draw() : joints;
  };
  const verdicts = Array.from({ length: 25 }, () => {
    const [from, to] = [draw(), draw()];
    const poses = Array.from({ length: 150 }, (_, i) =>
      from.map((angle, j) => angle + ((to[j] - angle) * i) / 150),
    );
    return `${touch(from, to)} ${poses.some((pose) => touch(pose))}`;
  });
  expect(new Set(verdicts)).toEqual(new Set(["true true", "false false"]));
});

test("a touch is seen between two clear ends, and at a detour's far point", () => {
  const { clearance, homeRad } = workcell;
  const touch = (...path: (readonly number[])[]) => clearance.touchOn(path, "free");
  const roundTheWrist = homeRad.with(3, homeRad[3] + 2 * Math.PI);
  expect([touch(homeRad), touch(roundTheWrist)]).toEqual([undefined, undefined]);
  expect(touch(homeRad, roundTheWrist)).toMatch(/within 10 mm of the forearm/);
  expect(touch(homeRad, homeRad.with(1, -0.9), homeRad)).toMatch(
    /gripper within 10 mm of the table/,
  );
});

test("between a line's points, the controller's spline stays by the way that was checked", () => {
  const from = workcell.jointsFor(workcell.pointAbove([8, 0], 0.1)) ?? [];
  const line = planLine(workcell, from, workcell.pointAbove([8, 8], 0.1));
  const path = pathOf(line);
  const offM = line.slice(1).map(({ timeS }, i) => {
    const joints = sample(line, (line[i].timeS + timeS) / 2);
    const share = largestGap(joints, path[i]) / largestGap(path[i + 1], path[i]);
    const even = path[i].map((angle, j) => angle + (path[i + 1][j] - angle) * share);
    const [a, b] = [joints, even].map((pose) => workcell.outlineOf(pose));
    return Math.max(...a.map((point, k) => separation(point, b[k])));
  });
  expect(durationOf(line)).toBeGreaterThan(1);
  expect(Math.max(...offM)).toBeLessThan(0.001);
});

function cell(solids: [name: string, row: number, col: number, heightM: number, loose?: object][]) {
  const rig = simulatedRig(workcell, false);
  const hand = new Manipulator(workcell, rig);
  const spot = (row: number, col: number) => workcell.pointAbove([row, col], 0);
  hand.layOut(
    solids.map(([name, row, col, heightM, loose]): any => ({
      name,
      shape: "box",
      baseM: spot(row, col),
      widthM: 0.02,
      heightM,
      loose,
    })),
    new Random(),
  );
  return { rig, hand, spot };
}

test.each([
  ["through a block", [4, 4, 0.04], [4, 5, 0.03], "the fingers against the post"],
  ["past a tall one", [4, 3, 0.09], [4, 2, 0.03], "the gripper's body against the post"],
  ["into the table", [0, 0, 0.04], [4, 1, -0.004], "the fingers against the table"],
] as const)("a line %s is not sent", async (_, post, [row, col, heightM], touch) => {
  const { rig, hand, spot } = cell([["the post", ...post]]);
  await hand.over(spot(4, 1), 0.03, signal);
  const before = rig.arm.joints();
  await expect(hand.over(spot(row, col), heightM, signal)).rejects.toThrow(touch);
  expect(rig.arm.joints()).toEqual(before);
});

test("what is carried must clear the others, and then stands where it was put", async () => {
  const { hand, spot } = cell([
    ["the pawn", 2, 2, 0.03, {}],
    ["the post", 2, 6, 0.09],
  ]);
  await hand.carry(spot(2, 2), spot(6, 6), 0.02, signal);
  await expect(hand.over(spot(6, 6.3), 0.02, signal)).rejects.toThrow("fingers against the pawn");
  await expect(hand.carry(spot(6, 6), spot(0, 6), 0.02, signal)).rejects.toThrow(
    "the pawn against the post",
  );
});

test("a table at which the arm would fold into itself is refused", () => {
  const long = robotFile("ur5e-sim", { tool: { bodyWidthM: 0.6 } });
  expect(() => readMazeWorkcell(long)).toThrow(
    /grid: cell .* brings the gripper within 10 mm of the/,
  );
});
