import { at } from "../../core/errors.ts";
import type { ModelInfo } from "../../core/model.ts";
import { VirtualBody } from "../../core/virtual-body.ts";
import { BUILT_IN_RIGS } from "../../robot/rigs/open.ts";
import type { Task } from "../../runs/task.ts";
import { isTimed } from "./arm/settings.ts";
import { mazeArm } from "./arm/setup.ts";
import type { Cell, Grid } from "./rules/grid.ts";
import { type MazeAction, type MazeState, startOf } from "./rules/rules.ts";
import { bestActions, regretOf, stepsToGo } from "./rules/solver.ts";
import { mazeWorld } from "./rules/world.ts";
import { type MazeFacts, type MazeScore, MazeScorer } from "./score.ts";
import { type MazeSettings, stepLimit } from "./settings.ts";
import { mazeSource } from "./source.ts";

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
  const arm = mazeArm(settings, source.extremes, new Map(Object.entries(BUILT_IN_RIGS)));
  const fullest = source.extremes.reduce((a, b) =>
    b.obstacles.length > a.obstacles.length ? b : a,
  );
  const corner: Cell = [fullest.rows - 1, fullest.cols - 1];

  return {
    world: mazeWorld,
    episodes: source.count,
    isPhysical: arm?.isPhysical ?? false,
    bundledModel: "soda-nano-maze",
    longestPrompt: mazeWorld.describe(startOf(fullest, corner, corner, corner)),
    about: {
      inputsSha256: source.inputsSha256,
      robot: arm?.about ?? null,
    },
    notices: (model) => [
      ...source.notices,
      ...(arm?.notices ?? []),
      ...(model ? coverageNotices(model, source.extremes) : []),
    ],
    setup(episode) {
      const start = source.maze(episode);
      const maxSteps = stepLimit(settings, start.grid);
      return { start, maxSteps, maxVisits: settings.maxVisits };
    },
    async openLane(surroundings) {
      const station = await arm?.open(surroundings);
      const bareGrid = new VirtualBody(mazeWorld);
      return {
        bodyFor: (start) => station?.bodyFor?.(start, 0) ?? bareGrid,
        solve: ({ state }) => at(bestActions(state), 0),
        regretOf,
        thinkAhead: station?.thinkAhead ?? false,
        outline: station?.outline?.bind(station),
        sink: (event) => event.type === "step" && station?.onStep?.(event.step),
        close: async () => station?.close?.(),
      };
    },
    factsOf: ({ start }, { record }) => ({
      ...source.origin(record.episode),
      rows: start.grid.rows,
      cols: start.grid.cols,
      obstacles: start.grid.obstacles.length,
      body: arm?.nameFor(start.grid) ?? "grid",
      optimalSteps: stepsToGo(start),
    }),
    createScorer: () => new MazeScorer(isTimed(settings, arm?.about)),
  };
}
