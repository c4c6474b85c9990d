import type { z } from "zod";
import { at } from "../../core/errors.ts";
import type { RunSummary } from "../../records/format.ts";
import { isTimed } from "../../robot/settings.ts";
import { defineTask } from "../../runs/plugins/task.ts";
import { type ToleranceSettings, toleranceSettings } from "./arm/settings.ts";
import { mazeCorrector } from "./corrector.ts";
import { mazePicture } from "./picture.ts";
import type { MazeAction, MazeState } from "./rules/rules.ts";
import { bestActions, regretOf } from "./rules/solver.ts";
import { mazeStateOf, mazeWorld } from "./rules/world.ts";
import { type MazeScore, MazeScorer, mazeFigures } from "./score.ts";
import { mazeDataSettings, mazeSettings, stepLimit } from "./settings.ts";

/** Pick and place on a grid, by a robot arm. */
export const mazeTask = defineTask<
  MazeState,
  MazeAction,
  z.output<typeof mazeSettings>,
  z.input<typeof mazeSettings>
>({
  ...mazeWorld,
  command: "maze",
  description: "run pick-and-place trials in mazes",
  settings: mazeSettings,
  countedBy: "trials",
  defaults: { model: "soda-nano-maze" },
  prepare: async (settings, parts) => (await import("./plan.ts")).mazePlan(settings, parts),
  restore: mazeStateOf,
  stepLimit,
  teacher: (state) => at(bestActions(state), 0),
  regret: regretOf,
  regretUnit: "steps",
  picture: mazePicture,
  scorer: (run) => new MazeScorer(isTimed(run.settings, Reflect.get(run, "robot"))),
  summarize: (summary: RunSummary & MazeScore) => mazeFigures(summary),
  report: async (request) => (await import("./report.ts")).mazeBaselines(request),
  tables: async (runs) => (await import("./report.ts")).mazeTables(runs),
  cell: async (run) => (await import("./arm/cell.ts")).mazeCell(run),
  scene: async (...given) => (await import("./arm/recording.ts")).armRecording(...given),
  furnishing: async () => (await import("./arm/table.ts")).MAZE_TABLE,
  // With perception the world may change between steps.
  replay: ({ settings }) =>
    settings.perception === undefined ? {} : { contradiction: () => undefined },
  forContinuing: {
    robot: "none",
    perception: undefined,
    dryRun: false,
    realTime: false,
    speed: undefined,
  },
  openCorrector: mazeCorrector,
  data: {
    description: "write solver-taught maze examples as chat JSONL",
    settings: mazeDataSettings,
    rows: async (settings: z.output<typeof mazeDataSettings>) =>
      (await import("./data.ts")).mazeRows(settings),
  },
  tools: [
    {
      command: "tolerance",
      description: "find in physics how much error of placement and calibration a table tolerates",
      settings: toleranceSettings,
      run: async (settings: ToleranceSettings, { rigs }) =>
        (await import("./arm/tolerance.ts")).reportTolerance(settings, rigs, console.error),
    },
  ],
});
