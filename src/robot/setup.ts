/** The robot of a run, whatever the task: what it may be asked to do, and how it is opened. */
import type { LiveCell } from "../core/cell.ts";
import { InputError } from "../core/errors.ts";
import type { Surroundings } from "../core/surroundings.ts";
import { withCell } from "./cell.ts";
import { JOINTS_LOG, JointLog } from "./joint-log.ts";
import type { Rig, RigDriver, RigMeasurements } from "./rig.ts";
import { dryRig } from "./rigs/dry.ts";
import { requestFor } from "./rigs/open.ts";
import { limitsAt, type Robot } from "./robot.ts";
import { type Drivers, type Furnishing, readWorkcell, robotPath } from "./robot-file.ts";
import { rosNotices } from "./ros/settings.ts";
import { isTimed, type MotionSettings, REAL_ARM_SPEED, type StoredRobot } from "./settings.ts";
import { toolNotices } from "./tool.ts";
import type { Workcell } from "./workcell.ts";

/** A run's rig, with what is kept of each episode. */
export interface RunRig extends Omit<Rig, "takeMeasurements"> {
  /** For its station's `cell`. */
  readonly cell: LiveCell;
  /** Call it once the arm is at an episode's start, and after each action that was carried out. */
  nextAct(): void;
  /** Call it once as each episode ends. Only a rig with physics gives `physics`. */
  endEpisode(): {
    readonly logs: Readonly<Record<string, readonly object[]>>;
    readonly physics: RigMeasurements | undefined;
  };
}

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
  open(surroundings: Surroundings): Promise<RunRig>;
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
  return {
    arm: rig.arm,
    gripper: rig.gripper,
    layOut: (solids, random) => rig.layOut?.(solids, random),
    ...(rig.takeMeasurements && { takeMeasurements: rig.takeMeasurements.bind(rig) }),
    ...(rig.restingPlaces && { restingPlaces: rig.restingPlaces.bind(rig) }),
    onStep: (step) => rig.onStep?.(step),
    close: () => rig.close?.(),
    confirm: async (request, signal) =>
      driver.isSimulated ? undefined : surroundings.confirm(request, signal),
  };
}

function logged(rig: Rig, workcell: Workcell, recordsJoints: boolean): RunRig {
  const log = recordsJoints ? new JointLog(rig.arm) : undefined;
  return {
    ...withCell(rig, workcell),
    arm: log?.arm ?? rig.arm,
    nextAct() {
      if (log) log.act += 1;
    },
    endEpisode() {
      const physics = rig.takeMeasurements?.();
      return { logs: { ...physics?.logs, ...(log && { [JOINTS_LOG]: log.take() }) }, physics };
    },
  };
}

/**
 * A bundled file belongs to the package and may change with it, which must not end anyone's run: a
 * resumed run goes on with the robot that it stored. A user's own file must not have changed.
 */
function isKept(name: string, filed: Robot, stored: unknown): stored is Robot {
  const { driver, limits } = (stored ?? {}) as Partial<Robot>;
  return robotPath(name) !== name && driver === filed.driver && Boolean(limits);
}

/** Refuses what must not, or cannot, be done with this robot. `stored` is a resumed run's `robot`. */
export function robotSetup<R extends Robot>(
  settings: RobotSettings,
  furnishing: Furnishing<R>,
  drivers: Drivers,
  stored?: unknown,
): RobotSetup<R> {
  const { dryRun, realTime } = settings;
  const filed = readWorkcell(settings.robot, furnishing, drivers);
  const driver = drivers.get(filed.robot.driver) as RigDriver;
  const isPhysical = !driver.isSimulated;
  const share = settings.speed ?? (isPhysical ? REAL_ARM_SPEED : 1);
  const kept = isKept(settings.robot, filed.robot, stored) ? stored : undefined;
  const asFile = kept && {
    data: { ...kept, limits: limitsAt(kept.limits, 1 / share) },
    placeOf: () => ({ file: "run.json's robot" }),
  };
  const workcell = (asFile ? readWorkcell(asFile, furnishing, drivers) : filed).slowed(share);
  const { robot, calibration } = workcell;
  if ((isPhysical || dryRun) && settings.parallel > 1)
    throw new InputError(`parallel: there is one table for ${robot.name}, so it must be 1`);
  if (isUntaught(workcell, drivers) && !dryRun) {
    throw new InputError(
      `the table of ${robot.name} has not been taught; run \`soda calibrate\`, or try --dry-run`,
    );
  }
  const about = kept ?? {
    ...robot,
    jointOrigins: calibration,
    ...(isPhysical && !robot.ros && { physical: true as const }),
  };
  const recordsJoints = settings.recordJoints || (robot.driver !== "sim" && !dryRun);
  const isNominal = isHardware(robot, driver) && !calibration && !driver.arms?.[robot.arm];
  return {
    workcell,
    about,
    isPhysical,
    thinkAhead: settings.thinkAhead && isTimed(settings, about),
    notices: [
      ...rosNotices(robot),
      ...toolNotices(robot),
      ...(isNominal
        ? [`${robot.name} has no calibration file, so its positions can be centimetres off`]
        : []),
    ],
    logs: [...(recordsJoints ? [JOINTS_LOG] : []), ...((!dryRun && driver.logs) || [])],
    name: `${robot.name}${dryRun ? " (dry run)" : ""}`,
    open: async (surroundings) =>
      logged(
        dryRun
          ? dryRig(workcell, realTime, surroundings)
          : await openRig(driver, workcell, realTime, surroundings),
        workcell,
        recordsJoints,
      ),
  };
}
