/** A run stores no joint angles, so its actions go through the simulator again to give them. */

import { Judged, judge } from "../../../core/judged.ts";
import type { StepRecord } from "../../../core/rows.ts";
import type { Joints } from "../../../robot/kinematics.ts";
import { simulatedRig } from "../../../robot/rigs/open.ts";
import type { Robot } from "../../../robot/robot.ts";
import { durationOf, sample, type Trajectory } from "../../../robot/trajectory.ts";
import { Workcell } from "../../../robot/workcell.ts";
import type { RunInfo } from "../../../runs/events.ts";
import { mazeStateOf, mazeWorld } from "../rules/world.ts";
import { ArmBody } from "./body.ts";
import { type ArmSettings, REAL_ARM_SPEED } from "./settings.ts";

export const SAMPLE_S = 0.05;

export class ArmMotion {
  readonly workcell: Workcell;
  readonly #body: ArmBody;
  readonly #followed: Trajectory[] = [];

  private constructor(workcell: Workcell) {
    const rig = simulatedRig(workcell, false);
    const follow = rig.arm.follow.bind(rig.arm);
    rig.arm.follow = (trajectory, signal) => {
      this.#followed.push(trajectory);
      return follow(trajectory, signal);
    };
    this.workcell = workcell;
    this.#body = new ArmBody(workcell, rig);
  }

  static of(run: RunInfo): ArmMotion | undefined {
    const { robot } = run as { robot?: Robot & { jointOrigins?: Workcell["calibration"] } };
    if (!robot) return undefined;
    const { speed = robot.ros ? REAL_ARM_SPEED : 1 } = run.settings as Partial<ArmSettings>;
    return new ArmMotion(new Workcell(robot, robot.jointOrigins).slowed(speed));
  }

  /** Travels to the start of the episode that `first` opens. */
  async reset(first: StepRecord): Promise<Joints[]> {
    await this.#body.halt();
    await this.#body.reset(mazeStateOf(first.state), new AbortController().signal, () => {});
    return this.#samples();
  }

  /** No samples where the action fits only a scene that perception had changed. */
  async act({ action }: StepRecord): Promise<Joints[]> {
    const state = await this.#body.observe();
    const answer = mazeWorld.parse(`Act: ${action}`, state);
    const judged = answer.rejection ?? judge(mazeWorld, state, answer.action);
    if (judged instanceof Judged) await this.#body.act(judged, new AbortController().signal);
    return this.#samples();
  }

  close(): Promise<void> {
    return this.#body.halt();
  }

  #samples(): Joints[] {
    return this.#followed
      .splice(0)
      .flatMap((trajectory) =>
        Array.from({ length: Math.ceil(durationOf(trajectory) / SAMPLE_S) }, (_, i) =>
          sample(trajectory, (i + 1) * SAMPLE_S),
        ),
      );
  }
}
