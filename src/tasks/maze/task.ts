import { at, InputError } from "../../core/errors.ts";
import type { ModelInfo } from "../../core/model.ts";
import { VirtualBody } from "../../core/virtual-body.ts";
import { openRig } from "../../robot/rigs/open.ts";
import { isUntaught, type Robot } from "../../robot/robot.ts";
import { readWorkcell } from "../../robot/robot-file.ts";
import type { Workcell } from "../../robot/workcell.ts";
import type { Task } from "../../runs/task.ts";
import { ArmBody } from "./arm/body.ts";
import type { Cell, Grid } from "./rules/grid.ts";
import { type MazeAction, type MazeState, startOf } from "./rules/rules.ts";
import { bestActions, regretOf, stepsToGo } from "./rules/solver.ts";
import { mazeWorld } from "./rules/world.ts";
import { type MazeFacts, type MazeScore, MazeScorer } from "./score.ts";
import { isTimed, type MazeSettings, REAL_ARM_SPEED, stepLimit } from "./settings.ts";
import { mazeSource } from "./source.ts";

/** Refuses what must not, or cannot, be done with this robot. */
function workcellFor(settings: MazeSettings, grids: readonly Grid[]): Workcell | undefined {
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

/** Read from the GGUF's own metadata, so it works for any specialist. */
function coverageNotices({ name, trainedFor }: ModelInfo, grids: readonly Grid[]): string[] {
  const [side, density] = [Number(trainedFor.max_side), Number(trainedFor.max_density)];
  const large = grids.find(({ rows, cols }) => Math.max(rows, cols) > side);
  if (large) {
    return [
      `${name} was trained on grids up to ${side}x${side}; ${large.rows}x${large.cols} is outside that range, so expect it to fail there`,
    ];
  }
  return grids.some(({ rows, cols, obstacles }) => obstacles.length > density * rows * cols)
    ? [
        `${name} was trained on grids up to ${density * 100}% blocked; denser ones are outside that range`,
      ]
    : [];
}

export function mazeTask(
  settings: MazeSettings,
): Task<MazeState, MazeAction, MazeFacts, MazeScore> {
  const source = mazeSource(settings);
  const workcell = workcellFor(settings, source.extremes);
  const robot = workcell?.robot;
  const fitsTable = (grid: Grid): boolean => robot !== undefined && fits(grid, robot);
  const takesTime = isTimed(settings, robot);
  const fullest = source.extremes.reduce((a, b) =>
    b.obstacles.length > a.obstacles.length ? b : a,
  );
  const corner: Cell = [fullest.rows - 1, fullest.cols - 1];

  return {
    world: mazeWorld,
    episodes: source.count,
    isPhysical: robot?.ros !== undefined || settings.perception !== undefined,
    bundledModel: "soda-nano-maze",
    longestPrompt: mazeWorld.describe(startOf(fullest, corner, corner, corner)),
    about: {
      inputsSha256: source.inputsSha256,
      robot: robot ? { ...robot, jointOrigins: workcell?.calibration } : null,
    },
    notices: (model) => [
      ...source.notices,
      ...(robot?.ros && !robot.gripper
        ? [`the gripper of ${robot.name} is simulated, so no real object is moved`]
        : []),
      ...(robot?.ros && !robot.ros.mockHardware && !robot.calibration
        ? [`${robot.name} has no calibration file, so its positions can be centimetres off`]
        : []),
      ...(model ? coverageNotices(model, source.extremes) : []),
      ...(robot && !source.extremes.every(fitsTable)
        ? [
            `mazes larger than the ${robot.grid.rows}x${robot.grid.cols} table of ${robot.name} run on a bare grid, with no arm`,
          ]
        : []),
    ],
    setup(episode) {
      const start = source.maze(episode);
      const maxSteps = stepLimit(settings, start.grid);
      return { start, maxSteps, maxVisits: settings.maxVisits };
    },
    async openLane(site) {
      const rig = workcell && (await openRig(workcell, settings, site));
      const arm = workcell && rig && new ArmBody(workcell, rig);
      const bareGrid = new VirtualBody(mazeWorld);
      return {
        bodyFor: ({ grid }) => (arm && fitsTable(grid) ? arm : bareGrid),
        solve: ({ state }) => at(bestActions(state), 0),
        regretOf,
        thinkAhead: settings.thinkAhead && takesTime,
        outline: workcell && rig && (() => workcell.outlineOf(rig.arm.joints())),
        sink: rig?.sink,
        close: async () => rig?.close(),
      };
    },
    factsOf: ({ start }, { record }) => ({
      ...source.origin(record.episode),
      rows: start.grid.rows,
      cols: start.grid.cols,
      obstacles: start.grid.obstacles.length,
      body:
        robot && fitsTable(start.grid)
          ? `${robot.name}${settings.dryRun ? " (dry run)" : ""}`
          : "grid",
      optimalSteps: stepsToGo(start),
    }),
    createScorer: () => new MazeScorer(takesTime),
  };
}
