/** A gripper behind a ROS driver's `control_msgs/GripperCommand` action. */
import { Fault, InputError } from "../../core/errors.ts";
import type { Gripper } from "../rig.ts";
import { type RosLink, type SentGoal, until } from "../ros/link.ts";
import type { RosSettings } from "../ros/settings.ts";
import { modelOf, shareShut } from "./models.ts";
import { fingerJointOf, type GripperSettings } from "./settings.ts";

const ACTION_TYPE = "control_msgs/action/GripperCommand";
/** Shares of the stroke. The first is above the controller's usual goal tolerance. */
const [NEAR, STILL] = [0.04, 0.005];
const SETTLE_MS = 200;

export interface RosGraph {
  readonly link: RosLink;
  readonly ros: RosSettings;
}

/**
 * The action's result says nothing after the grasp, and the controller may report a stall before
 * the fingers have started. So everything is judged by where the joint states put the fingers.
 */
export class GripperCommand implements Gripper {
  readonly place: string;
  readonly #graph: RosGraph;
  readonly #settings: GripperSettings;
  readonly #joint: NonNullable<ReturnType<typeof fingerJointOf>>;
  readonly #openShare: number;
  /** From 0, wide open, to 1. */
  #share = Number.NaN;
  #heardAtMs = -Infinity;
  #movedAtMs = 0;

  private constructor(action: string, settings: GripperSettings, graph: RosGraph) {
    const joint = fingerJointOf(settings);
    if (!joint) throw new InputError("gripper.action needs joint and jointRange");
    this.place = action;
    this.#graph = graph;
    this.#settings = settings;
    this.#joint = joint;
    this.#openShare = shareShut(settings.openPosition);
    const [open, shut] = joint.range;
    graph.link.subscribe<{ name: string[]; position: ArrayLike<number | null> }>(
      "sensor_msgs/msg/JointState",
      "joint_states",
      "newest",
      ({ name, position }) =>
        this.#onShare(((position[name.indexOf(joint.name)] ?? Number.NaN) - open) / (shut - open)),
    );
  }

  /** Sends nothing. */
  static async open(
    action: string,
    settings: GripperSettings,
    graph: RosGraph,
  ): Promise<GripperCommand> {
    const gripper = new GripperCommand(action, settings, graph);
    const deadline = performance.now() + graph.ros.connectTimeoutS * 1000;
    if (!(await until(deadline - performance.now(), () => gripper.problem() === undefined)))
      throw new Fault(`no joint states name ${gripper.#joint.name}; set gripper.joint`);
    while (!(await graph.link.serves(ACTION_TYPE, action))) {
      if (await until(200, () => performance.now() > deadline))
        throw new Fault(`nothing serves ${action} as a GripperCommand; check gripper.action`);
    }
    return gripper;
  }

  problem(): string | undefined {
    return performance.now() - this.#heardAtMs > this.#graph.ros.jointStateMaxAgeS * 1000
      ? `the joint states of the gripper's ${this.#joint.name} are stale; its driver may have gone`
      : undefined;
  }

  /** The fingers are only ever sent open or shut, so anywhere between, something has stopped them. */
  holding(): boolean {
    return this.#share > this.#openShare + NEAR && this.#share < 1 - NEAR;
  }

  async grip(fingers: "open" | "closed", signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const { force, timeoutS } = this.#settings;
    const [open, shut] = this.#joint.range;
    const [leastN, mostN] = modelOf(this.#settings).forceN;
    const target = fingers === "open" ? this.#openShare : 1;
    const goal: SentGoal<{ stalled: boolean }> = this.#graph.link.send(ACTION_TYPE, this.place, {
      command: {
        position: open + (shut - open) * target,
        max_effort: leastN + ((mostN - leastN) * force) / 255,
      },
    });
    const verb = fingers === "open" ? "open" : "close";
    let endedAtMs = Infinity;
    const hasSettled = await until(timeoutS * 1000, () => {
      signal.throwIfAborted();
      const { end } = goal;
      if (!end) return false;
      // Unless it has `allow_stalling`, the controller aborts a goal that ends on an object.
      if (!(end.status === "succeeded" || (end.status === "aborted" && end.result.stalled)))
        throw new Fault(`the gripper's goal to ${verb} was ${end.status}`);
      endedAtMs = Math.min(endedAtMs, performance.now());
      return this.#heardAtMs - Math.max(endedAtMs, this.#movedAtMs) > SETTLE_MS;
    });
    if (!hasSettled) throw new Fault(`the gripper did not ${verb} within ${timeoutS} s`);
    if (fingers === "open" && Math.abs(this.#share - target) > NEAR)
      throw new Fault("the gripper's fingers hit something while opening, or did not move");
  }

  async close(): Promise<void> {}

  #onShare(share: number): void {
    if (!Number.isFinite(share)) return;
    this.#heardAtMs = performance.now();
    if (Math.abs(share - this.#share) < STILL) return;
    this.#share = share;
    this.#movedAtMs = this.#heardAtMs;
  }
}
