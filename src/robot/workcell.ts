import { Clearance } from "./clearance.ts";
import { add, dot, type Pose, scale, type Vec3 } from "./geometry.ts";
import { flangeOf, type Joints, type Kinematics, largestGap } from "./kinematics.ts";
import { limitsAt, type Robot } from "./robot.ts";
import { cellUnder, centreOf, contains, frameOf, type Table, type TableCell } from "./table.ts";
import type { JointOrigins } from "./ur/kinematics.ts";

interface WorkcellParts<R extends Robot> {
  readonly robot: R;
  readonly table: Table;
  readonly kinematics: Kinematics;
  /** What the robot's calibration file holds. `kinematics` already follows it. */
  readonly calibration?: JointOrigins | undefined;
}

/** An arm at its table. Positions are of the fingertips, in the arm's `base` frame. */
export class Workcell<R extends Robot = Robot> {
  readonly robot: R;
  readonly table: Table;
  readonly kinematics: Kinematics;
  readonly calibration: JointOrigins | undefined;
  readonly tableInBase: Pose;
  /** The table's normal. The tool always points the other way. */
  readonly up: Vec3;
  /** The file's home pose, with the tool set exactly square to the table. */
  readonly homeRad: Joints;
  readonly #toolAxes: Omit<Pose, "position">;
  #clearance: Clearance | undefined;

  constructor({ robot, table, kinematics, calibration }: WorkcellParts<R>) {
    this.robot = robot;
    this.table = table;
    this.kinematics = kinematics;
    this.calibration = calibration;
    const { x, y, z } = (this.tableInBase = frameOf(table));
    this.up = z;
    // The fingers close along a row, turned whichever way round the home pose has them.
    const way = dot(flangeOf(kinematics, robot.homeRad).x, x) < 0 ? -1 : 1;
    this.#toolAxes = { x: scale(x, way), y: scale(y, -way), z: scale(z, -1) };
    this.homeRad = this.jointsFor(this.tipOf(robot.homeRad)) ?? robot.homeRad;
  }

  get clearance(): Clearance {
    return (this.#clearance ??= new Clearance(this));
  }

  pointAbove(cell: TableCell, heightM: number): Vec3 {
    return add(centreOf(this.table, cell), this.up, heightM);
  }

  heightOf(point: Vec3): number {
    return dot(add(point, this.table.originM, -1), this.up);
  }

  /** The cell nearest to a point, on the table or not. */
  cellUnder(point: Vec3): TableCell {
    return cellUnder(this.table, point);
  }

  isOverTable(point: Vec3): boolean {
    const lattices = [this.table, ...(this.table.beside ?? [])];
    return lattices.some((lattice) => contains(lattice, cellUnder(lattice, point)));
  }

  /** The same cell with its motions taking `1 / share` times as long. */
  slowed(share: number): Workcell<R> {
    return this.#with({ ...this.robot, limits: limitsAt(this.robot.limits, share) });
  }

  /** The same cell, worked from angles that put the tool in the same place as `homeRad` does. */
  homedAt(homeRad: Joints): Workcell<R> {
    return largestGap(homeRad, this.homeRad) === 0 ? this : this.#with({ ...this.robot, homeRad });
  }

  /** The base, each joint's origin and the tip, for drawing. */
  outlineOf(joints: Joints): Vec3[] {
    const origins = this.kinematics.framesOf(joints).map(({ position }) => position);
    return [[0, 0, 0], ...origins, this.tipOf(joints)];
  }

  tipOf(joints: Joints): Vec3 {
    const { position, z } = flangeOf(this.kinematics, joints);
    return add(position, z, this.robot.tool.lengthM);
  }

  /** With the tool square to the table, in the posture of `near`. */
  jointsFor(tip: Vec3, near: Joints = this.robot.homeRad): Joints | undefined {
    const position = add(tip, this.up, this.robot.tool.lengthM);
    return this.kinematics.solve({ ...this.#toolAxes, position }, near);
  }

  #with(robot: R): Workcell<R> {
    const { table, kinematics, calibration } = this;
    return new Workcell({ robot, table, kinematics, calibration });
  }
}
