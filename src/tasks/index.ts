import type { AnyTask } from "../runs/plugins/task.ts";
import { rateTask } from "./chess/rating/task.ts";
import { chessTask } from "./chess/task.ts";
import { cityTask } from "./city/task.ts";
import { controlTask } from "./control/task.ts";
import { mazeTask } from "./maze/task.ts";
import { routeTask } from "./routes/task.ts";
import { spaceTask } from "./space/task.ts";
import { spodTask } from "./spod/task.ts";

/** The built-in tasks. Nothing else outside their folders names one. */
export const BUILT_IN_TASKS: readonly AnyTask[] = [
  mazeTask,
  chessTask,
  rateTask,
  spodTask,
  controlTask,
  spaceTask,
  routeTask,
  cityTask,
];

/** What `soda bench` plays, and whose model `soda doctor` tries. */
export const SAMPLE_TASK: AnyTask = mazeTask;
export const SAMPLE_MODEL = String(SAMPLE_TASK.defaults?.model);
