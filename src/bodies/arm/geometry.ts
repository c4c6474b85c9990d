export type Vec3 = readonly [x: number, y: number, z: number];

/** A frame: its three unit axes and its origin in metres, all in the parent frame. */
export interface Pose {
  readonly x: Vec3;
  readonly y: Vec3;
  readonly z: Vec3;
  readonly position: Vec3;
}

export const IDENTITY: Pose = { x: [1, 0, 0], y: [0, 1, 0], z: [0, 0, 1], position: [0, 0, 0] };

/** `a + b * times` */
export function add(a: Vec3, b: Vec3, times = 1): Vec3 {
  return [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];
}

export function scale(a: Vec3, times: number): Vec3 {
  return [a[0] * times, a[1] * times, a[2] * times];
}

export function dot(a: Vec3, b: Vec3): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

export function cross(a: Vec3, b: Vec3): Vec3 {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

export function length(a: Vec3): number {
  return Math.sqrt(dot(a, a));
}

export function unit(a: Vec3): Vec3 {
  return scale(a, 1 / length(a));
}

export function separation(a: Vec3, b: Vec3): number {
  return length(add(a, b, -1));
}
