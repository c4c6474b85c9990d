/** Gold reasoning, and the paper's five quality standards as checks on its text. */
import { at } from "../../../core/errors.ts";
import { type Flaw, readStages, writeStages } from "../../../core/teaching/stages.ts";
import { type Cell, sameCell, spellCell } from "../../maze/rules/grid.ts";
import { listCells } from "../../maze/rules/prompt.ts";
import { parseMoves } from "./parse.ts";
import { movesAt, planAfter, startsOf, stepsIn, type TeamPlan } from "./planner.ts";
import {
  applyMoves,
  blockOf,
  type ControlState,
  checkMoves,
  DIRECTIONS,
  isSolved,
  lengthOf,
  moved,
  spellMoves,
} from "./rules.ts";
import { bestMoves, lengthToGo } from "./solver.ts";

function observed({ agents, goals }: ControlState): string {
  return agents
    .map(
      (cell, i) =>
        `${agents.length > 1 ? `${i + 1} goes ` : ""}from ${spellCell(cell)} to ${spellCell(at(goals, i))}`,
    )
    .join(", ");
}

/** What comes before the routes. Among obstacles, a search spreads from the goal to the agent. */
function surveyed(state: ControlState): string {
  const { grid, agents, goals } = state;
  if (agents.length > 1) return "one cell a step, and each route clear of those before it";
  const [from, to] = [at(agents, 0), at(goals, 0)];
  if (grid.obstacles.length === 0)
    return `rows to go ${to[0] - from[0]}, columns to go ${to[1] - from[1]}`;
  const nearer = grid
    .cells()
    .filter((cell) => lengthToGo(state, cell) < lengthToGo(state))
    .sort((a, b) => lengthToGo(state, a) - lengthToGo(state, b));
  const lengths = [...nearer, from].map(
    (cell) => ` ${spellCell(cell)} ${lengthToGo(state, cell).toFixed(1)}`,
  );
  return `lengths from the goal${lengths.join("")}`;
}

/** The four stages for the first step of `plan`, and every action that is known to be right. */
export function teachControl(
  state: ControlState,
  plan: TeamPlan,
): { reply: string; answers: string[] } {
  const routes = [...plan].map(([i, route]) => `route ${i + 1}:${listCells(route)}`);
  const act = spellMoves(movesAt(plan, 0) ?? []);
  return {
    reply: writeStages({
      observe: observed(state),
      orient: [surveyed(state), ...routes].join("; "),
      decide: `go to${listCells(startsOf(planAfter(plan, 1)))}`,
      act,
    }),
    answers: state.agents.length > 1 ? [act] : bestMoves(state),
  };
}

const cellsIn = (text: string): Cell[] =>
  Array.from(text.matchAll(/\((\d+),(\d+)\)/g), ([, row, col]) => [Number(row), Number(col)]);

const sameCells = (a: readonly Cell[], b: readonly Cell[]): boolean => a.join(" ") === b.join(" ");

/** Each written length is one move more than the least that is written beside it. */
function surveyHolds({ grid, agents, goals }: ControlState, survey: string): boolean {
  if (agents.length > 1) return true;
  const [from, goal] = [at(agents, 0), at(goals, 0)];
  if (grid.obstacles.length === 0) {
    const [rows, cols] = (survey.match(/-?\d+/g) ?? []).map(Number);
    return sameCell([from[0] + Number(rows), from[1] + Number(cols)], goal);
  }
  const lengths = new Map<string, number>();
  for (const [entry, length] of survey.matchAll(/\(\d+,\d+\) ([\d.]+)/g)) {
    const cell = at(cellsIn(entry), 0);
    const ways = DIRECTIONS.filter((move) => !blockOf(grid, cell, moved(cell, move))).map(
      (move) => (lengths.get(moved(cell, move).join()) ?? Infinity) + lengthOf(move),
    );
    const least = sameCell(cell, goal) ? 0 : Math.min(...ways);
    if (!(Math.abs(least - Number(length)) < 0.1)) return false;
    lengths.set(cell.join(), Number(length));
  }
  return lengths.has(from.join());
}

/** The rules judge every step of the written routes, to their end. */
function routesHold(start: ControlState, plan: TeamPlan): boolean {
  if (!sameCells(startsOf(plan), start.agents)) return false;
  let state = start;
  for (let step = 0; step < stepsIn(plan); step++) {
    const moves = movesAt(plan, step);
    if (!moves || checkMoves(state, moves)) return false;
    state = applyMoves(state, moves);
  }
  return isSolved(state);
}

/** The first standard that a reply breaks. */
export function flawIn(state: ControlState, reply: string): Flaw | undefined {
  const { agents, goals } = state;
  const stages = readStages(reply);
  if (!stages) return "stages out of order";
  const { action } = parseMoves(reply, agents.length);
  if (!action || checkMoves(state, action)) return "wrong answer";
  if (agents.length === 1 && !bestMoves(state).includes(at(action, 0))) return "wrong answer";
  if (
    !sameCells(
      cellsIn(stages.observe),
      agents.flatMap((cell, i) => [cell, at(goals, i)]),
    )
  )
    return "lost context";
  const [survey = "", ...routes] = stages.orient.split("; route ");
  const plan = new Map(routes.map((route) => [Number.parseInt(route, 10) - 1, cellsIn(route)]));
  if (!surveyHolds(state, survey) || !routesHold(state, plan)) return "false step";
  const next = applyMoves(state, action).agents;
  return sameCells(cellsIn(stages.decide), next) && sameCells(startsOf(planAfter(plan, 1)), next)
    ? undefined
    : "reasoning and answer differ";
}
