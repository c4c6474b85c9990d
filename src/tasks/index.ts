import type { AnyTask } from "../runs/plugins/task.ts";

/** The built-in tasks, by name. Nothing else outside their folders names one. */
export const BUILT_IN_TASKS = new Map<string, () => Promise<AnyTask>>([
  ["maze", async () => (await import("./maze/task.ts")).mazeTask],
  ["chess", async () => (await import("./chess/task.ts")).chessTask],
  ["rate", async () => (await import("./chess/rating/task.ts")).rateTask],
  ["spod", async () => (await import("./spod/task.ts")).spodTask],
  ["control", async () => (await import("./control/task.ts")).controlTask],
  ["space", async () => (await import("./space/task.ts")).spaceTask],
  ["route", async () => (await import("./routes/task.ts")).routeTask],
  ["city", async () => (await import("./city/task.ts")).cityTask],
]);

/** What `soda bench` plays unless told otherwise, and the model that `soda doctor` tries. */
export const SAMPLE_TASK = "maze";
export const SAMPLE_MODEL = "soda-nano-maze";

/** What `soda bench` can replay. Under these settings the same actions always meet the same states. */
export const BENCH_TASKS: Readonly<Record<string, object>> = {
  maze: {},
  chess: { opponent: "random", analysisNodes: 1000 },
};
