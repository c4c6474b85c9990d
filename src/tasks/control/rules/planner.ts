/**
 * The teacher's plan. A lone agent's is a shortest way. Several agents are planned one after
 * another, each by A* through space and time around those before it (Silver, 2005). That is free
 * of conflicts, but it need not be the quickest plan, and it can miss one that exists.
 */
import TinyQueue from "tinyqueue";
import { at } from "../../../core/errors.ts";
import { Random } from "../../../core/random.ts";
import { type Cell, type Grid, sameCell } from "../../maze/rules/grid.ts";
import {
  applyMoves,
  blockOf,
  type ControlState,
  conflictOf,
  isSolved,
  lengthOf,
  MOVES,
  type Move,
  type Moves,
  moveBetween,
  moved,
} from "./rules.ts";
import { bestMoves, costsTo, lengthToGo } from "./solver.ts";

/** A cell for each step, from now until the agent is at its goal for good. */
export type Route = readonly Cell[];
/** Each agent's route, in the order in which they were planned. */
export type TeamPlan = ReadonlyMap<number, Route>;

const MAX_ORDERS = 16;

export const cellAt = (route: Route, step: number): Cell =>
  at(route, Math.min(step, route.length - 1));

const stepsOf = (routes: Iterable<Route>): number =>
  Math.max(0, ...Array.from(routes, ({ length }) => length - 1));

export const stepsIn = (plan: TeamPlan): number => stepsOf(plan.values());

/** Fewer steps come first, and then less travel. */
const stepCost = (move: Move): number => 1 + lengthOf(move) / 1000;

interface Visit {
  readonly cell: Cell;
  readonly step: number;
  readonly cost: number;
  readonly estimate: number;
  readonly before?: Visit;
}

function routeAround(
  others: readonly Route[],
  grid: Grid,
  start: Cell,
  goal: Cell,
  toGo: Float64Array,
): Route | undefined {
  const stillFrom = stepsOf(others);
  const freeFrom = Math.max(
    0,
    ...others.map((route) => route.findLastIndex((cell) => sameCell(cell, goal)) + 1),
  );
  const seen = new Set<number>();
  const queue = new TinyQueue<Visit>(
    [{ cell: start, step: 0, cost: 0, estimate: 0 }],
    (a, b) => a.estimate - b.estimate || b.step - a.step,
  );
  for (let visit; (visit = queue.pop()); ) {
    const { cell: from, step } = visit;
    if (step >= freeFrom && sameCell(from, goal)) {
      const route: Cell[] = [];
      for (let back: Visit | undefined = visit; back; back = back.before) route.push(back.cell);
      return route.reverse();
    }
    // Once the others stand still, a later visit to a cell is no different from an earlier one.
    const key = Math.min(step, stillFrom + 1) * toGo.length + grid.indexOf(from);
    if (seen.has(key)) continue;
    seen.add(key);
    for (const move of MOVES) {
      const cell = moved(from, move);
      const meets = (route: Route): unknown =>
        conflictOf(from, cell, cellAt(route, step), cellAt(route, step + 1));
      if (blockOf(grid, from, cell) || others.some(meets)) continue;
      const cost = visit.cost + stepCost(move);
      // Rounded, so that equal routes tie and the deepest goes first.
      const estimate = Math.round((cost + at(toGo, grid.indexOf(cell))) * 1e6);
      queue.push({ cell, step: step + 1, cost, estimate, before: visit });
    }
  }
  return undefined;
}

function planAlone(start: ControlState): TeamPlan | undefined {
  if (lengthToGo(start) === Infinity) return undefined;
  const route = [...start.agents];
  for (let state = start; !isSolved(state); route.push(...state.agents))
    state = applyMoves(state, bestMoves(state).slice(0, 1));
  return new Map([[0, route]]);
}

/** Undefined where none is found. */
export function planFor(state: ControlState): TeamPlan | undefined {
  const { grid, agents, goals } = state;
  if (agents.length === 1) return planAlone(state);
  const toGo = goals.map((goal) => costsTo(grid, goal, stepCost));
  let order = [...agents.keys()];
  for (let tries = 1; tries <= MAX_ORDERS; tries++) {
    const plan = new Map<number, Route>();
    const stuck = order.find((i) => {
      const route = routeAround([...plan.values()], grid, at(agents, i), at(goals, i), at(toGo, i));
      if (route) plan.set(i, route);
      return !route;
    });
    if (stuck === undefined) return plan;
    // Two agents can put each other first for ever, so the rest are shuffled now and then.
    const rest = order.filter((i) => i !== stuck);
    order = [
      stuck,
      ...(tries % 4 === 0 ? new Random("order", tries).sample(rest, rest.length) : rest),
    ];
  }
  return undefined;
}

/** Undefined where a route skips a cell. */
export function movesAt(plan: TeamPlan, step: number): Moves | undefined {
  const moves = [...plan]
    .sort(([a], [b]) => a - b)
    .map(([, route]) => moveBetween(cellAt(route, step), cellAt(route, step + 1)));
  return moves.every((move) => move !== undefined) ? moves : undefined;
}

/** What is left of a plan after some steps. */
export function planAfter(plan: TeamPlan, steps: number): TeamPlan {
  return new Map(
    [...plan].map(([i, route]) => [i, route.slice(Math.min(steps, route.length - 1))]),
  );
}

/** Where a plan begins. */
export function startsOf(plan: TeamPlan): Cell[] {
  return [...plan].sort(([a], [b]) => a - b).map(([, route]) => at(route, 0));
}
