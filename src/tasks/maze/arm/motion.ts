/** Where a run stored no joint angles, its actions go through the simulator again to give them. */

import { Judged, judge } from "../../../core/judged.ts";
import type { StepRecord } from "../../../core/rows.ts";
import type { Joints } from "../../../robot/kinematics.ts";
import type { Trajectory } from "../../../robot/rig.ts";
import { simulatedRig } from "../../../robot/rigs/open.ts";
import { durationOf, sample } from "../../../robot/trajectory.ts";
import { mazeStateOf, mazeWorld } from "../rules/world.ts";
import { ArmBody } from "./body.ts";
import type { MazeWorkcell } from "./table.ts";

export const SAMPLE_S = 0.05;

export class ArmMotion {
  readonly #body: ArmBody;
  readonly #followed: Trajectory[] = [];

  constructor(workcell: MazeWorkcell) {
    const rig = simulatedRig(workcell, false);
    const follow = rig.arm.follow.bind(rig.arm);
    rig.arm.follow = (trajectory, signal) => {
      this.#followed.push(trajectory);
      return follow(trajectory, signal);
    };
    this.#body = new ArmBody(workcell, rig);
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
