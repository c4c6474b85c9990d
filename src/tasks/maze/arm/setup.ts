/** The robot of a maze run: what it may be asked to do, and how it is opened. */
import { InputError } from "../../../core/errors.ts";
import type { Station } from "../../../core/station.ts";
import type { Surroundings } from "../../../core/surroundings.ts";
import type { RigDriver } from "../../../robot/rig.ts";
import { openRig } from "../../../robot/rigs/open.ts";
import { isUntaught, type Robot } from "../../../robot/robot.ts";
import { readWorkcell } from "../../../robot/robot-file.ts";
import type { Workcell } from "../../../robot/workcell.ts";
import type { Grid } from "../rules/grid.ts";
import type { MazeAction, MazeState } from "../rules/rules.ts";
import { ArmBody } from "./body.ts";
import { MqttPerception } from "./perception.ts";
import { type ArmSettings, isTimed, REAL_ARM_SPEED } from "./settings.ts";

export interface MazeArm {
  /** `robot` in `run.json`. A run is resumed only while it stays the same. */
  readonly about: object;
  readonly isPhysical: boolean;
  readonly notices: readonly string[];
  /** The JSONL files that its stations add rows to. */
  readonly logs: readonly string[];
  /** An episode's `body`, or undefined where the maze is played on a bare grid. */
  nameFor(grid: Grid): string | undefined;
  open(surroundings: Surroundings): Promise<Station<MazeState, MazeAction>>;
}

type Settings = ArmSettings & { readonly parallel: number };

/** Refuses what must not, or cannot, be done with this robot. */
function workcellFor(settings: Settings, grids: readonly Grid[]): Workcell | undefined {
  const workcell =
    settings.robot.toLowerCase() === "none" ? undefined : readWorkcell(settings.robot);
  const robot = workcell?.robot;
  const needsArm = robot?.ros !== undefined || settings.perception !== undefined || settings.dryRun;
  if (!workcell || !robot) {
    if (needsArm) throw new InputError("perception and a dry run need a robot");
    return undefined;
  }
  const large = grids.find((grid) => !fits(grid, robot));
  if (needsArm && large) {
    throw new InputError(
      `a ${large.rows}x${large.cols} maze does not fit the ${robot.grid.rows}x${robot.grid.cols} table of ${robot.name}`,
    );
  }
  if (needsArm && settings.parallel > 1)
    throw new InputError(`parallel: there is one table for ${robot.name}, so it must be 1`);
  if (isUntaught(robot) && !settings.dryRun) {
    throw new InputError(
      `the table of ${robot.name} has not been taught; run \`soda calibrate\`, or try --dry-run`,
    );
  }
  return workcell.slowed(settings.speed ?? (robot.ros ? REAL_ARM_SPEED : 1));
}

function fits({ rows, cols }: Grid, robot: Robot): boolean {
  return rows <= robot.grid.rows && cols <= robot.grid.cols;
}

/** Undefined for `--robot none`. `grids` bound the run's mazes in size. */
export function mazeArm(
  settings: Settings,
  grids: readonly Grid[],
  drivers: ReadonlyMap<string, RigDriver>,
): MazeArm | undefined {
  const workcell = workcellFor(settings, grids);
  if (!workcell) return undefined;
  const { robot } = workcell;
  return {
    about: { ...robot, jointOrigins: workcell.calibration },
    isPhysical: robot.ros !== undefined || settings.perception !== undefined,
    notices: [
      ...(robot.ros && !robot.gripper
        ? [`the gripper of ${robot.name} is simulated, so no real object is moved`]
        : []),
      ...(robot.ros && !robot.ros.mockHardware && !robot.calibration
        ? [`${robot.name} has no calibration file, so its positions can be centimetres off`]
        : []),
      ...(grids.every((grid) => fits(grid, robot))
        ? []
        : [
            `mazes larger than the ${robot.grid.rows}x${robot.grid.cols} table of ${robot.name} run on a bare grid, with no arm`,
          ]),
    ],
    logs: [],
    nameFor: (grid) =>
      fits(grid, robot) ? `${robot.name}${settings.dryRun ? " (dry run)" : ""}` : undefined,
    async open(surroundings) {
      const perception =
        settings.perception === undefined
          ? undefined
          : await MqttPerception.open(surroundings, settings.perception, settings.perceptionMaxAge);
      const rig = await openRig(drivers, { ...settings, workcell, surroundings });
      const body = new ArmBody(workcell, { ...rig, perception });
      return {
        bodyFor: ({ grid }) => (fits(grid, robot) ? body : undefined),
        thinkAhead: settings.thinkAhead && isTimed(settings, robot),
        outline: () => workcell.outlineOf(rig.arm.joints()),
        onStep: (step) => rig.onStep?.(step),
        close: () => rig.close(),
      };
    },
  };
}
