import { ArmBody } from "../../bodies/arm/arm-body.ts";
import type { Robot } from "../../bodies/arm/robot.ts";
import { readRobot } from "../../bodies/arm/robot-file.ts";
import { SimulatedRig } from "../../bodies/arm/simulated-rig.ts";
import { Workcell } from "../../bodies/arm/workcell.ts";
import { VirtualBody } from "../../bodies/virtual.ts";
import { at } from "../../errors.ts";
import { packagePath } from "../../files/package.ts";
import type { ModelInfo } from "../../llm/contracts.ts";
import type { Task } from "../../runs/task.ts";
import type { Cell, Grid } from "../../worlds/maze/grid.ts";
import { type MazeAction, type MazeState, startOf } from "../../worlds/maze/rules.ts";
import { bestActions, regretOf, stepsToGo } from "../../worlds/maze/solver.ts";
import { mazeWorld } from "../../worlds/maze/world.ts";
import { type MazeFacts, type MazeScore, MazeScorer } from "./score.ts";
import type { MazeSettings } from "./settings.ts";
import { mazeSource } from "./source.ts";

function robotNamed(name: string): Robot | undefined {
  if (name.toLowerCase() === "none") return undefined;
  return readRobot(name === "ur5e-sim" ? packagePath("robots/ur5e-sim.yaml") : name);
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
  const robot = robotNamed(settings.robot);
  const fitsTable = ({ rows, cols }: Grid): boolean =>
    robot !== undefined && rows <= robot.grid.rows && cols <= robot.grid.cols;
  const fullest = source.extremes.reduce((a, b) =>
    b.obstacles.length > a.obstacles.length ? b : a,
  );
  const corner: Cell = [fullest.rows - 1, fullest.cols - 1];

  return {
    world: mazeWorld,
    episodes: source.count,
    bundledModel: "soda-nano-maze",
    longestPrompt: mazeWorld.describe(startOf(fullest, corner, corner, corner)),
    about: { robot: robot ?? null },
    notices: (model) => [
      ...source.notices,
      ...(model ? coverageNotices(model, source.extremes) : []),
      ...(robot && !source.extremes.every(fitsTable)
        ? [
            `mazes larger than the ${robot.grid.rows}x${robot.grid.cols} table of ${robot.name} run on a bare grid, with no arm`,
          ]
        : []),
    ],
    setup(episode) {
      const start = source.maze(episode);
      const maxSteps = settings.maxSteps ?? 4 * start.grid.rows * start.grid.cols;
      return { start, maxSteps, maxVisits: settings.maxVisits };
    },
    async openLane() {
      const workcell = robot && new Workcell(robot);
      const arm = workcell && new ArmBody(workcell, new SimulatedRig(workcell, settings));
      const bareGrid = new VirtualBody(mazeWorld);
      return {
        bodyFor: ({ grid }) => (arm && fitsTable(grid) ? arm : bareGrid),
        solve: ({ state }) => at(bestActions(state), 0),
        regretOf,
        close: async () => {},
      };
    },
    factsOf: ({ start }, { record }) => ({
      ...source.origin(record.episode),
      rows: start.grid.rows,
      cols: start.grid.cols,
      obstacles: start.grid.obstacles.length,
      body: robot && fitsTable(start.grid) ? robot.name : "grid",
      optimalSteps: stepsToGo(start),
    }),
    createScorer: () => new MazeScorer(),
  };
}
