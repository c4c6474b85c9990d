/** A robot cell as data, so that a page draws it with none of the robot's code. Lengths are metres. */

/** In the arm's base frame, unless it says otherwise. */
export type Point = readonly [x: number, y: number, z: number];

/** Three unit axes and an origin. */
export interface Frame {
  readonly x: Point;
  readonly y: Point;
  readonly z: Point;
  readonly position: Point;
}

/** What never moves or changes. */
export interface CellShape {
  /** Of each moving link, with every joint at 0. A joint turns its link about that link's z axis. */
  readonly frames: readonly Frame[];
  /** The base, then each moving link, as cylinders in its own frame. */
  readonly links: readonly (readonly { fromM: Point; toM: Point; radiusM: number }[])[];
  /** The gripper's sizes: as the fingers close, across that, and toward the fingertips. */
  readonly tool: { readonly fingers: Point; readonly body: Point };
  /** On the table's surface, with x along a row and z up. */
  readonly table: Frame;
  readonly lattices: readonly {
    readonly rows: number;
    readonly cols: number;
    readonly originM: Point;
    readonly rowStepM: Point;
    readonly colStepM: Point;
  }[];
}

export interface CellSolid {
  readonly name: string;
  readonly shape: "box" | "cylinder";
  readonly widthM: number;
  readonly heightM: number;
  readonly loose: boolean;
  /** Its centre and then, unless it stands square to the table, a unit quaternion. */
  readonly pose: readonly number[];
  /** While it goes with the gripper: how far its centre lies beyond the fingertips. */
  readonly heldM?: number;
}

export interface CellState {
  readonly joints: readonly number[];
  readonly solids: readonly CellSolid[];
  /** Left out, the fingers are open, or closed on what they hold. */
  readonly fingerGapM?: number | undefined;
}

export interface LiveCell {
  readonly shape: CellShape;
  now(): CellState;
}
