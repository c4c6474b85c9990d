import { Fault } from "../../errors.ts";
import type { ActReport, Body } from "../../loop/contracts.ts";
import type { Judged } from "../../loop/judged.ts";
import { sameCell, spellCell } from "../../worlds/maze/grid.ts";
import type { MazeAction, MazeState } from "../../worlds/maze/rules.ts";
import { mazeWorld } from "../../worlds/maze/world.ts";
import { VirtualBody } from "../virtual.ts";
import { add, separation, type Vec3 } from "./geometry.ts";
import type { Rig } from "./rig.ts";
import { durationOf, planLine } from "./trajectory.ts";
import type { Workcell } from "./workcell.ts";

const ARRIVAL_TOLERANCE_M = 0.001;

/** Carries out maze actions on a rig, and believes each only once the rig's senses confirm it. */
export class ArmBody implements Body<MazeState, MazeAction> {
  readonly #workcell: Workcell;
  readonly #rig: Rig;
  readonly #belief = new VirtualBody(mazeWorld);

  constructor(workcell: Workcell, rig: Rig) {
    this.#workcell = workcell;
    this.#rig = rig;
  }

  /** Goes up, across and down, above the obstacles. */
  async reset(start: MazeState, signal: AbortSignal): Promise<void> {
    const workcell = this.#workcell;
    const { carryM, travelM } = workcell.robot.heights;
    await this.#rig.prepare(start, signal);
    const tip = workcell.tipOf(this.#rig.joints());
    await this.#moveTo(
      add(tip, workcell.up, Math.max(0, travelM - workcell.heightOf(tip))),
      signal,
    );
    await this.#moveTo(workcell.pointAbove(start.arm, travelM), signal);
    await this.#rig.grip("open", signal);
    await this.#moveTo(workcell.pointAbove(start.arm, carryM), signal);
    await this.#belief.reset(start);
  }

  async observe(): Promise<MazeState> {
    const state = await this.#belief.observe();
    const cell = this.#workcell.cellUnder(this.#workcell.tipOf(this.#rig.joints()));
    if (!sameCell(cell, state.arm)) {
      throw new Fault(`the arm is on ${spellCell(cell)}, not on ${spellCell(state.arm)}`);
    }
    this.#expectHolding(state.holding, "the gripper has lost the object");
    return state;
  }

  async act(judged: Judged<MazeState, MazeAction>, signal: AbortSignal): Promise<ActReport> {
    if (judged.state !== (await this.observe())) {
      throw new Fault("the action was judged on another state");
    }
    const { kind, cell } = judged.action;
    const { heights, limits } = this.#workcell.robot;
    let motionS = 0;
    if (kind !== "move") {
      motionS += await this.#moveTo(this.#workcell.pointAbove(cell, heights.graspM), signal);
      await this.#rig.grip(kind === "pick" ? "closed" : "open", signal);
      this.#expectHolding(kind === "pick", "the gripper closed on nothing");
      motionS += limits.gripperS;
    }
    motionS += await this.#moveTo(this.#workcell.pointAbove(cell, heights.carryM), signal);
    await this.#belief.act(judged);
    return { motionS: Number(motionS.toFixed(3)) };
  }

  halt(): Promise<void> {
    return this.#rig.halt();
  }

  #expectHolding(expected: boolean, whenEmpty: string): void {
    if (this.#rig.holding() === expected) return;
    throw new Fault(expected ? whenEmpty : "the gripper holds something when it should be empty");
  }

  /** Resolves to the planned duration in seconds. */
  async #moveTo(tip: Vec3, signal: AbortSignal): Promise<number> {
    const trajectory = planLine(this.#workcell, this.#rig.joints(), tip);
    if (trajectory.length > 1) await this.#rig.follow(trajectory, signal);
    const missM = separation(this.#workcell.tipOf(this.#rig.joints()), tip);
    if (!(missM <= ARRIVAL_TOLERANCE_M)) {
      throw new Fault(`the arm stopped ${(missM * 1000).toFixed(1)} mm from where it was sent`);
    }
    return durationOf(trajectory);
  }
}
