import { join } from "node:path";
import { expect, test } from "vitest";
import { calibrate } from "../../src/cli/setup/calibrate.ts";
import { BUILT_IN_DRIVERS } from "../../src/robot/robot-file.ts";
import { centreOf } from "../../src/robot/table.ts";
import { cornersOf, taughtWorkcell } from "../../src/robot/teaching.ts";
import { MAZE_TABLE, readMazeWorkcell } from "../../src/tasks/maze/arm/table.ts";
import { BUILT_INS } from "../support/commands.ts";
import { scratch } from "../support/files.ts";
import { robotFile } from "../support/robot.ts";

const TURN = 2 * Math.PI;
const near = (values: readonly number[], digits: number) =>
  values.map((value) => expect.closeTo(value, digits));

/** Teaches a sample's own table on a plug-in's rig, with the joints this far from the usual. */
async function teach(sample: string, offsets: number[]) {
  const table = readMazeWorkcell(sample);
  const poses = cornersOf(table.table).map((cell) =>
    table.jointsFor(table.pointAbove(cell, 0))?.map((angle, j) => angle + offsets[j]),
  );
  const asked: string[] = [];
  const open = () => ({ arm: { joints: () => poses[asked.length - 1] }, gripper: {} });
  const registry = await BUILT_INS.with([{ rigs: { lab: { open } } } as any]);
  const settings = {
    robot: robotFile(sample, { driver: "lab" }),
    out: join(scratch(), "robot.yaml"),
  };
  await calibrate(settings, registry, async (request) => asked.push(request) > 0);
  return { asked, robot: readMazeWorkcell(settings.out, registry.rigs).robot };
}

test("home keeps the turn that each joint had while it was taught", async () => {
  const usual = await teach("ur5e-sim", [0, 0, 0, 0, 0, 0]);
  const offsets = [TURN, 0, 0, 0, TURN, -TURN / 2];
  const { robot, asked } = await teach("ur5e-sim", offsets);
  expect(asked.map((request) => request.match(/cell \S+\)/)?.[0])).toEqual([
    "cell (0,0)",
    "cell (0,8)",
    "cell (8,0)",
  ]);
  expect(robot.grid).toEqual({ ...readMazeWorkcell("ur5e-sim").robot.grid, taught: true });
  expect(robot.homeRad).toEqual(
    near(
      usual.robot.homeRad.map((angle, j) => angle + offsets[j]),
      5,
    ),
  );
});

test("a turn from which the table would take a joint past its limit is not kept", async () => {
  const { robot } = await teach("ur3e-sim", [0, 0, 0, 0, 0, -TURN]);
  expect(Math.abs(robot.homeRad[5])).toBeLessThan(1);
});

test("a second section that is not taught moves along with the table", () => {
  const { robot, table } = readMazeWorkcell("ur5e-sim");
  const tray = { ...table, rows: 1, cols: 2, originM: centreOf(table, [0, 10]) };
  const furnishing: any = {
    ...MAZE_TABLE,
    taughtOf: (base: any) => ["grid", "tray"].map((key) => ({ key, lattice: base[key] })),
  };
  const corners: any = [
    [0.73, 0.24, 0.01],
    [0.73, -0.24, 0.01],
    [0.25, 0.24, 0.01],
  ];
  const { workcell, flaw } = taughtWorkcell(
    { ...robot, tray } as any,
    furnishing,
    BUILT_IN_DRIVERS,
    { corners },
  );
  expect(flaw).toBeUndefined();
  expect((workcell.robot as any).tray).toMatchObject({
    originM: [0.73, -0.36, 0.01],
    colStepM: [0, -0.06, 0],
    taught: false,
  });
});
