import { setTimeout } from "node:timers/promises";
import { at, Fault } from "../../core/errors.ts";
import { type Joints, largestGap } from "../kinematics.ts";
import type { Arm, Trajectory } from "../rig.ts";
import { durationOf } from "../trajectory.ts";
import {
  type Controller,
  type ControllerState,
  chooseController,
  listingServiceOf,
} from "./controller.ts";
import { DriverState } from "./driver-state.ts";
import {
  failureOf,
  GOAL_TIME_TOLERANCE_S,
  GOAL_TOLERANCE_RAD,
  goalOf,
  type TrajectoryResult,
} from "./goal.ts";
import { ANSWER_TIMEOUT_MS, type RosLink, type SentGoal, until } from "./link.ts";
import type { RosSettings } from "./settings.ts";

const ACTION_TYPE = "control_msgs/action/FollowJointTrajectory";
const ASK_AGAIN_MS = 200;
const STANDSTILL_MS = 150;
const STANDSTILL_TIMEOUT_MS = 5000;

/** An arm behind Universal Robots' ROS 2 driver. It never calls a recovery service: a person does. */
export class RosArm implements Arm {
  readonly state: DriverState;
  /** As `readiness` last found it. */
  controller: Controller;
  readonly #link: RosLink;
  readonly #settings: RosSettings;
  #motion: SentGoal<TrajectoryResult> | undefined;

  private constructor(link: RosLink, settings: RosSettings) {
    this.#link = link;
    this.#settings = settings;
    this.state = new DriverState(link, settings);
    this.controller = { action: settings.action };
  }

  /** Waits for joint states. It sends nothing. */
  static async find(link: RosLink, settings: RosSettings): Promise<RosArm> {
    const arm = new RosArm(link, settings);
    await until(
      settings.connectTimeoutS * 1000,
      () => arm.state.joints !== undefined || link.problem() !== undefined,
    );
    const problem = link.problem() ?? arm.state.jointsProblem();
    if (problem !== undefined) throw new Fault(problem);
    return arm;
  }

  /** Waits for the latched status and for the controller, and says what is still wrong. */
  async readiness(): Promise<string | undefined> {
    const deadline = performance.now() + this.#settings.connectTimeoutS * 1000;
    for (; ; await setTimeout(ASK_AGAIN_MS)) {
      // The status goes first: the driver deactivates the controller while the program is stopped.
      const problem = this.problem() ?? (await this.#findController()) ?? this.problem();
      if (problem === undefined || performance.now() > deadline) return problem;
    }
  }

  problem(): string | undefined {
    return this.#link.problem() ?? this.state.jointsProblem() ?? this.state.statusProblem();
  }

  joints(): Joints {
    if (!this.state.joints) throw new Fault("no joint states have arrived");
    return this.state.joints;
  }

  async follow(trajectory: Trajectory, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    // A second goal would pre-empt the first.
    if (this.#motion && !this.#motion.end) throw new Fault("the last motion has not ended");
    const goal = goalOf(trajectory, this.state.jointNames, this.#settings.servoLagS);
    const motion = (this.#motion = this.#link.send(ACTION_TYPE, this.controller.action, goal));
    const isOver = (): boolean => {
      signal.throwIfAborted();
      return motion.end !== undefined;
    };
    if (!(await until(ANSWER_TIMEOUT_MS, () => isOver() || motion.isAccepted))) {
      throw new Fault(
        "the controller did not take the goal; it may be inactive, or the driver may have gone",
      );
    }
    await this.#waitFor(isOver, durationOf(trajectory));
    const failure = motion.end && failureOf(motion.end);
    if (failure) throw new Fault(failure);

    // The result can overtake the joint states. The caller judges where the arm really is.
    const [endedAtMs, end] = [performance.now(), at(trajectory, trajectory.length - 1).positions];
    const isThere = (): boolean =>
      this.state.jointsAtMs > endedAtMs && largestGap(this.joints(), end) < GOAL_TOLERANCE_RAD / 4;
    await until(ANSWER_TIMEOUT_MS, () => isOver() && (isThere() || this.#isStill(endedAtMs)));
  }

  async halt(): Promise<void> {
    const motion = this.#motion;
    if (!motion || motion.end?.status === "succeeded") return;
    if (!motion.end) motion.cancel();
    const released = await until(ANSWER_TIMEOUT_MS, () => motion.end !== undefined);
    const since = performance.now();
    await until(
      STANDSTILL_TIMEOUT_MS,
      () => this.#isStill(since) || this.state.jointsProblem() !== undefined,
    );
    if (!this.#isStill(since)) {
      const fate = released ? "" : ", and the controller may finish its motion";
      throw new Fault(
        `standstill could not be confirmed${fate}; use the emergency stop if the arm moves`,
      );
    }
    if (!released)
      throw new Fault("the controller did not confirm the cancel; stop the program on the pendant");
  }

  /** Whether joint states from after `sinceMs` show the arm at rest. */
  #isStill(sinceMs: number): boolean {
    const { jointsAtMs, movedAtMs } = this.state;
    return jointsAtMs - Math.max(movedAtMs, sinceMs) >= STANDSTILL_MS;
  }

  async #findController(): Promise<string | undefined> {
    const listing = await this.#link.call<{ controller: ControllerState[] }>(
      "controller_manager_msgs/srv/ListControllers",
      listingServiceOf(this.#settings.action),
    );
    const loaded = listing?.controller ?? [];
    const { action, problem } = (this.controller = chooseController(this.#settings, loaded));
    if (problem !== undefined || (await this.#link.serves(ACTION_TYPE, action))) return problem;
    const names = loaded.map(({ name }) => name).join(", ");
    return `no controller serves ${action}; set ros.action${names && ` (loaded: ${names})`}`;
  }

  /** The speed slider stretches the controller's clock, so the deadline runs on that clock. */
  async #waitFor(isOver: () => boolean, durationS: number): Promise<void> {
    const { maxPauseS } = this.#settings;
    let [scaledS, pausedS, last] = [0, 0, performance.now()];
    await until(Infinity, () => {
      const elapsedS = (performance.now() - last) / 1000;
      last = performance.now();
      scaledS += elapsedS * this.state.speedScaling;
      pausedS = this.state.speedScaling < 0.005 ? pausedS + elapsedS : 0;
      if (isOver()) return true;
      if (scaledS > durationS + GOAL_TIME_TOLERANCE_S + 0.5)
        throw new Fault(`missed deadline: a ${durationS.toFixed(1)} s motion has not ended`);
      if (pausedS > maxPauseS)
        throw new Fault(`missed deadline: speed scaling has been 0 for ${maxPauseS} s`);
      return false;
    });
  }
}
