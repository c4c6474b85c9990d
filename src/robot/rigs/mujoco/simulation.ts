/** A table in physics from one layout to the next, with its clock, its referee and its record. */
import type { Random } from "../../../core/random.ts";
import { add, IDENTITY, type Pose, separation, type Vec3 } from "../../geometry.ts";
import type { Joints } from "../../kinematics.ts";
import type { RestingPlace, RigMeasurements, Solid } from "../../rig.ts";
import { baseOf, errorWithin, type Layout, type Placed, standing } from "./layout.ts";
import { STEP_S } from "./mjcf.ts";
import { PoseLog } from "./poses.ts";
import { isToppled, Referee } from "./referee.ts";
import { type PhysicsSettings, POSES_FILE } from "./settings.ts";
import type { Posture, World } from "./world.ts";

export const STEPS_PER_SAMPLE = 20;
/** Whatever still moves after this long, such as a rolling piece, is taken as it lies. */
export const MAX_SETTLING_S = 2;
const MIN_HELD_WIDTH_M = 0.0008;

type Build = (layout: Layout, posture: Posture) => World;

export class Simulation {
  /** What the servos and the fingers are told. */
  target: Joints;
  fingers: "open" | "closed" = "open";
  readonly referee = new Referee();
  onSample: ((timeS: number, joints: Joints) => void) | undefined;
  readonly #build: Build;
  readonly #settings: PhysicsSettings;
  readonly #taughtTable: Pose;
  readonly #log = new PoseLog();
  #world: World;
  /** From where the table was taught to where it is. */
  #offsetM: Vec3;
  #random: Random | undefined;
  /** Since the measurements were last taken. */
  #steps = 0;
  #contactCount = 0;

  constructor(build: Build, settings: PhysicsSettings, taughtTable: Pose, startRad: Joints) {
    this.#build = build;
    this.#settings = settings;
    this.#taughtTable = taughtTable;
    this.#offsetM = settings.tableOffsetM;
    this.target = startRad;
    this.#world = build({ table: this.#table(), solids: [] }, startRad);
    this.#begin();
  }

  get world(): World {
    return this.#world;
  }

  get #timeS(): number {
    return Number((this.#steps * STEP_S).toFixed(3));
  }

  step(): void {
    const { referee } = this;
    const isSample = this.#steps % STEPS_PER_SAMPLE === 0;
    if (isSample) {
      this.onSample?.(this.#timeS, this.#world.joints());
      this.#log.follow(this.#timeS, this.#world);
      referee.watchSolids(this.#world);
    }
    this.#world.step(this.target, this.fingers);
    this.#steps += 1;
    // Reading the contacts costs more than a step, and a new one changes their number.
    const count = this.#world.contactCount();
    if (count !== this.#contactCount || (isSample && count > 0)) referee.watchContacts(this.#world);
    this.#contactCount = count;
  }

  /** As a real gripper tells it: the fingers were told to close, and have not met. */
  isHolding(): boolean {
    return this.fingers === "closed" && this.#world.gapM() > MIN_HELD_WIDTH_M;
  }

  /** A new `random` begins an episode. With the same one, only what was changed is put down anew. */
  layOut(solids: readonly Solid[], random: Random): void {
    const { tableOffsetM, calibrationErrorM, placementErrorM } = this.#settings;
    const isNew = random !== this.#random;
    const old = this.#world;
    const lying = isNew ? [] : old.layout.solids.map((_, i) => old.solid(i));
    if (isNew) {
      const { x, y, z } = IDENTITY;
      this.#random = random;
      this.#offsetM = add(tableOffsetM, errorWithin(calibrationErrorM, [x, y, z], random));
      // Rounding takes out the last trace of the episode before, so that each repeats by itself.
      this.target = this.target.map((angle) => Number(angle.toFixed(6)));
      this.fingers = "open";
      this.referee.release();
    }
    const table = this.#table();
    const place = (solid: Solid): Placed => {
      const same = lying.find((other) => other.solid.name === solid.name);
      if (same && this.#isUntouched(same, solid)) return { solid, centre: same.centre };
      const errorM = errorWithin(placementErrorM, [table.x, table.y], random);
      return standing(solid, table, add(this.#offsetM, errorM));
    };
    const layout = { table, solids: solids.map(place) };
    this.#world = this.#build(layout, isNew ? this.target : old.posture());
    old.close();
    this.#begin();
  }

  restingPlaces(): RestingPlace[] {
    const world = this.#world;
    return world.layout.solids.flatMap(({ solid: { name, loose } }, i) => {
      const baseM = add(baseOf(world.solid(i)), this.#offsetM, -1);
      return loose ? [{ name, baseM, toppled: isToppled(world, i), held: this.#holds(name) }] : [];
    });
  }

  takeMeasurements(): RigMeasurements {
    this.#log.follow(this.#timeS, this.#world);
    const measured = {
      badContacts: this.referee.takeBumpCount(),
      places: this.restingPlaces(),
      logs: { [POSES_FILE]: this.#log.take() },
    };
    this.#steps = 0;
    this.#log.show(0, this.#world);
    return measured;
  }

  close(): void {
    this.#world.close();
  }

  #table(): Pose {
    return { ...this.#taughtTable, position: add(this.#taughtTable.position, this.#offsetM) };
  }

  #holds(name: string): boolean {
    return this.isHolding() && name === this.referee.grasping;
  }

  #isUntouched(lying: Placed, wanted: Solid): boolean {
    const missM = separation(baseOf(lying), add(wanted.baseM, this.#offsetM));
    return this.#holds(wanted.name) || missM < wanted.widthM / 2 + this.#settings.placementErrorM;
  }

  /** Off the clock, a new scene comes to rest: the fingers open and the solids take their weight. */
  #begin(): void {
    for (let steps = 1; steps * STEP_S <= MAX_SETTLING_S; steps++) {
      this.#world.step(this.target, this.fingers);
      if (steps === 1) this.referee.watchContacts(this.#world);
      if (steps % STEPS_PER_SAMPLE === 0 && this.#world.isStill()) break;
    }
    this.#log.show(this.#timeS, this.#world);
  }
}
