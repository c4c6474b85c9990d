/** Sees what no sensor of a real cell would: every touch, slip and fall. */
import { at } from "../../../core/errors.ts";
import { add, compose, dot, invert, scale, separation, unit, type Vec3 } from "../../geometry.ts";
import { frictionOf, massOf } from "./layout.ts";
import type { Contact, Part, World } from "./world.ts";

const MAX_SLIP_M = 0.002;
const MAX_TILT_RAD = 0.35;
/** The order in which a message names two parts that met: what moves comes first. */
const KINDS: readonly Part["kind"][] = ["finger", "robot", "solid", "table"];

const spell = (point: Vec3): string =>
  `[${point.map((m) => (Number(m.toFixed(3)) + 0).toFixed(3)).join(", ")}] m`;
const inMm = (metres: number): string => `${(metres * 1000).toFixed(0)} mm`;

export function isToppled(world: World, solid: number): boolean {
  return dot(world.solid(solid).centre.z, world.layout.table.z) < Math.cos(MAX_TILT_RAD);
}

function betweenPads(world: World): Vec3 {
  return scale(
    world.pads().reduce((sum, pad) => add(sum, pad)),
    0.5,
  );
}

/** The loose solid whose axis passes nearest to the middle of the fingers. */
function nearestLoose(world: World): { solid: number; offsetM: Vec3 } | undefined {
  const { solids, table } = world.layout;
  const middle = betweenPads(world);
  return [...solids.keys()]
    .filter((solid) => at(solids, solid).solid.loose)
    .map((solid) => {
      const offset = add(world.solid(solid).centre.position, middle, -1);
      return { solid, offsetM: add(offset, table.z, -dot(offset, table.z)) };
    })
    .sort((a, b) => dot(a.offsetM, a.offsetM) - dot(b.offsetM, b.offsetM))[0];
}

export class Referee {
  /** The first thing that went wrong. */
  fault: string | undefined;
  /** The pairs of parts that touched and should not have. */
  readonly #bumps = new Set<string>();
  /** The solid that the fingers may touch, by name, from when they start to close until open. */
  grasping: string | undefined;
  /** Where that solid lay in the flange's frame when the motion began. */
  #heldAt: Vec3 | undefined;

  beginGrasp(world: World): void {
    const nearest = nearestLoose(world);
    const [left, right] = world.pads() as [Vec3, Vec3];
    const isBetween =
      nearest && Math.abs(dot(nearest.offsetM, unit(add(left, right, -1)))) < world.gapM() / 2;
    this.grasping = isBetween ? world.solid(nearest.solid).solid.name : undefined;
  }

  /** The fingers have closed and feel nothing. */
  missGrasp(world: World): void {
    this.fault ??= this.#emptyGrasp(world);
  }

  /** Slip is measured motion by motion, since the solver's own creep adds up over hundreds. */
  beginMotion(world: World): void {
    this.#heldAt = this.#inHand(world)?.atM;
  }

  /** What is let go may drop. */
  beginRelease(): void {
    this.#heldAt = undefined;
  }

  release(): void {
    this.grasping = this.#heldAt = undefined;
  }

  takeBumpCount(): number {
    const { size } = this.#bumps;
    this.#bumps.clear();
    return size;
  }

  watchContacts(world: World): void {
    for (const contact of world.contacts()) {
      if (this.#isAllowed(world, contact)) continue;
      const rank = ({ kind, name }: Part): number =>
        KINDS.indexOf(kind) - (name === this.grasping ? 0.5 : 0);
      const [mover, other] = contact.parts
        .toSorted((a, b) => rank(a) - rank(b))
        .map(({ name }) => name);
      this.#bumps.add(`${mover}\n${other}`);
      this.fault ??= `${mover} hit ${other} at ${spell(contact.pointM)}`;
    }
  }

  watchSolids(world: World): void {
    const held = this.#heldAt && this.#inHand(world);
    if (held && separation(held.atM, this.#heldAt as Vec3) > MAX_SLIP_M) {
      const { solid, centre } = world.solid(held.solid);
      this.fault ??= `${solid.name} slipped in the fingers at ${spell(centre.position)}; it weighs ${massOf(solid)} kg, and its friction is ${frictionOf(solid)}`;
    }
    for (const index of world.stirring()) {
      if (!isToppled(world, index)) continue;
      const { solid, centre } = world.solid(index);
      this.fault ??= `${solid.name} toppled at ${spell(centre.position)}`;
    }
  }

  #isAllowed({ layout }: World, { parts }: Contact): boolean {
    const solid = parts.find(({ kind }) => kind === "solid");
    if (solid?.solid === undefined || !at(layout.solids, solid.solid).solid.loose) return false;
    return parts.some(
      ({ kind }) => kind === "table" || (kind === "finger" && solid.name === this.grasping),
    );
  }

  #inHand(world: World): { solid: number; atM: Vec3 } | undefined {
    const solid = world.layout.solids.findIndex(({ solid }) => solid.name === this.grasping);
    if (solid < 0) return undefined;
    return { solid, atM: compose(invert(world.flange()), world.solid(solid).centre).position };
  }

  #emptyGrasp(world: World): string {
    const where = `the gripper closed on nothing at ${spell(betweenPads(world))}`;
    const nearest = nearestLoose(world);
    if (!nearest) return where;
    const { solid, centre } = world.solid(nearest.solid);
    return `${where}; ${solid.name} is ${inMm(separation(centre.position, betweenPads(world)))} away, at ${spell(centre.position)}`;
  }
}
