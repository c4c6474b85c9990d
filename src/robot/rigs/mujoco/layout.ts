/** Where the table and the solids on it really are, as against where the robot file has them. */
import type { Random } from "../../../core/random.ts";
import { add, length, type Pose, scale, type Vec3 } from "../../geometry.ts";
import type { Solid } from "../../rig.ts";
import { LINKS } from "./machine.ts";
import { mjcf, OPTIONS, placed, SURFACE, tag } from "./mjcf.ts";

const DEFAULT_MASS_KG = 0.02;
const DEFAULT_FRICTION = 0.6;

/** A solid, and the pose of its centre. */
export interface Placed {
  readonly solid: Solid;
  readonly centre: Pose;
}

export interface Layout {
  readonly table: Pose;
  readonly solids: readonly Placed[];
}

/** Evenly within `radiusM` of zero, in the span of `axes`. A seed gives one draw, scaled. */
export function errorWithin(radiusM: number, axes: readonly Vec3[], random: Random): Vec3 {
  for (;;) {
    const draw = axes.reduce((sum, axis) => add(sum, axis, 2 * random.float() - 1), [0, 0, 0]);
    if (length(draw) <= 1) return scale(draw, radiusM);
  }
}

export function standing(solid: Solid, table: Pose, offsetM: Vec3): Placed {
  const position = add(add(solid.baseM, offsetM), table.z, solid.heightM / 2);
  return { solid, centre: { ...table, position } };
}

export function baseOf({ solid, centre }: Placed): Vec3 {
  return add(centre.position, centre.z, -solid.heightM / 2);
}

export function massOf({ loose }: Solid): number {
  return loose?.massKg ?? DEFAULT_MASS_KG;
}

export function frictionOf({ loose }: Solid): number {
  return loose?.friction ?? DEFAULT_FRICTION;
}

function solidXml({ solid, centre }: Placed, index: number): string {
  const [across, up] = [solid.widthM / 2, solid.heightM / 2];
  const shape = {
    type: solid.shape,
    size: solid.shape === "box" ? [across, across, up] : [across, up],
    ...SURFACE,
  };
  // Of two shapes in contact, the one with the higher priority sets the friction, twisting included.
  const material = { mass: massOf(solid), friction: frictionOf(solid), condim: 4, priority: 2 };
  return tag(
    "body",
    { name: `solid/${index}`, ...placed(centre) },
    solid.loose ? tag("freejoint") + tag("geom", { ...shape, ...material }) : tag("geom", shape),
  );
}

/** The table is a plane with no edge, so the links that may stand below its level pass through. */
export function layoutXml({ table, solids }: Layout, machineFile: string): string {
  const plane = tag("geom", { type: "plane", size: [0, 0, 1], ...SURFACE });
  // With MuJoCo's default of 14 MB, 150 tables in flight would fill its 2 GB.
  const memory = `${1000 + 100 * solids.length}K`;
  return mjcf(
    OPTIONS,
    tag("size", { memory }),
    tag("asset", {}, tag("model", { name: "arm", file: machineFile })),
    tag(
      "worldbody",
      {},
      tag("body", { name: "table", ...placed(table) }, plane),
      ...solids.map(solidXml),
      tag("attach", { model: "arm", body: "base", prefix: "arm/" }),
    ),
    tag(
      "contact",
      {},
      ...LINKS.slice(0, 2).map((link) => tag("exclude", { body1: "table", body2: `arm/${link}` })),
    ),
  );
}
