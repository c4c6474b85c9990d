/**
 * Whether an arm keeps clear of itself and of its table, at every instant of a motion.
 *
 * A stretch of the motion is clear of a pair of parts when one direction parts them at both of its
 * ends, by more than the margin and by as much again as their paths can bow in between. A stretch
 * that cannot be proven so is halved. Nothing is left to the luck of sampling.
 */
import { at } from "../core/errors.ts";
import { length, separation, type Vec3 } from "./geometry.ts";
import { boxHull, cylinderHull, gapAlong, type Hull, partingOf, placed } from "./hull.ts";
import { type Joints, type Kinematics, largestGap } from "./kinematics.ts";
import type { Robot } from "./robot.ts";
import { centreOf, frameOf, type Lattice, type Table } from "./table.ts";
import { toolSizesM } from "./tool.ts";

export const ARM_MARGIN_M = 0.01;
const LEAST_MARGIN_M = 0.001;
const TABLE_THICKNESS_M = 0.05;
/** A stretch this short that is still unproven grazes the margin. */
const SHORTEST_RAD = 1e-4;

/**
 * `free`: the tool stays above all that could stand on the table. `working`: it goes among those
 * things, and `Tabletop` answers for it there.
 */
export type ToolMode = "free" | "working";

interface Cell {
  readonly robot: Robot;
  readonly table: Table;
  readonly kinematics: Kinematics;
}

interface Part {
  readonly name: string;
  /** 0 for what never moves. */
  readonly link: number;
  readonly hull: Hull;
  /** The farthest that it can be from each joint that moves it. */
  readonly reachM: readonly number[];
}

interface Pair {
  readonly a: number;
  readonly b: number;
  readonly marginM: number;
  /** Whether `b` is the table's plane, which has no edge to pass. */
  readonly isPlane: boolean;
  /** The direction that last parted them, which is the first to try. */
  parting: Vec3;
}

/** The arm at a place on a path, which is counted in the path's points. */
interface Moment {
  readonly index: number;
  readonly joints: Joints;
  readonly hulls: readonly Hull[];
}

/** A lattice's cells, from below their surface to the top of what may stand there. */
function slabOf(lattice: Lattice, tallestM: number): Hull {
  const { rows, cols, rowStepM, colStepM } = lattice;
  const size: Vec3 = [
    cols * length(colStepM),
    rows * length(rowStepM),
    tallestM + TABLE_THICKNESS_M,
  ];
  const position = centreOf(lattice, [(rows - 1) / 2, (cols - 1) / 2]);
  const box = boxHull([0, 0, (tallestM - TABLE_THICKNESS_M) / 2], size);
  return placed(box, { ...frameOf(lattice), position });
}

function partsOf({ robot, kinematics }: Cell): Part[] {
  const origins = kinematics.framesOf(robot.homeRad).map(({ position }) => position);
  const partOf = (name: string, link: number, hull: Hull): Part => {
    let reachM = hull.axesM.reduce<number>(
      (sum, axis) => sum + length(axis),
      length(hull.centreM) + hull.radiusM,
    );
    const inward = Array.from({ length: link }, (_, back) =>
      back === 0
        ? reachM
        : (reachM += separation(at(origins, link - back), at(origins, link - back - 1))),
    );
    return { name, link, hull, reachM: inward.toReversed() };
  };
  // One box, since the fingers may be found wide open.
  const [[widthM, thicknessM], { lengthM }] = [toolSizesM(robot).body, robot.tool];
  return [
    ...kinematics.links.flatMap(({ name, cylinders }, link) =>
      cylinders.map((cylinder) => partOf(`the ${name}`, link, cylinderHull(cylinder))),
    ),
    partOf(
      "the gripper",
      origins.length,
      boxHull([0, 0, lengthM / 2], [widthM, thicknessM, lengthM]),
    ),
  ];
}

/** How far each joint leaves the straight way between two moments. */
function detoursRad(path: readonly Joints[], from: Moment, to: Moment, turns: Joints): number[] {
  const detours = turns.map(() => 0);
  const squared = turns.reduce((sum, turn) => sum + turn ** 2, 0) || 1;
  for (let i = Math.floor(from.index) + 1; i < to.index; i++) {
    const offsets = at(path, i).map((angle, j) => angle - at(from.joints, j));
    const along = offsets.reduce((sum, offset, j) => sum + offset * at(turns, j), 0) / squared;
    const share = Math.max(0, Math.min(1, along));
    for (const [j, offset] of offsets.entries())
      detours[j] = Math.max(at(detours, j), Math.abs(offset - share * at(turns, j)));
  }
  return detours;
}

/** How far a part can leave the chord of its path: an eighth of its greatest acceleration. */
function bowM({ reachM }: Part, turns: Joints, detours: Joints): number {
  let [sumM, beforeRad] = [0, 0];
  for (let j = 0; j < reachM.length; j++) {
    const turnRad = Math.abs(at(turns, j));
    sumM += at(reachM, j) * ((turnRad * (turnRad + 2 * beforeRad)) / 8 + at(detours, j));
    beforeRad += turnRad;
  }
  return sumM;
}

function gapAt({ hulls }: Moment, { a, b, parting }: Pair): number {
  // This is the innermost loop, where `at` would cost more than the sums.
  return gapAlong(hulls[a] as Hull, hulls[b] as Hull, parting);
}

export class Clearance {
  readonly #cell: Cell;
  readonly #parts: readonly Part[];
  readonly #pairs: Readonly<Record<ToolMode, readonly Pair[]>>;

  constructor(cell: Cell) {
    const { table, kinematics, robot } = cell;
    const arm = partsOf(cell);
    const fixed = (name: string, hull: Hull): Part => ({ name, link: 0, hull, reachM: [] });
    const slabs = [table, ...(table.beside ?? [])].map((lattice) =>
      fixed("the table or what stands on it", slabOf(lattice, table.tallestM)),
    );
    const plane = fixed("the table", boxHull(table.originM, [0, 0, 0]));
    this.#cell = cell;
    this.#parts = [...arm, ...slabs, plane];

    const [tool, floor, up] = [arm.length - 1, this.#parts.length - 1, frameOf(table).z];
    const { hulls } = this.#momentAt([robot.homeRad], 0);
    // Some housings with one link between them pass each other closely by design, even at home.
    const marginOf = (a: number, b: number): number => {
      if (a === tool || b > tool || at(arm, a).link > at(arm, b).link + 2) return ARM_MARGIN_M;
      const [one, other] = [at(hulls, a), at(hulls, b)];
      const gapM = gapAlong(one, other, partingOf(one, other));
      return gapM > 1.5 * ARM_MARGIN_M ? ARM_MARGIN_M : Math.max(LEAST_MARGIN_M, gapM / 2);
    };
    const pairOf = (a: number, b: number): Pair => ({
      a,
      b,
      marginM: marginOf(a, b),
      isPlane: b === floor,
      parting: up,
    });
    const canMeet = (a: Part, b: Part): boolean =>
      a.link > b.link + 1 &&
      !(a !== arm[tool] && kinematics.links[a.link]?.clearOf?.includes(b.link));
    const withItself = arm.flatMap((part, a) =>
      arm.flatMap((other, b): Pair[] => (canMeet(part, other) ? [pairOf(a, b)] : [])),
    );
    // An arm may be mounted beside its table and below it: what is below at home may stay there.
    const isAbove = (a: number): boolean => gapAlong(at(hulls, a), plane.hull, up) >= ARM_MARGIN_M;
    const withTable = arm.flatMap(({ link }, a): Pair[] =>
      link < 2
        ? []
        : [
            ...(link > 2 || isAbove(a) ? [pairOf(a, floor)] : []),
            ...slabs.map((_, i) => pairOf(a, arm.length + i)),
          ],
    );
    this.#pairs = {
      free: [...withTable, ...withItself],
      working: [...withTable.filter(({ a }) => a !== tool), ...withItself],
    };
  }

  /**
   * What first comes too near what, as in "the gripper within 10 mm of the forearm". Between one
   * point of `path` and the next, every joint turns evenly. One point alone is a pose.
   */
  touchOn(path: readonly Joints[], mode: ToolMode): string | undefined {
    const from = this.#momentAt(path, 0);
    const to = path.length > 1 ? this.#momentAt(path, path.length - 1) : from;
    const pair = this.#touchBetween(path, from, to, this.#pairs[mode]);
    if (!pair) return undefined;
    const [a, b] = [at(this.#parts, pair.a).name, at(this.#parts, pair.b).name];
    return `${a} within ${ARM_MARGIN_M * 1000} mm of ${b}`;
  }

  #momentAt(path: readonly Joints[], index: number): Moment {
    const [before, after] = [at(path, Math.floor(index)), at(path, Math.ceil(index))];
    const joints = before.map((angle, j) => angle + (at(after, j) - angle) * (index % 1));
    const frames = this.#cell.kinematics.framesOf(joints);
    const hulls = this.#parts.map(({ link, hull }) =>
      link === 0 ? hull : placed(hull, at(frames, link - 1)),
    );
    return { index, joints, hulls };
  }

  #touchBetween(
    path: readonly Joints[],
    from: Moment,
    to: Moment,
    pairs: readonly Pair[],
  ): Pair | undefined {
    const turns = to.joints.map((angle, j) => angle - at(from.joints, j));
    const detours = detoursRad(path, from, to, turns);
    const bowsM = this.#parts.map((part) => bowM(part, turns, detours));
    const isParted = (pair: Pair, neededM: number): boolean =>
      gapAt(from, pair) >= neededM && (to === from || gapAt(to, pair) >= neededM);
    const unproven: Pair[] = [];
    for (const pair of pairs) {
      const neededM = pair.marginM + (bowsM[pair.a] as number) + (bowsM[pair.b] as number);
      if (isParted(pair, neededM)) continue;
      if (!pair.isPlane) pair.parting = partingOf(at(from.hulls, pair.a), at(from.hulls, pair.b));
      if (isParted(pair, neededM)) continue;
      if (!(gapAt(from, pair) >= pair.marginM)) return pair;
      unproven.push(pair);
    }
    if (unproven.length === 0) return undefined;
    if (to.index - from.index <= 1 && largestGap(from.joints, to.joints) < SHORTEST_RAD)
      return unproven[0];
    const middle = this.#momentAt(path, (from.index + to.index) / 2);
    return (
      this.#touchBetween(path, from, middle, unproven) ??
      this.#touchBetween(path, middle, to, unproven)
    );
  }
}
