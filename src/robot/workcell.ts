import type { Cell } from "../tasks/maze/rules/grid.ts";
import { type Calibration, calibratedFlange, calibratedJoints } from "./calibration.ts";
import { add, cross, dot, type Pose, scale, unit, type Vec3 } from "./geometry.ts";
import {
  type Configuration,
  configurationOf,
  flangePose,
  type Joints,
  solveJoints,
} from "./kinematics.ts";
import type { Robot } from "./robot.ts";

/** Generous for the housings of a UR5e's elbow and wrist. */
const LINK_RADIUS_M = 0.075;

/** An arm at its table. Positions are of the fingertips, in the arm's `base` frame. */
export class Workcell {
  readonly robot: Robot;
  readonly calibration: Calibration | undefined;
  /** The table's normal. The tool always points the other way. */
  readonly up: Vec3;
  /** The file's home pose, with the tool set exactly square to the table. */
  readonly homeRad: Joints;
  readonly #axes: Omit<Pose, "position">;
  readonly #configuration: Configuration;

  constructor(robot: Robot, calibration?: Calibration) {
    this.calibration = calibration;
    this.robot = robot;
    this.up = unit(cross(robot.grid.rowStepM, robot.grid.colStepM));
    const [x, z] = [unit(robot.grid.colStepM), scale(this.up, -1)];
    this.#axes = { x, y: cross(z, x), z };
    this.#configuration = configurationOf(robot.homeRad);
    this.homeRad = this.jointsFor(this.tipOf(robot.homeRad)) ?? robot.homeRad;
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

  isOverTable(point: Vec3): boolean {
    const [row, col] = this.cellUnder(point);
    return row >= 0 && row < this.robot.grid.rows && col >= 0 && col < this.robot.grid.cols;
  }

  /** Whether the elbow and the wrist joints clear the obstacles' tops. */
  linksClear(joints: Joints): boolean {
    const lowestM = this.robot.obstacle.heightM + LINK_RADIUS_M;
    return [2, 3, 4, 5].every(
      (links) => this.heightOf(flangePose(joints, links).position) >= lowestM,
    );
  }

  /** The same cell with its motions taking `1 / share` times as long. */
  slowed(share: number): Workcell {
    const { limits } = this.robot;
    const slower = {
      ...limits,
      toolSpeedMPerS: limits.toolSpeedMPerS * share,
      jointSpeedRadPerS: limits.jointSpeedRadPerS * share,
      jointAccelerationRadPerS2: limits.jointAccelerationRadPerS2 * share ** 2,
    };
    return new Workcell({ ...this.robot, limits: slower }, this.calibration);
  }

  /** The base, each joint's origin and the tip, for drawing. */
  outlineOf(joints: Joints): Vec3[] {
    const origins = joints.map((_, i) => flangePose(joints, i + 1).position);
    return [[0, 0, 0], ...origins, this.tipOf(joints)];
  }

  tipOf(joints: Joints): Vec3 {
    const { position, z } = this.calibration
      ? calibratedFlange(this.calibration, joints)
      : flangePose(joints);
    return add(position, z, this.robot.tool.lengthM);
  }

  /** In the home pose's configuration, which the arm never leaves. */
  jointsFor(tip: Vec3, near: Joints = this.robot.homeRad): Joints | undefined {
    const position = add(tip, this.up, this.robot.tool.lengthM);
    const flange = { ...this.#axes, position };
    return this.calibration
      ? calibratedJoints(this.calibration, flange, this.#configuration, near)
      : solveJoints(flange, this.#configuration, near);
  }
}
