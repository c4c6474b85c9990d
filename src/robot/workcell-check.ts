/** Rules that hold for any table. A task puts them together with its own. */
import { add, dot, unit, type Vec3 } from "./geometry.ts";
import { largestGap } from "./kinematics.ts";
import type { Flaw } from "./robot.ts";
import { cellsOf, centreOf, contains, frameOf, type Lattice, type TableCell } from "./table.ts";
import type { Workcell } from "./workcell.ts";

/** UR asks for the tool to stay clear of the column above and below the base. */
const MIN_RADIUS_M = 0.2;
const MAX_STEP_RAD = 1;
/** A limit of π is often typed as 3.1416. */
const ROUNDING_RAD = 1e-4;

/** Whether the file asks only what its arm and tool can do. */
export function armFlaw({ robot, kinematics }: Workcell): Flaw | undefined {
  if (robot.tool.fingerLengthM > robot.tool.lengthM)
    return { key: "tool.fingerLengthM", message: "the fingers are longer than the whole tool" };
  if (robot.gripper?.model === "2f-140" && robot.tool.bodyWidthM === undefined)
    return { key: "tool", message: "needs bodyWidthM: a 2F-140 is wider than the default allows" };
  for (const [j, { name, minRad, maxRad, maxRadPerS = Infinity }] of kinematics.joints.entries()) {
    if (robot.limits.jointSpeedRadPerS > maxRadPerS) {
      const message = `the ${name} of a ${robot.arm} turns at ${maxRadPerS.toFixed(2)} rad/s at most`;
      return { key: "limits.jointSpeedRadPerS", message };
    }
    const startRad = robot.startRad?.[j];
    if (
      startRad !== undefined &&
      (startRad < minRad - ROUNDING_RAD || startRad > maxRad + ROUNDING_RAD)
    )
      return {
        key: "startRad",
        message: `${name} ranges from ${minRad.toFixed(3)} to ${maxRad.toFixed(3)}`,
      };
  }
  return undefined;
}

/** `key` is the lattice's section of the robot file. */
export function latticeFlaw(lattice: Lattice, key: string): Flaw | undefined {
  const flaw = (message: string): Flaw => ({ key: `${key}.colStepM`, message });
  if (!(Math.abs(dot(unit(lattice.rowStepM), unit(lattice.colStepM))) < 0.02))
    return flaw("must be at a right angle to rowStepM");
  if (frameOf(lattice).z[2] <= 0.98) {
    return flaw(
      `the ${key} is mirrored or tilted; seen from above with row 0 at the top, columns run to the right`,
    );
  }
  return undefined;
}

/** Whether the fingertips can work at every cell of a lattice, at each of the heights. */
export function reachFlaw(
  workcell: Workcell,
  lattice: Lattice,
  key: string,
  heightsM: readonly number[],
): Flaw | undefined {
  for (const heightM of heightsM) {
    const tipAt = (cell: TableCell): Vec3 => add(centreOf(lattice, cell), workcell.up, heightM);
    for (const cell of cellsOf(lattice)) {
      const flaw = (problem: string): Flaw => ({
        key,
        message: `cell (${cell.join()}), ${heightM} m above the table, ${problem}`,
      });
      const tip = tipAt(cell);
      const joints = workcell.jointsFor(tip);
      if (!joints) return flaw("is out of the arm's reach or joint limits");
      if (Math.hypot(tip[0], tip[1]) < MIN_RADIUS_M) return flaw("is too near the arm's base");
      if (workcell.kinematics.isNearSingular?.(joints))
        return flaw("puts the arm near a singularity");
      const [row, col] = cell;
      // The arm is most folded, and lowest, at the rim. Each motion is checked again as it is sent.
      const isRim = row === 0 || col === 0 || row === lattice.rows - 1 || col === lattice.cols - 1;
      const touch = isRim && workcell.clearance.touchOn([joints], "working");
      if (touch) return flaw(`brings ${touch}`);
      for (const neighbour of [
        [row + 1, col],
        [row, col + 1],
      ] as const) {
        const next = contains(lattice, neighbour) && workcell.jointsFor(tipAt(neighbour));
        if (next && largestGap(next, joints) > MAX_STEP_RAD)
          return flaw(`needs a joint to swing round on the way to (${neighbour.join()})`);
      }
    }
  }
  return undefined;
}

export function homeFlaw(workcell: Workcell): Flaw | undefined {
  const { homeRad } = workcell.robot;
  const tip = workcell.tipOf(homeRad);
  const upright = workcell.jointsFor(tip);
  const key = "homeRad";
  if (!upright || largestGap(upright, homeRad) > 0.05) {
    const nearest = upright ? `; try [${upright.map((angle) => angle.toFixed(4)).join(", ")}]` : "";
    return { key, message: `the tool must point at the table, square to the grid${nearest}` };
  }
  if (workcell.heightOf(tip) < workcell.table.travelM || !workcell.isOverTable(tip)) {
    return {
      key,
      message: "the fingertips must be over the table, at least heights.travelM above it",
    };
  }
  const touch = workcell.clearance.touchOn([workcell.homeRad], "working");
  return touch === undefined ? undefined : { key, message: `brings ${touch}` };
}
