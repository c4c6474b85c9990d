import { at, InputError } from "../../../core/errors.ts";
import type { Random } from "../../../core/random.ts";
import { type Split, splitOf } from "../../../core/teaching/split.ts";
import { obstacleRange, type Range, targetsFor } from "../../maze/rules/generate.ts";
import { type Cell, Grid, sameCell } from "../../maze/rules/grid.ts";
import { waveFrom } from "../../maze/rules/solver.ts";
import { type ControlCategory, hasMany, hasObstacles } from "./names.ts";
import { planFor, type TeamPlan } from "./planner.ts";
import { type ControlState, isSolved } from "./rules.ts";

export interface ControlShape {
  /** Grids are square where these two are the same. */
  readonly rows: Range;
  readonly cols: Range;
  readonly density?: Range | undefined;
  /** Of the tasks with several. */
  readonly agents?: number | undefined;
}

export interface Problem {
  readonly start: ControlState;
  readonly plan: TeamPlan;
}

export const PAPER_SHAPE: ControlShape = { rows: [3, 9], cols: [3, 9] };
/** The paper's OP examples are 22% to 51% blocked. It has none of MCO, which needs more room. */
const DENSITY = { OP: [0.2, 0.5], MCO: [0.1, 0.3] } as const;
const MOST_AGENTS_BY_DEFAULT = 9;
const MAX_ATTEMPTS = 2000;
const MAX_PLANS = 60;

export function agentsIn(
  task: ControlCategory,
  { agents }: ControlShape,
  rows: number,
  cols: number,
): number {
  return hasMany(task) ? (agents ?? Math.min(rows, cols, MOST_AGENTS_BY_DEFAULT)) : 1;
}

export function obstaclesIn(task: ControlCategory, shape: ControlShape, cells: number): Range {
  if (!hasObstacles(task)) return [0, 0];
  const density = shape.density ?? DENSITY[hasMany(task) ? "MCO" : "OP"];
  const [min, max] = obstacleRange({ ...shape, density }, cells);
  return [Math.max(1, min), Math.max(1, max)];
}

/**
 * Every prompt of an episode names its layout and its goals, and those alone fix its split. So no
 * generated trial shares a prompt with a training example, whatever the seeds.
 */
function splitOfGoals({ grid, goals }: ControlState): Split {
  if (goals.length > 1)
    return splitOf([grid.key, goals.map((goal) => grid.indexOf(goal)).sort((a, b) => a - b)]);
  // A small free grid has too few cells to leave its split to a hash of each.
  return targetsFor(grid, "trial").some((cell) => sameCell(cell, at(goals, 0)))
    ? "trial"
    : "training";
}

/** Without corner cutting, eight directions reach the same cells as four. */
function placeAgents(grid: Grid, count: number, random: Random): ControlState | undefined {
  const free = grid.cells().filter((cell) => grid.isFree(cell));
  const region = free.length > count ? waveFrom(grid, random.pick(free)).flat() : [];
  if (region.length <= count) return undefined;
  const draw = (): Cell[] => random.sample(region, count);
  return { grid, agents: draw(), goals: draw() };
}

/** The size and the obstacle count are drawn once, so that redrawing cannot favour easy ones. */
export function generateProblem(
  task: ControlCategory,
  shape: ControlShape,
  split: Split,
  random: Random,
): Problem {
  const rows = random.int(...shape.rows);
  const cols = shape.rows.join() === shape.cols.join() ? rows : random.int(...shape.cols);
  const agents = agentsIn(task, shape, rows, cols);
  const count = random.int(...obstaclesIn(task, shape, rows * cols));
  const cells = new Grid(rows, cols, []).cells();
  for (let [attempts, plans] = [0, 0]; attempts < MAX_ATTEMPTS && plans < MAX_PLANS; attempts++) {
    const start = placeAgents(new Grid(rows, cols, random.sample(cells, count)), agents, random);
    if (!start || isSolved(start) || splitOfGoals(start) !== split) continue;
    plans += 1;
    const plan = planFor(start);
    if (plan) return { start, plan };
  }
  throw new InputError(
    `found no solvable ${rows}x${cols} ${task} grid with ${agents} agents and ${count} obstacles; use fewer of them, or a larger size`,
  );
}
