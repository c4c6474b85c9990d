/** A robot file for a table whose corners have been measured. */
import { at } from "../core/errors.ts";
import { add, compose, invert, rotated, scale, type Vec3 } from "./geometry.ts";
import type { Joints } from "./kinematics.ts";
import type { Flaw, Robot } from "./robot.ts";
import { type Drivers, type Furnishing, workcellOf } from "./robot-file.ts";
import { frameOf, type Lattice, type TableCell } from "./table.ts";
import type { Workcell } from "./workcell.ts";

/** The first that works is taken: a small arm cannot reach the higher. */
const HOME_ABOVE_TRAVEL_M = [0.15, 0.05];

type Placement = Omit<Lattice, "rows" | "cols">;

export const rounded = <Values extends readonly number[]>(values: Values): Values =>
  values.map((value) => Number(value.toFixed(6)) + 0) as readonly number[] as Values;

/** The top left, the top right and the bottom left. */
export function cornersOf({ rows, cols }: Lattice): TableCell[] {
  return [
    [0, 0],
    [0, cols - 1],
    [rows - 1, 0],
  ];
}

/** One row or column has no far corner, so it keeps its step, turned as `moved` has it. */
function placedBy(corners: readonly Vec3[], { rows, cols }: Lattice, moved: Placement): Placement {
  const originM = at(corners, 0);
  const step = (corner: number, cells: number, kept: Vec3): Vec3 =>
    cells > 1 ? scale(add(at(corners, corner), originM, -1), 1 / (cells - 1)) : kept;
  return {
    originM,
    rowStepM: step(2, rows, moved.rowStepM),
    colStepM: step(1, cols, moved.colStepM),
  };
}

/** `corners` has three for each section in turn. One with none moves with the first, untaught. */
function withCorners(base: Robot, furnishing: Furnishing<Robot>, corners: readonly Vec3[]): Robot {
  const sections = furnishing.taughtOf(base);
  const { lattice: table } = at(sections, 0);
  const shift = compose(
    frameOf({ ...table, ...placedBy(corners, table, table) }),
    invert(frameOf(table)),
  );
  const changes = sections.map(({ key, lattice }, i) => {
    const moved = {
      originM: add(shift.position, rotated(shift, lattice.originM)),
      rowStepM: rotated(shift, lattice.rowStepM),
      colStepM: rotated(shift, lattice.colStepM),
    };
    const own = corners.slice(3 * i, 3 * i + 3);
    const placement = own.length > 0 ? placedBy(own, lattice, moved) : moved;
    const fields = Object.entries(placement).map(([name, vector]) => [name, rounded(vector)]);
    return [
      key,
      { ...Reflect.get(base, key), ...Object.fromEntries(fields), taught: own.length > 0 },
    ];
  });
  return { ...base, ...Object.fromEntries(changes) };
}

/**
 * Home is put over the table's centre. Where the table can be worked so, it keeps the posture and
 * the turn of each joint in `heldRad`, as a person had the arm: its cables are known to allow those.
 */
export function taughtWorkcell(
  base: Robot,
  furnishing: Furnishing<Robot>,
  drivers: Drivers,
  {
    corners,
    heldRad,
  }: { readonly corners: readonly Vec3[]; readonly heldRad?: Joints | undefined },
): { readonly workcell: Workcell; readonly flaw: Flaw | undefined } {
  const robot = withCorners(base, furnishing, corners);
  const homedAt = (homeRad: Joints): Workcell =>
    workcellOf({ ...robot, homeRad: [...homeRad] }, furnishing, drivers);
  const tries = [...(heldRad ? [heldRad] : []), base.homeRad].flatMap((near) => {
    const rough = homedAt(near);
    const { rows, cols, travelM } = rough.table;
    return HOME_ABOVE_TRAVEL_M.map((aboveM) => {
      const home = rough.jointsFor(
        rough.pointAbove([(rows - 1) / 2, (cols - 1) / 2], travelM + aboveM),
      );
      const workcell = homedAt(rounded(home ?? near));
      return { workcell, flaw: furnishing.flawOf(workcell) };
    });
  });
  return tries.find(({ flaw }) => !flaw) ?? at(tries, tries.length - 1);
}
