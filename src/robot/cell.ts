/** A workcell and what stands in it, for drawing. Nothing here has a say in any motion. */
import type { CellShape, CellSolid, LiveCell } from "../core/cell.ts";
import { add, dot, separation, type Vec3 } from "./geometry.ts";
import type { Joints } from "./kinematics.ts";
import type { Rig, Solid } from "./rig.ts";
import type { Robot } from "./robot.ts";
import { BUILT_IN_DRIVERS, type Furnishing, workcellOf } from "./robot-file.ts";
import { toolSizesM } from "./tool.ts";
import type { JointOrigins } from "./ur/kinematics.ts";
import { UR_MODELS } from "./ur/models.ts";
import type { Workcell } from "./workcell.ts";

/** From a `run.json`, at the run's speed. Undefined with no arm, or with one that a plug-in gave. */
export function storedWorkcell<R extends Robot>(
  run: object,
  furnishing: Furnishing<R>,
): Workcell<R> | undefined {
  const { robot } = run as { robot?: R & { jointOrigins?: JointOrigins } };
  if (!robot || !Object.hasOwn(UR_MODELS, robot.arm)) return undefined;
  return workcellOf(robot, furnishing, BUILT_IN_DRIVERS, robot.jointOrigins);
}

export function shapeOf({ kinematics, robot, table, tableInBase }: Workcell): CellShape {
  return {
    frames: kinematics.framesOf(kinematics.joints.map(() => 0)),
    links: kinematics.links.map(({ cylinders }) => cylinders),
    tool: toolSizesM(robot),
    table: tableInBase,
    lattices: [table, ...(table.beside ?? [])].map(
      ({ rows, cols, originM, rowStepM, colStepM }) => ({
        rows,
        cols,
        originM,
        rowStepM,
        colStepM,
      }),
    ),
  };
}

type Placed = CellSolid & { readonly pose: Vec3 };

/** Where the solids should be, going by how they were laid out and where the fingers moved. */
export class Props {
  readonly #workcell: Workcell;
  solids: readonly Placed[] = [];

  constructor(workcell: Workcell) {
    this.#workcell = workcell;
  }

  /** What is held stays in hand. */
  layOut(solids: readonly Solid[]): void {
    const held = this.solids.find(({ heldM }) => heldM !== undefined);
    this.solids = solids.map(({ name, shape, widthM, heightM, baseM, loose }) => {
      const pose = add(baseM, this.#workcell.up, heightM / 2);
      return name === held?.name
        ? held
        : { name, shape, widthM, heightM, loose: loose !== undefined, pose };
    });
  }

  grip(fingers: "open" | "closed", joints: Joints): void {
    const { up } = this.#workcell;
    const tip = this.#workcell.tipOf(joints);
    this.solids = this.solids.map(({ heldM, ...solid }) => {
      const pose = heldM === undefined ? solid.pose : add(tip, up, -heldM);
      const isTaken =
        fingers === "closed" &&
        solid.loose &&
        separation(pose, tip) < Math.hypot(solid.widthM, solid.heightM) / 2;
      return { ...solid, pose, ...(isTaken && { heldM: dot(add(tip, pose, -1), up) }) };
    });
  }
}

/** The same rig, with a view of it as it stands. */
export function withCell(rig: Rig, workcell: Workcell): Rig & { readonly cell: LiveCell } {
  const { arm, gripper } = rig;
  const props = new Props(workcell);
  let last = workcell.homeRad;
  const joints = (): Joints => {
    try {
      last = arm.joints();
    } catch {
      // An arm that has gone quiet is drawn where it last was. Its run faults by itself.
    }
    return last;
  };
  return {
    ...rig,
    gripper: {
      problem: () => gripper.problem?.(),
      holding: () => gripper.holding(),
      async grip(fingers, signal) {
        await gripper.grip(fingers, signal);
        props.grip(fingers, joints());
      },
    },
    layOut(solids, random) {
      props.layOut(solids);
      rig.layOut?.(solids, random);
    },
    cell: { shape: shapeOf(workcell), now: () => ({ joints: joints(), solids: props.solids }) },
  };
}
