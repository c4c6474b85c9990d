import { Fault } from "../core/errors.ts";
import type { Random } from "../core/random.ts";
import { add, length, separation, type Vec3 } from "./geometry.ts";
import { Mover } from "./mover.ts";
import type { Rig, Solid, Watched } from "./rig.ts";
import { pathOf } from "./trajectory.ts";
import { planWayHome, spellTravel, type WayHome } from "./way-home.ts";
import type { Workcell } from "./workcell.ts";

const WATCH_INTERVAL_MS = 20;

/** Heights of the fingertips above a spot: to close or open at, and to go back up to. */
export interface Reach {
  readonly graspM: number;
  readonly liftM: number;
}

/** What to do, on the way home, with something that is still in hand. */
export interface PutBack {
  /** The place, as the operator is told it. */
  readonly where: string;
  /** Called at the height of travel. */
  putDown(): Promise<unknown>;
}

function spellSwing({ liftM, motions }: WayHome): string {
  const lift = liftM > 0 ? `rise ${Math.round(liftM * 1000)} mm, then ` : "";
  const swings = motions.length - (lift ? 1 : 0);
  const moves = swings > 1 ? ` in ${swings} moves` : "";
  return `The arm will ${lift}swing to its home pose by its joints${moves}: clear the whole space that it can reach.`;
}

/**
 * Carries things about a table, and believes each motion only once the rig's senses confirm it.
 * A spot is a point on the table's surface. Motions resolve to their planned duration in seconds.
 */
export class Manipulator {
  readonly #workcell: Workcell;
  readonly #rig: Rig;
  readonly #mover: Mover;
  #watch: NodeJS.Timeout | undefined;

  /** `sensor` is something beside the rig whose problems must halt the arm, such as a camera. */
  constructor(workcell: Workcell, rig: Rig, sensor?: Watched) {
    this.#workcell = workcell;
    this.#rig = rig;
    this.#mover = new Mover(workcell, rig, sensor);
  }

  tip(): Vec3 {
    return this.#mover.tip();
  }

  /** Throws the fault that forbids motion, if there is one. */
  check(): void {
    this.#mover.check();
  }

  /** Unless the arm is there with empty fingers, asks the operator and takes it home. */
  async goHome(
    signal: AbortSignal,
    alarm: (fault: Fault) => void,
    putBack?: PutBack,
  ): Promise<void> {
    const mover = this.#mover;
    const wasHolding = this.#rig.gripper.holding();
    const wasAtWork = mover.isAtWork();
    if (mover.isHome() && !wasHolding) return;
    if (wasHolding && !(wasAtWork && putBack))
      throw new Fault("the gripper holds something; take it out and start again");
    const way = wasAtWork ? undefined : planWayHome(this.#workcell, mover.joints());
    const plan = way
      ? spellSwing(way)
      : wasHolding
        ? `The arm will rise, put the object down on ${putBack?.where}, which must be clear, and go home.`
        : "The arm will rise and go home.";
    const path = way?.motions.flatMap(pathOf) ?? [mover.joints(), mover.homeRad];
    await this.#rig.confirm(
      `Stand clear. ${plan}\nIts joints will turn: ${spellTravel(this.#workcell, path)}.`,
      signal,
    );
    const holding = this.#engage(alarm);
    if ((wasAtWork && !mover.isAtWork()) || (holding && !wasHolding))
      throw new Fault("the arm was moved after its way home was planned");
    if (holding) {
      await mover.rise(this.#workcell.table.travelM, signal);
      await putBack?.putDown();
    }
    await (way ? mover.swing(way, signal) : mover.home(signal));
    await this.halt();
  }

  /**
   * With the arm at home, waits while a person does what `request` asks at the table. Then it
   * opens the fingers and, until `halt`, calls `alarm` with any fault.
   */
  async handOver(
    request: string,
    signal: AbortSignal,
    alarm: (fault: Fault) => void,
  ): Promise<void> {
    await this.halt();
    await this.#rig.confirm(request, signal);
    this.#engage(alarm);
    if (!this.#mover.isHome())
      throw new Fault("the arm was moved while the table was being laid out");
    await this.#mover.grip("open", signal);
  }

  /** Says what stands on the table. Picking and placing keep that up to date. */
  layOut(solids: readonly Solid[], random: Random): void {
    this.#mover.tabletop.layOut(solids);
    this.#rig.layOut?.(solids, random);
  }

  /** One straight line. */
  over(spot: Vec3, heightM: number, signal: AbortSignal): Promise<number> {
    return this.#mover.line(add(spot, this.#workcell.up, heightM), signal);
  }

  /** From above the spot: down, close, up. */
  pick(spot: Vec3, reach: Reach, signal: AbortSignal): Promise<number> {
    return this.#gripAt(spot, "closed", reach, signal);
  }

  /** From above the spot: down, open, up. */
  async place(spot: Vec3, reach: Reach, signal: AbortSignal): Promise<number> {
    const name = this.#mover.tabletop.held?.name;
    const motionS = await this.#gripAt(spot, "open", reach, signal);
    const rest = this.#rig.restingPlaces?.().find((place) => place.name === name);
    const offM = rest ? separation(rest.baseM, spot) : 0;
    const { rowStepM, colStepM } = this.#workcell.table;
    if (offM > Math.min(length(rowStepM), length(colStepM)) / 2)
      throw new Fault(`${name} came to rest ${(offM * 1000).toFixed(0)} mm from where it was put`);
    return motionS;
  }

  /** Takes what stands on one spot to another, over everything else. */
  async carry(from: Vec3, to: Vec3, graspM: number, signal: AbortSignal): Promise<number> {
    const liftM = this.#workcell.table.travelM;
    return (
      (await this.#mover.rise(liftM, signal)) +
      (await this.over(from, liftM, signal)) +
      (await this.pick(from, { graspM, liftM }, signal)) +
      (await this.over(to, liftM, signal)) +
      (await this.place(to, { graspM, liftM }, signal))
    );
  }

  /** Cancels the motion under way, and goes on watching. */
  standStill(): Promise<void> {
    return this.#rig.arm.halt();
  }

  /** Resolves once nothing moves, and stops watching. */
  halt(): Promise<void> {
    clearInterval(this.#watch);
    return this.standStill();
  }

  async #gripAt(
    spot: Vec3,
    fingers: "open" | "closed",
    { graspM, liftM }: Reach,
    signal: AbortSignal,
  ): Promise<number> {
    const downS = await this.over(spot, graspM, signal);
    await this.#mover.grip(fingers, signal);
    return downS + this.#workcell.robot.limits.gripperS + (await this.over(spot, liftM, signal));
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
    }, WATCH_INTERVAL_MS).unref();
    return holding;
  }
}
