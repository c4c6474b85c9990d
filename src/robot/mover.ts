import { at, Fault } from "../core/errors.ts";
import { add, separation, type Vec3 } from "./geometry.ts";
import { type Joints, largestGap } from "./kinematics.ts";
import type { Rig, Trajectory, Watched } from "./rig.ts";
import { Tabletop } from "./tabletop.ts";
import { durationOf, endOf, pathOf, planLine } from "./trajectory.ts";
import { nearestHome, type WayHome } from "./way-home.ts";
import type { Workcell } from "./workcell.ts";

const ARRIVAL_TOLERANCE_M = 0.001;
const SAME_POSE_RAD = 0.01;
/** A planned motion may start this far from the measured joints. The margin covers that. */
const SAME_START_RAD = 0.003;

/** A line is planned for one workcell, and a simulated arm follows the same ones again and again. */
const CLEAR_LINES = new WeakSet<Trajectory>();

/**
 * Single motions. Each is sent only if nothing is wrong and it touches nothing, and counts only
 * once it is measured.
 */
export class Mover {
  readonly tabletop: Tabletop;
  /** As the robot file has it. */
  readonly #filed: Workcell;
  /** The same, homed at the turn of each joint at which the arm now works. */
  #workcell: Workcell;
  readonly #rig: Rig;
  readonly #sensor: Watched | undefined;
  /** What the fingers should feel. Undefined while they move, or before the first grip. */
  #shouldHold: boolean | undefined;
  #measured: { readonly joints: Joints; readonly tip: Vec3 } | undefined;

  constructor(workcell: Workcell, rig: Rig, sensor: Watched | undefined) {
    this.tabletop = new Tabletop(workcell.robot, workcell.tableInBase);
    this.#filed = this.#workcell = workcell;
    this.#rig = rig;
    this.#sensor = sensor;
  }

  get homeRad(): Joints {
    return this.#workcell.homeRad;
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
    if (!this.#shouldHold) this.tabletop.forgetHeld();
    return this.#shouldHold;
  }

  /** A copy, since a rig may write into the array that it gives. */
  joints(): Joints {
    const joints = [...this.#rig.arm.joints()];
    if (joints.length !== this.homeRad.length || !joints.every(Number.isFinite))
      throw new Fault(
        `the rig ${this.#filed.robot.driver} did not give ${this.homeRad.length} joint angles`,
      );
    return joints;
  }

  tip(): Vec3 {
    const joints = this.joints();
    if (!this.#measured || largestGap(joints, this.#measured.joints) > 0)
      this.#measured = { joints, tip: this.#workcell.tipOf(joints) };
    return this.#measured.tip;
  }

  isHome(): boolean {
    return largestGap(this.joints(), this.homeRad) < SAME_POSE_RAD;
  }

  /**
   * Whether the tool points at the table, over it, in the posture that straight lines keep. An arm
   * that does so with a joint whole turns from the robot file's angle works on from there.
   */
  isAtWork(): boolean {
    const [joints, tip] = [this.joints(), this.tip()];
    const isUpright = (workcell: Workcell): boolean => {
      const upright = workcell.jointsFor(tip);
      return upright !== undefined && largestGap(upright, joints) < SAME_POSE_RAD;
    };
    if (!this.#workcell.isOverTable(tip)) return false;
    if (isUpright(this.#workcell)) return true;
    const turned = this.#filed.homedAt(nearestHome(this.#filed, joints));
    if (!isUpright(turned)) return false;
    this.#workcell = turned;
    return true;
  }

  /** Resolves to the planned duration in seconds. */
  line(tip: Vec3, signal: AbortSignal): Promise<number> {
    return this.#line(tip, this.tabletop.touchOn(this.tip(), tip), signal);
  }

  /** Straight up, unless the fingertips are higher. A tool that rises meets nothing on the table. */
  rise(heightM: number, signal: AbortSignal): Promise<number> {
    const workcell = this.#workcell;
    const belowM = Math.max(0, heightM - workcell.heightOf(this.tip()));
    return this.#line(add(this.tip(), workcell.up, belowM), undefined, signal);
  }

  /** From a pose at work. */
  async home(signal: AbortSignal): Promise<void> {
    await this.rise(this.#workcell.table.travelM, signal);
    await this.line(this.#workcell.tipOf(this.homeRad), signal);
  }

  async swing({ workcell, motions }: WayHome, signal: AbortSignal): Promise<void> {
    this.#workcell = workcell;
    for (const motion of motions) {
      if (largestGap(this.joints(), at(motion, 0).positions) > SAME_START_RAD)
        throw new Fault("the arm was moved after its way home was planned");
      await this.#follow(motion, workcell.tipOf(endOf(motion)), signal);
    }
  }

  async grip(fingers: "open" | "closed", signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    this.check();
    this.#shouldHold = undefined;
    await this.#rig.gripper.grip(fingers, signal);
    this.tabletop[fingers === "open" ? "open" : "close"](this.tip());
    if (this.acceptGrip() === (fingers === "closed")) return;
    throw new Fault(
      fingers === "closed"
        ? "the gripper closed on nothing"
        : "the gripper holds something when it should be empty",
    );
  }

  /** `toolTouch` is what the tool would hit on the table. */
  async #line(tip: Vec3, toolTouch: string | undefined, signal: AbortSignal): Promise<number> {
    const line = planLine(this.#workcell, this.joints(), tip);
    const touch =
      toolTouch ??
      (CLEAR_LINES.has(line)
        ? undefined
        : this.#workcell.clearance.touchOn(pathOf(line), "working"));
    if (touch) throw new Fault(`a motion was not sent, because it would bring ${touch}`);
    CLEAR_LINES.add(line);
    return this.#follow(line, tip, signal);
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
