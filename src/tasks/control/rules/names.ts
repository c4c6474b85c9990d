/** One agent or many (`M`), on a free grid or among obstacles. */
export const CONTROL_TASKS = ["FOP", "OP", "MCF", "MCO"] as const;
export type ControlTask = (typeof CONTROL_TASKS)[number];

export const MAX_AGENTS = 32;
export const MIN_SIDE = 3;

export const hasMany = (task: ControlTask): boolean => task === "MCF" || task === "MCO";
export const hasObstacles = (task: ControlTask): boolean => task === "OP" || task === "MCO";
