/**
 * Cylinders and boxes as one kind of solid, and how far apart two of them are. A gap is always
 * measured along one direction, so it never overstates the distance, however that was found.
 */
import { at } from "../core/errors.ts";
import { add, dot, IDENTITY, length, type Pose, rotated, scale, type Vec3 } from "./geometry.ts";
import type { Cylinder } from "./kinematics.ts";

/** The centre, plus from -1 to 1 of each axis, and for a cylinder up to `radiusM` across its one axis. */
export interface Hull {
  readonly centreM: Vec3;
  readonly axesM: readonly [Vec3] | readonly [Vec3, Vec3, Vec3];
  readonly radiusM: number;
}

const MAX_SWEEPS = 24;
const CONVERGED_M = 1e-4;

export function cylinderHull({ fromM, toM, radiusM }: Cylinder): Hull {
  const half = scale(add(toM, fromM, -1), 0.5);
  return { centreM: add(fromM, half), axesM: [half], radiusM };
}

export function boxHull(centreM: Vec3, [x, y, z]: Vec3): Hull {
  const axesM = [
    scale(IDENTITY.x, x / 2),
    scale(IDENTITY.y, y / 2),
    scale(IDENTITY.z, z / 2),
  ] as const;
  return { centreM, axesM, radiusM: 0 };
}

/** A hull that is given in `frame`, as seen from that frame's parent. */
export function placed({ centreM, axesM, radiusM }: Hull, frame: Pose): Hull {
  return {
    centreM: add(frame.position, rotated(frame, centreM)),
    axesM:
      axesM.length === 1
        ? [rotated(frame, axesM[0])]
        : [rotated(frame, axesM[0]), rotated(frame, axesM[1]), rotated(frame, axesM[2])],
    radiusM,
  };
}

function halfWidthM({ axesM, radiusM }: Hull, direction: Vec3): number {
  const alongM = Math.abs(dot(axesM[0], direction));
  if (axesM.length === 3)
    return alongM + Math.abs(dot(axesM[1], direction)) + Math.abs(dot(axesM[2], direction));
  return alongM + radiusM * Math.sqrt(Math.max(0, 1 - (alongM * alongM) / dot(axesM[0], axesM[0])));
}

/** The point of a cylinder's cross-section that is nearest to `wanted`, both from its centre. */
function acrossM({ axesM, radiusM }: Hull, wanted: Vec3): Vec3 {
  const axis = axesM[0];
  const across = add(wanted, axis, -dot(wanted, axis) / dot(axis, axis));
  return scale(across, Math.min(1, radiusM / length(across)));
}

/** By how much all of `a` lies beyond all of `b`, along a unit vector. */
export function gapAlong(a: Hull, b: Hull, direction: Vec3): number {
  const apartM = dot(a.centreM, direction) - dot(b.centreM, direction);
  return apartM - halfWidthM(a, direction) - halfWidthM(b, direction);
}

/**
 * The direction of the widest gap. The shortest vector between two hulls is a least-squares problem
 * in their axes' shares and their cross-sections, which this solves one of them at a time.
 */
export function partingOf(a: Hull, b: Hull): Vec3 {
  const axes: Vec3[] = [...a.axesM, ...b.axesM];
  const shares = axes.map(() => 0);
  const round = [a, b].filter(({ radiusM }) => radiusM > 0);
  const offsets = round.map((): Vec3 => [0, 0, 0]);
  let between = add(a.centreM, b.centreM, -1);
  let [best, bestGapM] = [IDENTITY.z, -Infinity];
  for (let sweep = 0; sweep < MAX_SWEEPS; sweep++) {
    for (const [i, axis] of axes.entries()) {
      const old = at(shares, i);
      const wanted = old - dot(between, axis) / (dot(axis, axis) || 1);
      const share = (shares[i] = Math.max(-1, Math.min(1, wanted)));
      between = add(between, axis, share - old);
    }
    for (const [i, hull] of round.entries()) {
      const without = add(between, at(offsets, i), -1);
      between = add(without, (offsets[i] = acrossM(hull, scale(without, -1))));
    }
    const apartM = length(between);
    if (apartM < CONVERGED_M) break;
    const direction = scale(between, 1 / apartM);
    const gapM = gapAlong(a, b, direction);
    if (gapM > bestGapM) [best, bestGapM] = [direction, gapM];
    if (apartM - gapM < CONVERGED_M) break;
  }
  return best;
}
