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

/** A direction that is given in `frame`, as seen from that frame's parent. */
export function rotated({ x, y, z }: Pose, v: Vec3): Vec3 {
  return [
    x[0] * v[0] + y[0] * v[1] + z[0] * v[2],
    x[1] * v[0] + y[1] * v[1] + z[1] * v[2],
    x[2] * v[0] + y[2] * v[1] + z[2] * v[2],
  ];
}

/** `inner`, given in `outer`, as seen from `outer`'s parent. */
export function compose(outer: Pose, inner: Pose): Pose {
  return {
    x: rotated(outer, inner.x),
    y: rotated(outer, inner.y),
    z: rotated(outer, inner.z),
    position: add(outer.position, rotated(outer, inner.position)),
  };
}

export function turnedAboutZ({ x, y, z, position }: Pose, angleRad: number): Pose {
  const [cos, sin] = [Math.cos(angleRad), Math.sin(angleRad)];
  return { x: add(scale(x, cos), y, sin), y: add(scale(y, cos), x, -sin), z, position };
}

export function invert({ x, y, z, position }: Pose): Pose {
  const back = (v: Vec3): Vec3 => [dot(x, v), dot(y, v), dot(z, v)];
  return {
    x: back(IDENTITY.x),
    y: back(IDENTITY.y),
    z: back(IDENTITY.z),
    position: scale(back(position), -1),
  };
}

/** As in URDF: about the fixed x, y and z axes, in that order. */
export function poseFrom(position: Vec3, roll: number, pitch: number, yaw: number): Pose {
  const { sin, cos } = Math;
  const aboutZ: Pose = {
    x: [cos(yaw), sin(yaw), 0],
    y: [-sin(yaw), cos(yaw), 0],
    z: IDENTITY.z,
    position,
  };
  const aboutY: Pose = {
    ...IDENTITY,
    x: [cos(pitch), 0, -sin(pitch)],
    z: [sin(pitch), 0, cos(pitch)],
  };
  const aboutX: Pose = { ...IDENTITY, y: [0, cos(roll), sin(roll)], z: [0, -sin(roll), cos(roll)] };
  return compose(compose(aboutZ, aboutY), aboutX);
}
