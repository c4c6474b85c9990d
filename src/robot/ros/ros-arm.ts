import { setTimeout } from "node:timers/promises";
import { at, Fault, InputError, messageOf } from "../../core/errors.ts";
import { type Joints, largestGap } from "../kinematics.ts";
import type { Arm, Trajectory } from "../rig.ts";
import { durationOf } from "../trajectory.ts";
import { DriverState } from "./driver-state.ts";
import { GOAL_TIME_TOLERANCE_S, GOAL_TOLERANCE_RAD, goalOf } from "./goal.ts";
import { type ActionClient, type GoalHandle, loadRclnodejs, type RosNode } from "./rclnodejs.ts";
import type { RosSettings } from "./settings.ts";

const POLL_MS = 5;
const ANSWER_TIMEOUT_MS = 2000;
const STANDSTILL_MS = 150;
const STANDSTILL_TIMEOUT_MS = 5000;
const RESULT_CODES = [
  "SUCCESSFUL",
  "INVALID_GOAL",
  "INVALID_JOINTS",
  "OLD_HEADER_TIMESTAMP",
  "PATH_TOLERANCE_VIOLATED",
  "GOAL_TOLERANCE_VIOLATED",
];

/** Polls until `isDone`; false when time ran out first. */
async function until(timeoutMs: number, isDone: () => boolean): Promise<boolean> {
  for (const deadline = performance.now() + timeoutMs; !isDone(); await setTimeout(POLL_MS)) {
    if (performance.now() > deadline) return false;
  }
  return true;
}

interface Motion {
  handle?: GoalHandle;
  cancelled?: boolean;
  /** Set once the controller has let go of the goal: null for success, else what went wrong. */
  failure?: string | null;
}

/** A UR5e behind Universal Robots' ROS 2 driver. It never calls a recovery service: a person does. */
export class RosArm implements Arm {
  readonly state: DriverState;
  readonly #settings: RosSettings;
  readonly #node: RosNode;
  readonly #client: ActionClient;
  readonly #shutdown: () => void;
  #motion: Motion | undefined;

  private constructor(
    settings: RosSettings,
    node: RosNode,
    state: DriverState,
    client: ActionClient,
    shutdown: () => void,
  ) {
    this.#settings = settings;
    this.#node = node;
    this.state = state;
    this.#client = client;
    this.#shutdown = shutdown;
  }

  /** Joins the ROS graph and waits for joint states. It sends nothing. */
  static async connect(settings: RosSettings): Promise<RosArm> {
    const ros = loadRclnodejs();
    const context = new ros.Context();
    await ros.init(context, []);
    let arm: RosArm;
    try {
      const node = new ros.Node(`soda_${process.pid}`, settings.namespace, context);
      const client = new ros.ActionClient(
        node,
        "control_msgs/action/FollowJointTrajectory",
        settings.action,
      );
      arm = new RosArm(settings, node, new DriverState(ros, node, settings), client, () =>
        ros.shutdown(context),
      );
      node.spin();
    } catch (error) {
      ros.shutdown(context);
      const advice =
        "check the names under `ros`; if a message type is missing, install UR's driver and run `npx generate-ros-messages`";
      throw new InputError(`cannot set up ROS (${messageOf(error).split("\n")[0]}); ${advice}`);
    }
    await until(settings.connectTimeoutS * 1000, () => arm.state.joints !== undefined);
    const problem = arm.state.jointsProblem();
    if (problem === undefined) return arm;
    arm.close();
    throw new Fault(problem);
  }

  /** Waits for the controller and for the latched status, and says what is still wrong. */
  async readiness(): Promise<string | undefined> {
    const { action, connectTimeoutS } = this.#settings;
    if (!(await this.#client.waitForServer(connectTimeoutS * 1000))) {
      return `no controller serves ${action}; set ros.action (from ROS 2 Lyrical it is joint_trajectory_controller/follow_joint_trajectory)`;
    }
    await until(connectTimeoutS * 1000, () => this.problem() === undefined);
    return this.problem();
  }

  /** Each running SODA publishes its steps, which shows one on another machine too. */
  stepPublisher(): (json: string) => void {
    const topic = this.#settings.stepTopic;
    if (this.#node.countPublishers(topic) > 0)
      throw new InputError(`another process publishes ${topic}, so it holds this robot`);
    const publisher = this.#node.createPublisher("std_msgs/msg/String", topic);
    return (data) => publisher.publish({ data });
  }

  problem(): string | undefined {
    return this.state.jointsProblem() ?? this.state.statusProblem();
  }

  joints(): Joints {
    if (!this.state.joints) throw new Fault("no joint states have arrived");
    return this.state.joints;
  }

  async follow(trajectory: Trajectory, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    // A second goal would pre-empt the first.
    if (this.#motion && this.#motion.failure === undefined)
      throw new Fault("the last motion has not ended");
    const goal = goalOf(trajectory, this.state.jointNames);
    const motion: Motion = (this.#motion = {});
    void this.#run(goal, motion);
    const isOver = (): boolean => {
      signal.throwIfAborted();
      return motion.failure !== undefined;
    };
    if (!(await until(ANSWER_TIMEOUT_MS, () => isOver() || motion.handle !== undefined))) {
      throw new Fault("the controller did not answer a goal; the driver may have gone");
    }

    // The speed slider stretches the controller's clock, so the deadline runs on that clock.
    const allowedS = durationOf(trajectory) + GOAL_TIME_TOLERANCE_S + 0.5;
    let [scaledS, pausedS, last] = [0, 0, performance.now()];
    await until(Infinity, () => {
      const elapsedS = (performance.now() - last) / 1000;
      last = performance.now();
      scaledS += elapsedS * this.state.speedScaling;
      pausedS = this.state.speedScaling < 0.005 ? pausedS + elapsedS : 0;
      if (isOver()) return true;
      if (scaledS > allowedS)
        throw new Fault(
          `missed deadline: a ${durationOf(trajectory).toFixed(1)} s motion has not ended`,
        );
      if (pausedS > this.#settings.maxPauseS)
        throw new Fault(
          `missed deadline: speed scaling has been 0 for ${this.#settings.maxPauseS} s`,
        );
      return false;
    });
    if (motion.failure) throw new Fault(motion.failure);

    // The result can overtake the joint states. The caller judges where the arm really is.
    const [endedAtMs, end] = [performance.now(), at(trajectory, trajectory.length - 1).positions];
    await until(
      500,
      () =>
        isOver() &&
        this.state.jointsAtMs > endedAtMs &&
        largestGap(this.joints(), end) < GOAL_TOLERANCE_RAD / 4,
    );
  }

  async halt(): Promise<void> {
    const motion = this.#motion;
    if (!motion || motion.failure === null) return;
    motion.cancelled = true;
    motion.handle?.cancelGoal().catch(() => {});
    const released = await until(ANSWER_TIMEOUT_MS, () => motion.failure !== undefined);
    const { state } = this;
    const since = performance.now();
    const isStill = (): boolean =>
      state.jointsAtMs - Math.max(state.movedAtMs, since) >= STANDSTILL_MS;
    await until(STANDSTILL_TIMEOUT_MS, () => isStill() || state.jointsProblem() !== undefined);
    if (!isStill())
      throw new Fault("standstill could not be confirmed; use the emergency stop if the arm moves");
    if (!released)
      throw new Fault("the controller did not confirm the cancel; stop the program on the pendant");
  }

  close(): void {
    this.#shutdown();
  }

  /** No feedback callback is given: rclnodejs never frees them. */
  async #run(goal: object, motion: Motion): Promise<void> {
    try {
      const handle = (motion.handle = await this.#client.sendGoal(goal));
      if (!handle.isAccepted())
        throw new Error(
          "the controller rejected the goal; is it active, with External Control running?",
        );
      // A halt came while the goal was still on its way.
      if (motion.cancelled) handle.cancelGoal().catch(() => {});
      const { error_code: code, error_string: text } = await handle.getResult();
      // A cancelled goal has code 0 too.
      const cause = handle.isCanceled()
        ? "was cancelled"
        : `failed with ${RESULT_CODES[-code] ?? code} ${text}`.trim();
      motion.failure = handle.isSucceeded() && code === 0 ? null : `the motion ${cause}`;
    } catch (error) {
      motion.failure = messageOf(error);
    }
  }
}
