import { InputError } from "../../core/errors.ts";
import type { ModelInfo } from "../../core/model.ts";
import type { Plan } from "../../runs/plugins/plan.ts";
import type { Parts } from "../../runs/plugins/task.ts";
import { mazeArm } from "./arm/setup.ts";
import type { Cell, Grid } from "./rules/grid.ts";
import { describeMaze } from "./rules/prompt.ts";
import { type MazeAction, type MazeState, startOf } from "./rules/rules.ts";
import { stepsToGo } from "./rules/solver.ts";
import type { MazeSettings } from "./settings.ts";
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

export function mazePlan(
  settings: MazeSettings,
  { rigs, recorded }: Parts,
): Plan<MazeState, MazeAction> {
  if (settings.perception !== undefined && settings.mqtt === undefined)
    throw new InputError("--perception: needs a broker: set mqtt too");
  const { episodes, start, origin, notices, inputsSha256, extremes } = mazeSource(settings);
  const arm = mazeArm(settings, extremes, rigs, recorded && Reflect.get(recorded, "robot"));
  const fullest = extremes.reduce((a, b) => (b.obstacles.length > a.obstacles.length ? b : a));
  const corner: Cell = [fullest.rows - 1, fullest.cols - 1];
  return {
    episodes,
    start,
    isPhysical: arm?.isPhysical ?? false,
    longestPrompt: describeMaze(startOf(fullest, corner, corner, corner)),
    about: { inputsSha256, robot: arm?.about ?? null },
    notices: [...notices, ...(arm?.notices ?? [])],
    modelNotices: (model) => coverageNotices(model, extremes),
    logs: arm?.logs ?? [],
    open: async (surroundings) => (await arm?.open(surroundings)) ?? {},
    facts: ({ start: first, record }) => ({
      ...origin(record.episode),
      rows: first.grid.rows,
      cols: first.grid.cols,
      obstacles: first.grid.obstacles.length,
      body: arm?.nameFor(first.grid) ?? "grid",
      optimalSteps: stepsToGo(first),
    }),
  };
}
