/** The robot of a run, whatever the task: what it may be asked to do, and how it is opened. */
import { Fault, InputError } from "../core/errors.ts";
import type { Surroundings } from "../core/surroundings.ts";
import type { Rig, RigDriver } from "./rig.ts";
import { dryRig } from "./rigs/dry.ts";
import { requestFor } from "./rigs/open.ts";
import type { Robot } from "./robot.ts";
import { type Drivers, type Furnishing, readWorkcell } from "./robot-file.ts";
import { rosNotices } from "./ros/settings.ts";
import { isTimed, type MotionSettings, REAL_ARM_SPEED, type StoredRobot } from "./settings.ts";
import type { Workcell } from "./workcell.ts";

export interface RobotSetup<R extends Robot> {
  /** At the run's speed. */
  readonly workcell: Workcell<R>;
  /** `robot` in `run.json`. A run is resumed only while it stays the same. */
  readonly about: StoredRobot;
  readonly isPhysical: boolean;
  readonly thinkAhead: boolean;
  readonly notices: readonly string[];
  /** The JSONL files that its rigs add rows to. */
  readonly logs: readonly string[];
  /** An episode's `body`. */
  readonly name: string;
  open(surroundings: Surroundings): Promise<Rig>;
}

export type RobotSettings = MotionSettings & { readonly robot: string; readonly parallel: number };

/** Whether the rig moves metal. UR's mock hardware is treated as real in all but this. */
function isHardware(robot: Robot, driver: RigDriver | undefined): boolean {
  return !driver?.isSimulated && !robot.ros?.mockHardware;
}

/** A real arm whose table is still the example's, which must not be trusted. */
export function isUntaught({ robot, table }: Workcell, drivers: Drivers): boolean {
  return isHardware(robot, drivers.get(robot.driver)) && !table.taught;
}

async function openRig(
  driver: RigDriver,
  workcell: Workcell,
  realTime: boolean,
  surroundings: Surroundings,
): Promise<Rig> {
  if (!driver.isSimulated && !surroundings.isAttended)
    throw new InputError(
      "a real arm needs someone to confirm its motions: pass the `confirm` option",
    );
  const rig = await driver.open(requestFor(workcell, realTime));
  if (!rig?.arm || !rig.gripper)
    throw new Fault(`the rig ${workcell.robot.driver} did not give an arm and a gripper`);
  return {
    arm: rig.arm,
    gripper: rig.gripper,
    layOut: (solids, random) => rig.layOut?.(solids, random),
    ...(rig.takeMeasurements && { takeMeasurements: rig.takeMeasurements.bind(rig) }),
    onStep: (step) => rig.onStep?.(step),
    close: () => rig.close?.(),
    confirm: async (request, signal) =>
      driver.isSimulated ? undefined : surroundings.confirm(request, signal),
  };
}

/** Refuses what must not, or cannot, be done with this robot. */
export function robotSetup<R extends Robot>(
  settings: RobotSettings,
  furnishing: Furnishing<R>,
  drivers: Drivers,
): RobotSetup<R> {
  const { dryRun, realTime } = settings;
  const atFullSpeed = readWorkcell(settings.robot, furnishing, drivers);
  const driver = drivers.get(atFullSpeed.robot.driver) as RigDriver;
  const isPhysical = !driver.isSimulated;
  const workcell = atFullSpeed.slowed(settings.speed ?? (isPhysical ? REAL_ARM_SPEED : 1));
  const { robot, calibration } = workcell;
  if ((isPhysical || dryRun) && settings.parallel > 1)
    throw new InputError(`parallel: there is one table for ${robot.name}, so it must be 1`);
  if (isUntaught(workcell, drivers) && !dryRun) {
    throw new InputError(
      `the table of ${robot.name} has not been taught; run \`soda calibrate\`, or try --dry-run`,
    );
  }
  const about = {
    ...robot,
    jointOrigins: calibration,
    ...(isPhysical && !robot.ros && { physical: true as const }),
  };
  const isNominal = isHardware(robot, driver) && !calibration && !driver.arms?.[robot.arm];
  return {
    workcell,
    about,
    isPhysical,
    thinkAhead: settings.thinkAhead && isTimed(settings, about),
    notices: [
      ...rosNotices(robot),
      ...(isNominal
        ? [`${robot.name} has no calibration file, so its positions can be centimetres off`]
        : []),
    ],
    logs: dryRun ? [] : (driver.logs ?? []),
    name: `${robot.name}${dryRun ? " (dry run)" : ""}`,
    open: async (surroundings) =>
      dryRun
        ? dryRig(workcell, realTime, surroundings)
        : openRig(driver, workcell, realTime, surroundings),
  };
}
