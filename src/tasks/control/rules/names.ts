/** One agent or many (`M`), on a free grid or among obstacles. */
export const CONTROL_CATEGORIES = ["FOP", "OP", "MCF", "MCO"] as const;
export type ControlCategory = (typeof CONTROL_CATEGORIES)[number];

export const MAX_AGENTS = 32;
export const MIN_SIDE = 3;

export const hasMany = (task: ControlCategory): boolean => task === "MCF" || task === "MCO";
export const hasObstacles = (task: ControlCategory): boolean => task === "OP" || task === "MCO";
