/** The robot of a maze run: what it may be asked to do, and how it is opened. */
import { InputError } from "../../../core/errors.ts";
import { Random } from "../../../core/random.ts";
import type { Station } from "../../../core/station.ts";
import type { Surroundings } from "../../../core/surroundings.ts";
import type { Drivers } from "../../../robot/robot-file.ts";
import { robotSetup } from "../../../robot/setup.ts";
import type { Grid } from "../rules/grid.ts";
import type { MazeAction, MazeState } from "../rules/rules.ts";
import { ArmBody } from "./body.ts";
import { MqttPerception } from "./perception.ts";
import type { ArmSettings } from "./settings.ts";
import { MAZE_TABLE } from "./table.ts";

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

type Settings = ArmSettings & { readonly parallel: number; readonly seed: number };

/**
 * Undefined for `--robot none`. `grids` bound the run's mazes in size. `stored` is `robot` in the
 * `run.json` of a run that is resumed.
 */
export function mazeArm(
  settings: Settings,
  grids: readonly Grid[],
  drivers: Drivers,
  stored?: unknown,
): MazeArm | undefined {
  const { perception: topic, dryRun } = settings;
  if (settings.robot.toLowerCase() === "none") {
    if (topic !== undefined || dryRun)
      throw new InputError("perception and a dry run need a robot");
    return undefined;
  }
  const setup = robotSetup(settings, MAZE_TABLE, drivers, stored);
  const { workcell } = setup;
  const { name, grid } = workcell.robot;
  const table = `the ${grid.rows}x${grid.cols} table of ${name}`;
  const fits = ({ rows, cols }: Grid): boolean => rows <= grid.rows && cols <= grid.cols;
  const large = grids.find((maze) => !fits(maze));
  const isPhysical = setup.isPhysical || topic !== undefined;
  if (large && (isPhysical || dryRun))
    throw new InputError(`a ${large.rows}x${large.cols} maze does not fit ${table}`);
  if (isPhysical && settings.parallel > 1)
    throw new InputError(`parallel: there is one table for ${name}, so it must be 1`);
  return {
    about: setup.about,
    isPhysical,
    notices: [
      ...setup.notices,
      ...(large ? [`mazes larger than ${table} run on a bare grid, with no arm`] : []),
    ],
    logs: setup.logs,
    nameFor: (maze) => (fits(maze) ? setup.name : undefined),
    async open(surroundings) {
      const perception =
        topic === undefined
          ? undefined
          : await MqttPerception.open(surroundings, topic, settings.perceptionMaxAge);
      const rig = await setup.open(surroundings);
      const body = new ArmBody(workcell, rig, perception);
      body.onDone = () => rig.nextAct();
      let isOnTable = false;
      return {
        bodyFor(start, episode) {
          body.random = new Random("table", settings.seed, episode);
          isOnTable = fits(start.grid);
          return isOnTable ? body : undefined;
        },
        takeMeasurements() {
          const { logs, physics } = rig.endEpisode();
          if (!physics || !isOnTable) return { logs };
          const objectErrorM = body.objectErrorM(physics.places);
          return { logs, facts: { physics: { badContacts: physics.badContacts, objectErrorM } } };
        },
        thinkAhead: setup.thinkAhead,
        cell: rig.cell,
        onStep: (step) => rig.onStep?.(step),
        close: () => rig.close?.(),
      };
    },
  };
}
