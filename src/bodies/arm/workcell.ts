import type { Cell } from "../../worlds/maze/grid.ts";
import { add, cross, dot, type Pose, scale, unit, type Vec3 } from "./geometry.ts";
import {
  type Configuration,
  configurationOf,
  flangePose,
  type Joints,
  solveJoints,
} from "./kinematics.ts";
import type { Robot } from "./robot.ts";

/** An arm at its table. Positions are of the fingertips, in the arm's `base` frame. */
export class Workcell {
  readonly robot: Robot;
  /** The table's normal. The tool always points the other way. */
  readonly up: Vec3;
  readonly #axes: Omit<Pose, "position">;
  readonly #configuration: Configuration;

  constructor(robot: Robot) {
    this.robot = robot;
    this.up = unit(cross(robot.grid.rowStepM, robot.grid.colStepM));
    const [x, z] = [unit(robot.grid.colStepM), scale(this.up, -1)];
    this.#axes = { x, y: cross(z, x), z };
    this.#configuration = configurationOf(robot.homeRad);
  }

  pointAbove([row, col]: Cell, heightM: number): Vec3 {
    const { originM, rowStepM, colStepM } = this.robot.grid;
    return add(add(add(originM, rowStepM, row), colStepM, col), this.up, heightM);
  }

  heightOf(point: Vec3): number {
    return dot(add(point, this.robot.grid.originM, -1), this.up);
  }

  /** The cell nearest to a point, on the table or not. */
  cellUnder(point: Vec3): Cell {
    const { originM, rowStepM, colStepM } = this.robot.grid;
    const along = (step: Vec3, other: Vec3): number => {
      const across = cross(other, this.up);
      return Math.round(dot(add(point, originM, -1), across) / dot(step, across)) + 0;
    };
    return [along(rowStepM, colStepM), along(colStepM, rowStepM)];
  }

  tipOf(joints: Joints): Vec3 {
    const { position, z } = flangePose(joints);
    return add(position, z, this.robot.tool.lengthM);
  }

  /** In the home pose's configuration, which the arm never leaves. */
  jointsFor(tip: Vec3, near: Joints = this.robot.homeRad): Joints | undefined {
    const position = add(tip, this.up, this.robot.tool.lengthM);
    return solveJoints({ ...this.#axes, position }, this.#configuration, near);
  }
}
