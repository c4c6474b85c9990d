import type { ActResult, Body } from "../../../core/contracts.ts";
import { Fault } from "../../../core/errors.ts";
import type { Judged } from "../../../core/judged.ts";
import { Random } from "../../../core/random.ts";
import { separation, type Vec3 } from "../../../robot/geometry.ts";
import { Manipulator } from "../../../robot/manipulator.ts";
import type { RestingPlace, Rig } from "../../../robot/rig.ts";
import { type Cell, sameCell, spellCell } from "../rules/grid.ts";
import type { MazeAction, MazeState } from "../rules/rules.ts";
import { mazeWorld } from "../rules/world.ts";
import { type Perception, withScene } from "./scene.ts";
import { type MazeWorkcell, OBJECT, solidsOf } from "./table.ts";

const LOOK_INTERVAL_MS = 20;

type Motion = (spot: Vec3, signal: AbortSignal) => Promise<number>;

/** Carries out maze actions with a manipulator. */
export class ArmBody implements Body<MazeState, MazeAction> {
  /** Handed to a simulated rig with each layout. */
  random = new Random("table");
  /** Called once the arm is at the start, and after each action that was carried out. */
  onDone: (() => void) | undefined;
  readonly #workcell: MazeWorkcell;
  readonly #hand: Manipulator;
  readonly #perception: Perception | undefined;
  #state: MazeState | undefined;
  /** Where an object still in hand is put back. */
  #pickedAt: Cell = [0, 0];

  constructor(workcell: MazeWorkcell, rig: Rig, perception?: Perception) {
    this.#workcell = workcell;
    this.#hand = new Manipulator(workcell, rig, perception);
    this.#perception = perception;
  }

  /** Clears the table, waits for the next layout, then goes across and down to its start. */
  async reset(start: MazeState, signal: AbortSignal, alarm: (fault: Fault) => void): Promise<void> {
    const hand = this.#hand;
    const { graspM, carryM, travelM } = this.#workcell.robot.heights;
    const back =
      this.#state?.grid.isFree(this.#pickedAt) === false ? this.#state.arm : this.#pickedAt;
    await hand.goHome(signal, alarm, {
      where: spellCell(back),
      putDown: async () => {
        await hand.over(this.#workcell.pointAbove(back, 0), travelM, signal);
        await this.#need(back, signal, (spot, until) =>
          hand.place(spot, { graspM, liftM: travelM }, until),
        );
      },
    });
    await hand.handOver(
      `Lay out the table like this, with the object on ${spellCell(start.object)}:\n${mazeWorld.draw(start)}\n` +
        `Then stand clear. The arm will go down to ${spellCell(start.arm)} and start the trial.`,
      signal,
      alarm,
    );
    this.#layOut(withScene(start, this.#perception?.scene()));
    await hand.over(this.#workcell.pointAbove(start.arm, 0), travelM, signal);
    await this.#need(start.arm, signal, (spot, until) => hand.over(spot, carryM, until));
    this.onDone?.();
  }

  async observe(): Promise<MazeState> {
    if (!this.#state) throw new Fault("the body was observed before its reset");
    this.#hand.check();
    const state = withScene(this.#state, this.#perception?.scene());
    if (state !== this.#state) this.#layOut(state);
    const cell = this.#workcell.cellUnder(this.#hand.tip());
    if (!sameCell(cell, state.arm))
      throw new Fault(`the arm is on ${spellCell(cell)}, not on ${spellCell(state.arm)}`);
    return state;
  }

  async act(judged: Judged<MazeState, MazeAction>, signal: AbortSignal): Promise<ActResult> {
    if (judged.state !== this.#state) throw new Fault("the action was judged on another state");
    const { kind, cell } = judged.action;
    const { graspM, carryM } = this.#workcell.robot.heights;
    const hand = this.#hand;
    let motionS: number | undefined;
    if (kind === "move") {
      const move: Motion = (spot, until) => hand.over(spot, carryM, until);
      motionS = await this.#enter(cell, signal, move);
      if (motionS === undefined) {
        await this.#need(judged.state.arm, signal, move);
        return { superseded: `${spellCell(cell)} became blocked on the way, so the arm went back` };
      }
    } else {
      if (kind === "pick") this.#pickedAt = cell;
      motionS = await this.#need(cell, signal, (spot, until) =>
        hand[kind === "pick" ? "pick" : "place"](spot, { graspM, liftM: carryM }, until),
      );
    }
    this.#state = mazeWorld.apply(judged.state, judged.action);
    this.onDone?.();
    return { report: { motionS: Number(motionS.toFixed(3)) } };
  }

  /** How far the object lies from the cell where the maze has it. Null while it is in hand. */
  objectErrorM(places: readonly RestingPlace[]): number | null {
    const place = places.find(({ name }) => name === OBJECT);
    if (!place || place.held || !this.#state) return null;
    const errorM = separation(place.baseM, this.#workcell.pointAbove(this.#state.object, 0));
    return Number(errorM.toFixed(5));
  }

  halt(): Promise<void> {
    return this.#hand.halt();
  }

  #layOut(state: MazeState): void {
    this.#state = state;
    this.#hand.layOut(solidsOf(this.#workcell, state), this.random);
  }

  /** The duration, or undefined when the cell became blocked and the arm was stopped short. */
  async #enter(cell: Cell, signal: AbortSignal, motion: Motion): Promise<number | undefined> {
    const [spot, perception] = [this.#workcell.pointAbove(cell, 0), this.#perception];
    if (!perception) return motion(spot, signal);
    const isBlocked = (): boolean =>
      perception.scene()?.obstacles.some((obstacle) => sameCell(obstacle, cell)) ?? false;
    if (isBlocked()) return undefined;
    const cancel = new AbortController();
    const looking = setInterval(() => isBlocked() && cancel.abort(), LOOK_INTERVAL_MS);
    try {
      return await motion(spot, AbortSignal.any([signal, cancel.signal]));
    } catch (error) {
      if (signal.aborted || !cancel.signal.aborted) throw error;
      await this.#hand.standStill();
      return undefined;
    } finally {
      clearInterval(looking);
    }
  }

  /** Enters a cell for which there is no alternative. */
  async #need(cell: Cell, signal: AbortSignal, motion: Motion): Promise<number> {
    const motionS = await this.#enter(cell, signal, motion);
    if (motionS === undefined)
      throw new Fault(`by perception, ${spellCell(cell)} is blocked, and the arm needs it`);
    return motionS;
  }
}
