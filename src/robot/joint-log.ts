import type { Joints } from "./kinematics.ts";
import type { Arm } from "./rig.ts";

export const JOINTS_LOG = "joints.jsonl";
const POLL_MS = 20;

/** A row of `joints.jsonl`, to which the runner adds `episode`. */
export interface JointRow {
  /** Since the episode began, on the rig's clock. */
  readonly timeS: number;
  /** 0 on the way to the episode's start, then n during the nth action that is carried out. */
  readonly act: number;
  readonly positions: Joints;
}

const rounded = (value: number, digits: number): number => Number(value.toFixed(digits));

/** An arm's measured joints, for as long as it moves. */
export class JointLog {
  act = 0;
  /** The arm to move, so that its motions are logged. */
  readonly arm: Arm;
  #rows: JointRow[] = [];
  #sinceMs = 0;
  /** Runs from a motion's start to its end or, where it fails, to the standstill after it. */
  #polling: NodeJS.Timeout | undefined;

  constructor(arm: Arm) {
    this.arm = arm.onSample ? arm : this.#polled(arm);
    this.take();
  }

  /** The rows of the episode that has just ended. */
  take(): JointRow[] {
    this.act = 0;
    this.#sinceMs = performance.now();
    this.arm.onSample?.((timeS, joints) => this.#add(timeS, joints));
    return this.#rows.splice(0);
  }

  #add(timeS: number, joints: Joints): void {
    const positions = Array.from(joints, (angle) => rounded(angle, 6));
    this.#rows.push({ timeS: rounded(timeS, 4), act: this.act, positions });
  }

  #polled(arm: Arm): Arm {
    const poll = (): void => {
      try {
        this.#add((performance.now() - this.#sinceMs) / 1000, arm.joints());
      } catch {
        // A timer has nobody to tell. The motion reads the joints too, and fails on them.
      }
    };
    const stop = (): void => {
      if (this.#polling) poll();
      clearInterval(this.#polling);
      this.#polling = undefined;
    };
    return {
      problem: () => arm.problem?.(),
      joints: () => arm.joints(),
      follow: async (trajectory, signal) => {
        poll();
        this.#polling ??= setInterval(poll, POLL_MS).unref();
        await arm.follow(trajectory, signal);
        stop();
      },
      async halt() {
        try {
          await arm.halt();
        } finally {
          stop();
        }
      },
    };
  }
}
