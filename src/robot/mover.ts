import { Fault } from "../core/errors.ts";
import { add, separation, type Vec3 } from "./geometry.ts";
import { largestGap } from "./kinematics.ts";
import type { Rig, Trajectory, Watched } from "./rig.ts";
import { durationOf, planJointMove, planLine } from "./trajectory.ts";
import type { Workcell } from "./workcell.ts";

const ARRIVAL_TOLERANCE_M = 0.001;
const SAME_POSE_RAD = 0.01;

/** Single motions. Each is sent only if nothing is wrong, and counts only once it is measured. */
export class Mover {
  readonly #workcell: Workcell;
  readonly #rig: Rig;
  readonly #sensor: Watched | undefined;
  /** What the fingers should feel. Undefined while they move, or before the first grip. */
  #shouldHold: boolean | undefined;

  constructor(workcell: Workcell, rig: Rig, sensor: Watched | undefined) {
    this.#sensor = sensor;
    this.#workcell = workcell;
    this.#rig = rig;
  }

  problem(): string | undefined {
    const { arm, gripper } = this.#rig;
    const lost =
      this.#shouldHold === true && !gripper.holding()
        ? "the gripper has dropped the object"
        : undefined;
    return arm.problem?.() ?? gripper.problem?.() ?? lost ?? this.#sensor?.problem?.();
  }

  check(): void {
    const problem = this.problem();
    if (problem !== undefined) throw new Fault(problem);
  }

  /** Takes whatever the fingers hold now as right: a person may have taken the object out. */
  acceptGrip(): boolean {
    this.#shouldHold = this.#rig.gripper.holding();
    return this.#shouldHold;
  }

  tip(): Vec3 {
    return this.#workcell.tipOf(this.#rig.arm.joints());
  }

  isHome(): boolean {
    return largestGap(this.#rig.arm.joints(), this.#workcell.homeRad) < SAME_POSE_RAD;
  }

  /** Whether the tool points at the table, over it, in the configuration that straight lines keep. */
  isAtWork(): boolean {
    const upright = this.#workcell.jointsFor(this.tip());
    return (
      upright !== undefined &&
      this.#workcell.isOverTable(this.tip()) &&
      largestGap(upright, this.#rig.arm.joints()) < SAME_POSE_RAD
    );
  }

  /** Straight up to the height of travel, unless the fingertips are above it. */
  rise(signal: AbortSignal): Promise<number> {
    const workcell = this.#workcell;
    const belowM = Math.max(0, workcell.table.travelM - workcell.heightOf(this.tip()));
    return this.line(add(this.tip(), workcell.up, belowM), signal);
  }

  async home(signal: AbortSignal): Promise<void> {
    const workcell = this.#workcell;
    const { homeRad } = workcell;
    if (this.isAtWork()) {
      await this.rise(signal);
      await this.line(workcell.tipOf(homeRad), signal);
      return;
    }
    const swing = planJointMove(workcell, this.#rig.arm.joints(), homeRad);
    if (
      swing.some(
        ({ positions }) =>
          !workcell.linksClear(positions) ||
          workcell.heightOf(workcell.tipOf(positions)) < workcell.table.travelM,
      )
    ) {
      throw new Fault(
        "from this pose the way home passes too near the table; raise the arm with freedrive and start again",
      );
    }
    await this.#follow(swing, workcell.tipOf(homeRad), signal);
  }

  async grip(fingers: "open" | "closed", signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    this.check();
    this.#shouldHold = undefined;
    await this.#rig.gripper.grip(fingers, signal);
    if (this.acceptGrip() === (fingers === "closed")) return;
    throw new Fault(
      fingers === "closed"
        ? "the gripper closed on nothing"
        : "the gripper holds something when it should be empty",
    );
  }

  /** Resolves to the planned duration in seconds. */
  line(tip: Vec3, signal: AbortSignal): Promise<number> {
    return this.#follow(planLine(this.#workcell, this.#rig.arm.joints(), tip), tip, signal);
  }

  async #follow(trajectory: Trajectory, tip: Vec3, signal: AbortSignal): Promise<number> {
    signal.throwIfAborted();
    this.check();
    if (trajectory.length > 1) await this.#rig.arm.follow(trajectory, signal);
    this.check();
    const missM = separation(this.tip(), tip);
    if (!(missM <= ARRIVAL_TOLERANCE_M))
      throw new Fault(`the arm stopped ${(missM * 1000).toFixed(1)} mm from where it was sent`);
    return durationOf(trajectory);
  }
}
