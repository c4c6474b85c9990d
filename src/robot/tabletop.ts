import { add, dot, type Pose, scale, type Vec3 } from "./geometry.ts";
import type { Solid } from "./rig.ts";
import type { Robot } from "./robot.ts";
import { toolSizesM } from "./tool.ts";

/** A robot file must leave 2 mm. The arm may stand 1 mm from where it was sent. */
const MARGIN_M = 0.001 - 1e-9;
const GRASP_TOLERANCE_M = 0.003;

/** A box that is square to the table, in the table's frame. */
interface Box {
  readonly name: string;
  readonly centreM: Vec3;
  readonly halfM: Vec3;
}

interface Standing extends Box {
  readonly solid: Solid;
}

/** Whether `moving` comes within the margin of `still` while it is shifted from `from` to `to`. */
function meets(moving: Box, from: Vec3, to: Vec3, still: Box): boolean {
  let [first, last] = [0, 1];
  for (const axis of [0, 1, 2] as const) {
    const apartM = still.centreM[axis] - moving.centreM[axis] - from[axis];
    const nearM = still.halfM[axis] + moving.halfM[axis] + MARGIN_M;
    const travelM = to[axis] - from[axis] || Number.MIN_VALUE;
    const [enters, leaves] = [(apartM - nearM) / travelM, (apartM + nearM) / travelM];
    first = Math.max(first, Math.min(enters, leaves));
    last = Math.min(last, Math.max(enters, leaves));
    if (first > last) return false;
  }
  return true;
}

function isAround({ solid, centreM }: Standing, tip: Vec3): boolean {
  if (!solid.loose) return false;
  return Math.hypot(tip[0] - centreM[0], tip[1] - centreM[1]) < GRASP_TOLERANCE_M;
}

/**
 * What stands on a table, and what an upright gripper holds above it. Points are the fingertips',
 * in the arm's base frame. A cylinder counts as the box around it.
 */
export class Tabletop {
  readonly #frame: Pose;
  /** These, and what is held, are placed from the fingertips. */
  readonly #fingers: Box;
  readonly #body: Box;
  #standing: Standing[] = [];
  #held: Standing | undefined;

  constructor(robot: Robot, tableInBase: Pose) {
    const { fingers, body } = toolSizesM(robot);
    const box = (name: string, size: Vec3, bottomM: number): Box => ({
      name,
      centreM: [0, 0, bottomM + size[2] / 2],
      halfM: scale(size, 0.5),
    });
    this.#frame = tableInBase;
    this.#fingers = box("the fingers", fingers, 0);
    this.#body = box("the gripper's body", body, fingers[2]);
  }

  get held(): Solid | undefined {
    return this.#held?.solid;
  }

  /** What is held stays in hand. */
  layOut(solids: readonly Solid[]): void {
    this.#standing = solids
      .filter(({ name }) => name !== this.#held?.name)
      .map((solid) => {
        const { name, widthM, heightM } = solid;
        const centreM = add(this.#local(solid.baseM), [0, 0, heightM / 2]);
        return { name, solid, centreM, halfM: [widthM / 2, widthM / 2, heightM / 2] };
      });
  }

  /** Takes the loose solid that stands between the fingers, if one does. */
  close(tipM: Vec3): void {
    if (this.#held) return;
    const tip = this.#local(tipM);
    const taken = this.#standing.find(
      (box) => isAround(box, tip) && tip[2] < box.centreM[2] + box.halfM[2],
    );
    this.#standing = this.#standing.filter((box) => box !== taken);
    this.#held = taken && { ...taken, centreM: add(taken.centreM, tip, -1) };
  }

  open(tipM: Vec3): void {
    if (this.#held)
      this.#standing.push({ ...this.#held, centreM: add(this.#held.centreM, this.#local(tipM)) });
    this.#held = undefined;
  }

  /** For what has left the fingers some other way. */
  forgetHeld(): void {
    this.#held = undefined;
  }

  /** What a straight line of the tool would hit, as in "the fingers against the object". */
  touchOn(fromM: Vec3, toM: Vec3): string | undefined {
    const [from, to] = [this.#local(fromM), this.#local(toM)];
    for (const moving of [this.#fingers, this.#body, ...(this.#held ? [this.#held] : [])]) {
      if (to[2] + moving.centreM[2] - moving.halfM[2] < -2 * MARGIN_M)
        return `${moving.name} against the table`;
      const hit = this.#standing.find(
        (still) =>
          meets(moving, from, to, still) &&
          !(moving === this.#fingers && isAround(still, from) && isAround(still, to)),
      );
      if (hit) return `${moving.name} against ${hit.name}`;
    }
    return undefined;
  }

  #local(point: Vec3): Vec3 {
    const { x, y, z, position } = this.#frame;
    const offset = add(point, position, -1);
    return [dot(offset, x), dot(offset, y), dot(offset, z)];
  }
}
