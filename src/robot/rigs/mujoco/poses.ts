/** `poses.jsonl`: where the solids and the fingers were, on the clock of `joints.jsonl`. */
import type { Pose } from "../../geometry.ts";
import type { Solid } from "../../rig.ts";
import type { World } from "./world.ts";

/** A solid's centre in the arm's base frame, in metres, and then a unit quaternion. */
export type StoredPose = readonly [
  x: number,
  y: number,
  z: number,
  qx: number,
  qy: number,
  qz: number,
  qw: number,
];

export interface StoredSolid extends Pick<Solid, "name" | "shape" | "widthM" | "heightM"> {
  readonly loose: boolean;
  readonly pose: StoredPose;
}

/** A row holds only what has changed since the row before. */
export interface PoseRow {
  readonly timeS: number;
  /** Everything on the table, in place of whatever stood there. */
  readonly solids?: readonly StoredSolid[];
  readonly moved?: Readonly<Record<string, StoredPose>>;
  readonly fingerGapM?: number;
}

const rounded = (value: number): number => Math.round(value * 1e4) / 1e4 + 0;

function stored({ x, y, z, position }: Pose): StoredPose {
  // Each row is the quaternion times four times one of its parts. The largest part loses least.
  const rows: [number, number, number, number][] = [
    [1 + x[0] - y[1] - z[2], y[0] + x[1], z[0] + x[2], y[2] - z[1]],
    [y[0] + x[1], 1 - x[0] + y[1] - z[2], z[1] + y[2], z[0] - x[2]],
    [z[0] + x[2], z[1] + y[2], 1 - x[0] - y[1] + z[2], x[1] - y[0]],
    [y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]],
  ];
  const row = rows.reduce((a, b) => (Math.hypot(...a) > Math.hypot(...b) ? a : b));
  const quaternion = row.map((part) => part / Math.hypot(...row));
  return [...position, ...quaternion].map(rounded) as unknown as StoredPose;
}

export class PoseLog {
  #rows: PoseRow[] = [];
  #poses: string[] = [];
  #fingerGapM = 0;

  /** Records the whole table. */
  show(timeS: number, world: World): void {
    const solids = world.layout.solids.map(({ solid }, i): StoredSolid => {
      const { name, shape, widthM, heightM, loose } = solid;
      const pose = stored(world.solid(i).centre);
      return { name, shape, widthM, heightM, loose: loose !== undefined, pose };
    });
    this.#poses = solids.map(({ pose }) => pose.join());
    this.#fingerGapM = rounded(world.gapM());
    if (this.#rows.at(-1)?.timeS === timeS) this.#rows.pop();
    this.#rows.push({ timeS, solids, fingerGapM: this.#fingerGapM });
  }

  /** Records what has changed. */
  follow(timeS: number, world: World): void {
    const moved = world.stirring().flatMap((i) => {
      const { solid, centre } = world.solid(i);
      const pose = stored(centre);
      if (pose.join() === this.#poses[i]) return [];
      this.#poses[i] = pose.join();
      return [[solid.name, pose] as const];
    });
    const fingerGapM = rounded(world.gapM());
    const change = {
      ...(moved.length > 0 && { moved: Object.fromEntries(moved) }),
      ...(fingerGapM !== this.#fingerGapM && { fingerGapM }),
    };
    this.#fingerGapM = fingerGapM;
    if (Object.keys(change).length > 0) this.#rows.push({ timeS, ...change });
  }

  take(): PoseRow[] {
    return this.#rows.splice(0);
  }
}
