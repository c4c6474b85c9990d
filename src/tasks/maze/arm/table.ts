/** The maze's part of a robot file: a grid of cells, and the blocks that stand on it. */

import { z } from "zod";
import { decimal, whole } from "../../../io/fields.ts";
import { length } from "../../../robot/geometry.ts";
import { padGapM } from "../../../robot/grippers/models.ts";
import type { Solid } from "../../../robot/rig.ts";
import { type Flaw, latticeFields, robotFields, sizeM } from "../../../robot/robot.ts";
import {
  BUILT_IN_DRIVERS,
  type Drivers,
  type Furnishing,
  readWorkcell,
} from "../../../robot/robot-file.ts";
import type { Workcell } from "../../../robot/workcell.ts";
import { homeFlaw, latticeFlaw, reachFlaw } from "../../../robot/workcell-check.ts";
import { MAX_SIDE, spellCell } from "../rules/grid.ts";
import type { MazeState } from "../rules/rules.ts";

const MARGIN_M = 0.002;
export const OBJECT = "the object";

const block = { widthM: sizeM, heightM: sizeM };
const schema = z.strictObject({
  ...robotFields,
  grid: z.strictObject({ rows: whole(1, MAX_SIDE), cols: whole(1, MAX_SIDE), ...latticeFields }),
  object: z.strictObject({
    ...block,
    massKg: decimal(0.001, 50).optional(),
    friction: decimal(0, 5).optional(),
  }),
  obstacle: z.strictObject(block),
  heights: z.strictObject({ graspM: sizeM, carryM: sizeM, travelM: sizeM }),
});

export type MazeRobot = z.output<typeof schema>;
export type MazeWorkcell = Workcell<MazeRobot>;

function clearanceFlaw({
  grid,
  tool,
  object,
  obstacle,
  heights,
  gripper,
}: MazeRobot): Flaw | undefined {
  const pitch = Math.min(length(grid.rowStepM), length(grid.colStepM));
  const corridor = 2 * pitch - obstacle.widthM - 2 * MARGIN_M;
  const carriedTop = heights.carryM - heights.graspM + object.heightM;
  const rules: [holds: boolean, key: string, message: string][] = [
    [obstacle.widthM <= pitch, "obstacle.widthM", "an obstacle is wider than a cell"],
    [
      tool.openWidthM <= corridor,
      "tool.openWidthM",
      "the open fingers do not fit between two obstacles",
    ],
    [object.widthM < tool.openWidthM, "object.widthM", "the object is wider than the open fingers"],
    [
      !gripper?.model || padGapM(gripper) >= object.widthM + 2 * MARGIN_M,
      "gripper.openPosition",
      `a ${gripper?.model} would not open around the object; lower it`,
    ],
    [heights.graspM < object.heightM, "heights.graspM", "the fingers would close above the object"],
    [
      heights.graspM + tool.fingerLengthM >= obstacle.heightM + MARGIN_M,
      "tool.fingerLengthM",
      "the gripper's body would hit an obstacle beside the object",
    ],
    [
      heights.carryM >= object.heightM + MARGIN_M,
      "heights.carryM",
      "the empty fingers would hit the object when crossing its cell",
    ],
    [
      carriedTop <= obstacle.heightM,
      "heights.carryM",
      "the carried object must stay below the obstacles' tops",
    ],
    [
      heights.travelM - heights.graspM >= obstacle.heightM + MARGIN_M,
      "heights.travelM",
      "a held object would not clear the obstacles between trials",
    ],
  ];
  const broken = rules.find(([holds]) => !holds);
  return broken && { key: broken[1], message: broken[2] };
}

export const MAZE_TABLE: Furnishing<MazeRobot> = {
  section: "grid",
  schema,
  taughtOf: ({ grid }) => [
    { key: "grid", lattice: grid, nameOf: (cell) => `cell ${spellCell(cell)}` },
  ],
  tableOf: ({ grid, object, obstacle, heights }) => ({
    ...grid,
    tallestM: Math.max(object.heightM, obstacle.heightM),
    travelM: heights.travelM,
  }),
  flawOf(workcell) {
    const { robot } = workcell;
    return (
      latticeFlaw(robot.grid, "grid") ??
      clearanceFlaw(robot) ??
      reachFlaw(workcell, robot.grid, "grid", Object.values(robot.heights)) ??
      homeFlaw(workcell)
    );
  },
};

export function readMazeWorkcell(name: string, drivers: Drivers = BUILT_IN_DRIVERS): MazeWorkcell {
  return readWorkcell(name, MAZE_TABLE, drivers);
}

export function solidsOf(workcell: MazeWorkcell, { grid, object }: MazeState): Solid[] {
  const { widthM, heightM, ...loose } = workcell.robot.object;
  return [
    { name: OBJECT, shape: "box", baseM: workcell.pointAbove(object, 0), widthM, heightM, loose },
    ...grid.obstacles.map(
      (cell): Solid => ({
        name: `the obstacle on ${spellCell(cell)}`,
        shape: "box",
        baseM: workcell.pointAbove(cell, 0),
        ...workcell.robot.obstacle,
      }),
    ),
  ];
}
