import type { ActResult, Body } from "../../../core/contracts.ts";
import { Fault } from "../../../core/errors.ts";
import type { Judged } from "../../../core/judged.ts";
import { Mover } from "../../../robot/mover.ts";
import type { Rig } from "../../../robot/rig.ts";
import type { Workcell } from "../../../robot/workcell.ts";
import { type Cell, sameCell, spellCell } from "../rules/grid.ts";
import type { MazeAction, MazeState } from "../rules/rules.ts";
import { mazeWorld } from "../rules/world.ts";
import { withScene } from "./scene.ts";

const WATCH_INTERVAL_MS = 20;

/** Carries out maze actions on a rig, and believes each only once the rig's senses confirm it. */
export class ArmBody implements Body<MazeState, MazeAction> {
  readonly #workcell: Workcell;
  readonly #rig: Rig;
  readonly #mover: Mover;
  #state: MazeState | undefined;
  /** Where an object still in hand is put back. */
  #pickedAt: Cell = [0, 0];
  #watch: NodeJS.Timeout | undefined;
  /** The cell that the fingers are entering, and the way to call that off. */
  #entering: { readonly cell: Cell; readonly cancel: AbortController } | undefined;

  constructor(workcell: Workcell, rig: Rig) {
    this.#workcell = workcell;
    this.#rig = rig;
    this.#mover = new Mover(workcell, rig);
  }

  /** Clears the table, waits for the next layout, then goes across and down to its start. */
  async reset(start: MazeState, signal: AbortSignal, alarm: (fault: Fault) => void): Promise<void> {
    const { carryM, travelM } = this.#workcell.robot.heights;
    if (!this.#mover.isHome() || this.#rig.gripper.holding()) await this.#goHome(signal, alarm);
    await this.#rig.confirm(
      `Lay out the table like this, with the object on ${spellCell(start.object)}:\n${mazeWorld.draw(start)}\n` +
        `Then stand clear. The arm will go down to ${spellCell(start.arm)} and start the trial.`,
      signal,
    );
    this.#engage(alarm);
    if (!this.#mover.isHome())
      throw new Fault("the arm was moved while the table was being laid out");
    this.#state = withScene(start, this.#rig.perception?.scene());
    await this.#mover.grip("open", signal);
    await this.#mover.over(start.arm, travelM, signal);
    await this.#descend(start.arm, carryM, signal);
  }

  async observe(): Promise<MazeState> {
    if (!this.#state) throw new Fault("the body was observed before its reset");
    this.#mover.check();
    const state = (this.#state = withScene(this.#state, this.#rig.perception?.scene()));
    const cell = this.#workcell.cellUnder(this.#mover.tip());
    if (!sameCell(cell, state.arm))
      throw new Fault(`the arm is on ${spellCell(cell)}, not on ${spellCell(state.arm)}`);
    return state;
  }

  async act(judged: Judged<MazeState, MazeAction>, signal: AbortSignal): Promise<ActResult> {
    if (judged.state !== this.#state) throw new Fault("the action was judged on another state");
    const { kind, cell } = judged.action;
    const { heights, limits } = this.#workcell.robot;
    let motionS: number | undefined;
    if (kind === "move") {
      motionS = await this.#enter(cell, heights.carryM, signal);
      if (motionS === undefined) {
        await this.#descend(judged.state.arm, heights.carryM, signal);
        return { superseded: `${spellCell(cell)} became blocked on the way, so the arm went back` };
      }
    } else {
      this.#rig.gripper.placeObject?.(
        this.#workcell.pointAbove(judged.state.object, heights.graspM),
      );
      motionS = await this.#descend(cell, heights.graspM, signal);
      await this.#mover.grip(kind === "pick" ? "closed" : "open", signal);
      if (kind === "pick") this.#pickedAt = cell;
      motionS += limits.gripperS + (await this.#mover.over(cell, heights.carryM, signal));
    }
    this.#state = mazeWorld.apply(judged.state, judged.action);
    return { report: { motionS: Number(motionS.toFixed(3)) } };
  }

  halt(): Promise<void> {
    clearInterval(this.#watch);
    return this.#rig.arm.halt();
  }

  async #goHome(signal: AbortSignal, alarm: (fault: Fault) => void): Promise<void> {
    const mover = this.#mover;
    const { graspM, travelM } = this.#workcell.robot.heights;
    const spot =
      this.#state?.grid.isFree(this.#pickedAt) === false ? this.#state.arm : this.#pickedAt;
    const [wasAtWork, wasHolding] = [mover.isAtWork(), this.#rig.gripper.holding()];
    const plan = !wasAtWork
      ? "The arm will swing to its home pose by its joints: clear the whole space that it can reach."
      : wasHolding
        ? `The arm will rise, put the object down on ${spellCell(spot)}, which must be clear, and go home.`
        : "The arm will rise and go home.";
    await this.#rig.confirm(`Stand clear. ${plan}`, signal);
    const holding = this.#engage(alarm);
    if (mover.isAtWork() !== wasAtWork || (holding && !wasHolding))
      throw new Fault("the arm was moved after its way home was planned");
    if (holding && !wasAtWork)
      throw new Fault("the gripper holds something; take it out and start again");
    if (holding) {
      await mover.rise(signal);
      await mover.over(spot, travelM, signal);
      await this.#descend(spot, graspM, signal);
      await mover.grip("open", signal);
    }
    await mover.home(signal);
    await this.halt();
  }

  /**
   * Starts watching, and says whether the fingers hold anything. While a person is asked to work
   * at the table nothing is watched: a light curtain's stop is then as it should be.
   */
  #engage(alarm: (fault: Fault) => void): boolean {
    const holding = this.#mover.acceptGrip();
    this.#mover.check();
    clearInterval(this.#watch);
    this.#watch = setInterval(() => {
      const problem = this.#mover.problem();
      if (problem !== undefined) alarm(new Fault(problem));
      if (this.#entering && this.#isBlocked(this.#entering.cell)) this.#entering.cancel.abort();
    }, WATCH_INTERVAL_MS).unref();
    return holding;
  }

  #isBlocked(cell: Cell): boolean {
    return (
      this.#rig.perception?.scene()?.obstacles.some((obstacle) => sameCell(obstacle, cell)) ?? false
    );
  }

  /** The duration, or undefined when the cell became blocked and the arm was stopped short. */
  async #enter(cell: Cell, heightM: number, signal: AbortSignal): Promise<number | undefined> {
    if (!this.#rig.perception) return this.#mover.over(cell, heightM, signal);
    if (this.#isBlocked(cell)) return undefined;
    const cancel = new AbortController();
    this.#entering = { cell, cancel };
    try {
      return await this.#mover.over(cell, heightM, AbortSignal.any([signal, cancel.signal]));
    } catch (error) {
      if (signal.aborted || !cancel.signal.aborted) throw error;
      await this.#rig.arm.halt();
      return undefined;
    } finally {
      this.#entering = undefined;
    }
  }

  /** Enters a cell for which there is no alternative. */
  async #descend(cell: Cell, heightM: number, signal: AbortSignal): Promise<number> {
    const motionS = await this.#enter(cell, heightM, signal);
    if (motionS === undefined)
      throw new Fault(`by perception, ${spellCell(cell)} is blocked, and the arm needs it`);
    return motionS;
  }
}
