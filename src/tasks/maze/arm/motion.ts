/** A run stores no joint angles, so its actions go through the simulator again to give them. */

import { Judged, judge } from "../../../core/judged.ts";
import type { StepRecord } from "../../../core/rows.ts";
import type { Joints } from "../../../robot/kinematics.ts";
import type { Trajectory } from "../../../robot/rig.ts";
import { simulatedRig } from "../../../robot/rigs/open.ts";
import { BUILT_IN_DRIVERS, workcellOf } from "../../../robot/robot-file.ts";
import { durationOf, sample } from "../../../robot/trajectory.ts";
import type { JointOrigins } from "../../../robot/ur/kinematics.ts";
import type { RunInfo } from "../../../runs/events.ts";
import { mazeStateOf, mazeWorld } from "../rules/world.ts";
import { ArmBody } from "./body.ts";
import { MAZE_TABLE, type MazeRobot, type MazeWorkcell } from "./table.ts";

export const SAMPLE_S = 0.05;

export class ArmMotion {
  readonly workcell: MazeWorkcell;
  readonly #body: ArmBody;
  readonly #followed: Trajectory[] = [];

  private constructor(workcell: MazeWorkcell) {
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
    const { robot } = run as { robot?: MazeRobot & { jointOrigins?: JointOrigins } };
    if (!robot) return undefined;
    // Its limits were stored at the run's speed.
    return new ArmMotion(workcellOf(robot, MAZE_TABLE, BUILT_IN_DRIVERS, robot.jointOrigins));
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
