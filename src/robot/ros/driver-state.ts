import { type Joints, largestGap } from "../kinematics.ts";
import { JOINT_NAMES } from "../ur/kinematics.ts";
import type { RosLink } from "./link.ts";
import type { RosSettings } from "./settings.ts";

const [RUNNING, NORMAL, REDUCED] = [7, 1, 2];
const ROBOT_MODES = [
  "NO_CONTROLLER",
  "DISCONNECTED",
  "CONFIRM_SAFETY",
  "BOOTING",
  "POWER_OFF",
  "POWER_ON",
  "IDLE",
  "BACKDRIVE",
  "RUNNING",
  "UPDATING_FIRMWARE",
];
const SAFETY_MODES = [
  "NORMAL",
  "REDUCED",
  "PROTECTIVE_STOP",
  "RECOVERY",
  "SAFEGUARD_STOP",
  "SYSTEM_EMERGENCY_STOP",
  "ROBOT_EMERGENCY_STOP",
  "VIOLATION",
  "FAULT",
  "VALIDATE_JOINT_ID",
  "UNDEFINED_SAFETY_MODE",
  "AUTOMATIC_MODE_SAFEGUARD_STOP",
  "SYSTEM_THREE_POSITION_ENABLING_STOP",
];
/** Above an encoder's noise. */
const STILL_RAD = 2e-4;
const SCALING_MAX_AGE_MS = 1000;

/** What UR's ROS 2 driver last said. */
export class DriverState {
  readonly jointNames: readonly string[];
  readonly #settings: RosSettings;
  joints: Joints | undefined;
  jointsAtMs = -Infinity;
  /** When the joints last differed from where they are now. */
  movedAtMs = 0;
  #restingAt: Joints | undefined;
  #otherNames: readonly string[] = [];
  #scaling = { share: 1, atMs: -Infinity };
  #robotMode: number | undefined;
  #safetyMode: number | undefined;
  /** It starts as false without being sent, so silence means false. */
  #programRunning = false;

  constructor(link: RosLink, settings: RosSettings) {
    this.#settings = settings;
    this.jointNames = JOINT_NAMES.map((name) => settings.tfPrefix + name);
    const status = "io_and_status_controller";
    link.subscribe<{ name: string[]; position: ArrayLike<number> }>(
      "sensor_msgs/msg/JointState",
      "joint_states",
      "newest",
      ({ name, position }) => this.#onJoints(name, position),
    );
    link.subscribe<{ data: number }>(
      "std_msgs/msg/Float64",
      "speed_scaling_state_broadcaster/speed_scaling",
      "newest",
      ({ data: percent }) => {
        if (Number.isFinite(percent) && percent >= 0)
          this.#scaling = { share: Math.min(1, percent / 100), atMs: performance.now() };
      },
    );
    link.subscribe<{ data: boolean }>(
      "std_msgs/msg/Bool",
      `${status}/robot_program_running`,
      "latched",
      ({ data }) => (this.#programRunning = data),
    );
    link.subscribe<{ mode: number }>(
      "ur_dashboard_msgs/msg/RobotMode",
      `${status}/robot_mode`,
      "latched",
      ({ mode }) => (this.#robotMode = mode),
    );
    link.subscribe<{ mode: number }>(
      "ur_dashboard_msgs/msg/SafetyMode",
      `${status}/safety_mode`,
      "latched",
      ({ mode }) => (this.#safetyMode = mode),
    );
  }

  /** From 0 to 1. With no recent word it is 1, which gives the tightest deadline. */
  get speedScaling(): number {
    return performance.now() - this.#scaling.atMs < SCALING_MAX_AGE_MS ? this.#scaling.share : 1;
  }

  jointsProblem(): string | undefined {
    if (!this.joints) {
      return this.#otherNames.length === 0
        ? "no joint states have arrived; is UR's driver running, in the same ROS_DOMAIN_ID and under ros.namespace?"
        : `the joint states name ${this.#otherNames.slice(0, 3).join(", ")}, not ${this.jointNames[0]}; set ros.tfPrefix`;
    }
    const ageS = (performance.now() - this.jointsAtMs) / 1000;
    return ageS > this.#settings.jointStateMaxAgeS
      ? `the joint states are stale (${ageS.toFixed(2)} s old); the driver may have gone`
      : undefined;
  }

  statusProblem(): string | undefined {
    const [robot, safety] = [this.#robotMode, this.#safetyMode];
    // The mock reports no status, so its checks are off. They must never be off for a real arm.
    if (this.#settings.mockHardware)
      return robot === RUNNING
        ? "ros.mockHardware is set, but a real controller is running"
        : undefined;
    if (robot === undefined || safety === undefined)
      return "the driver reports no robot or safety mode; for mock hardware, set ros.mockHardware";
    if (safety !== NORMAL && safety !== REDUCED) {
      const advice =
        "stop the program on the pendant before clearing it, or the old motion may resume";
      return `the safety mode is ${SAFETY_MODES[safety - 1] ?? safety}; ${advice}`;
    }
    if (robot !== RUNNING)
      return `the robot mode is ${ROBOT_MODES[robot + 1] ?? robot}; power it on and release the brakes`;
    return this.#programRunning
      ? undefined
      : "the External Control program is not running; start it on the pendant";
  }

  /** The order varies, and other devices publish here too. */
  #onJoints(names: readonly string[], positions: ArrayLike<number>): void {
    const joints = this.jointNames.map((name) => positions[names.indexOf(name)] ?? Number.NaN);
    if (!joints.every(Number.isFinite)) {
      this.#otherNames = names;
      return;
    }
    this.joints = joints;
    this.jointsAtMs = performance.now();
    if (this.#restingAt && largestGap(joints, this.#restingAt) < STILL_RAD) return;
    this.#restingAt = joints;
    this.movedAtMs = this.jointsAtMs;
  }
}
