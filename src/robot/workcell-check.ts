import { at } from "../core/errors.ts";
import { Grid, spellCell } from "../tasks/maze/rules/grid.ts";
import { dot, length, unit } from "./geometry.ts";
import { largestGap } from "./kinematics.ts";
import type { Robot } from "./robot.ts";
import type { Workcell } from "./workcell.ts";

/** A rule that a robot file breaks, and the key to change. */
export interface Flaw {
  readonly path: readonly string[];
  readonly message: string;
}

const MARGIN_M = 0.002;
/** Nearer than this to a straight elbow or wrist, small tool motions need fast joints. */
const MIN_BEND_RAD = 0.15;
/** UR asks for the tool to stay clear of the column above and below the base. */
const MIN_RADIUS_M = 0.2;
const MAX_STEP_RAD = 1;

function clearanceFlaw(
  { grid, tool, object, obstacle, heights }: Robot,
  upward: number,
): Flaw | undefined {
  const pitch = Math.min(length(grid.rowStepM), length(grid.colStepM));
  const corridor = 2 * pitch - obstacle.widthM - 2 * MARGIN_M;
  const carriedTop = heights.carryM - heights.graspM + object.heightM;
  const square = Math.abs(dot(unit(grid.rowStepM), unit(grid.colStepM))) < 0.02;
  const rules: [holds: boolean, key: string, message: string][] = [
    [square, "grid.colStepM", "must be at a right angle to rowStepM"],
    [
      upward > 0.98,
      "grid.colStepM",
      "the grid is mirrored or tilted; seen from above with row 0 at the top, columns run to the right",
    ],
    [obstacle.widthM <= pitch, "obstacle.widthM", "an obstacle is wider than a cell"],
    [
      tool.openWidthM <= corridor,
      "tool.openWidthM",
      "the open fingers do not fit between two obstacles",
    ],
    [object.widthM < tool.openWidthM, "object.widthM", "the object is wider than the open fingers"],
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
  return broken && { path: broken[1].split("."), message: broken[2] };
}

function reachFlaw(workcell: Workcell): Flaw | undefined {
  const { grid, heights } = workcell.robot;
  const table = new Grid(grid.rows, grid.cols, []);
  for (const heightM of Object.values(heights)) {
    for (const cell of table.cells()) {
      const flaw = (problem: string): Flaw => ({
        path: ["grid"],
        message: `cell ${spellCell(cell)}, ${heightM} m above the table, ${problem}`,
      });
      const tip = workcell.pointAbove(cell, heightM);
      const joints = workcell.jointsFor(tip);
      if (!joints) return flaw("is out of the arm's reach or joint limits");
      if (!workcell.linksClear(joints)) return flaw("brings the elbow or wrist too near the table");
      if (Math.hypot(tip[0], tip[1]) < MIN_RADIUS_M) return flaw("is too near the arm's base");
      if ([2, 4].some((i) => Math.abs(Math.sin(at(joints, i))) < Math.sin(MIN_BEND_RAD))) {
        return flaw("puts the arm near a singularity");
      }
      for (const neighbour of table.freeNeighbours(cell)) {
        const next = workcell.jointsFor(workcell.pointAbove(neighbour, heightM));
        if (next && largestGap(next, joints) > MAX_STEP_RAD) {
          return flaw(`needs a joint to swing round on the way to ${spellCell(neighbour)}`);
        }
      }
    }
  }
  return undefined;
}

function homeFlaw(workcell: Workcell): Flaw | undefined {
  const { homeRad, heights } = workcell.robot;
  const tip = workcell.tipOf(homeRad);
  const upright = workcell.jointsFor(tip);
  const path = ["homeRad"];
  if (!upright || largestGap(upright, homeRad) > 0.05) {
    const nearest = upright ? `; try [${upright.map((angle) => angle.toFixed(4)).join(", ")}]` : "";
    return { path, message: `the tool must point at the table, square to the grid${nearest}` };
  }
  if (workcell.heightOf(tip) < heights.travelM || !workcell.isOverTable(tip)) {
    return {
      path,
      message: "the fingertips must be over the table, at least heights.travelM above it",
    };
  }
  return undefined;
}

export function workcellFlaw(workcell: Workcell): Flaw | undefined {
  return clearanceFlaw(workcell.robot, workcell.up[2]) ?? reachFlaw(workcell) ?? homeFlaw(workcell);
}
