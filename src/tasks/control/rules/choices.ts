/** The legal actions, agent by agent. No choice that is offered leaves a later agent without one. */
import { at } from "../../../core/errors.ts";
import { type Cell, sameCell } from "../../maze/rules/grid.ts";
import {
  blockOf,
  type ControlState,
  conflictOf,
  DIRECTIONS,
  MOVES,
  type Move,
  type Moves,
  moved,
} from "./rules.ts";

/** Where each agent that has chosen will be. */
type Ends = ReadonlyMap<number, Cell>;

function openMoves(state: ControlState, ends: Ends, agent: number): Move[] {
  return (state.agents.length === 1 ? DIRECTIONS : MOVES).filter((move) =>
    isOpen(state, ends, agent, move),
  );
}

/** The others can all wait, unless one's cell is taken. That one must then get out of the way. */
function isOpen(state: ControlState, ends: Ends, agent: number, move: Move): boolean {
  const { grid, agents } = state;
  const from = at(agents, agent);
  const to = moved(from, move);
  if (blockOf(grid, from, to)) return false;
  if ([...ends].some(([other, end]) => conflictOf(from, to, at(agents, other), end))) return false;
  const chosen = new Map(ends).set(agent, to);
  const taken = [...chosen.values()];
  const next = agents.findIndex(
    (cell, i) => !chosen.has(i) && taken.some((end) => sameCell(end, cell)),
  );
  return next < 0 || DIRECTIONS.some((way) => isOpen(state, chosen, next, way));
}

/** The moves of the next agent after those that have `chosen`. */
export function nextMoves(state: ControlState, chosen: Moves): Move[] {
  if (chosen.length === state.agents.length) return [];
  const ends = new Map(chosen.map((move, i) => [i, moved(at(state.agents, i), move)]));
  return openMoves(state, ends, chosen.length);
}

/** Their number grows exponentially with the agents, so policies take `nextMoves` instead. */
export function legalMoves(state: ControlState, chosen: Moves = []): Moves[] {
  if (chosen.length === state.agents.length) return [chosen];
  return nextMoves(state, chosen).flatMap((move) => legalMoves(state, [...chosen, move]));
}
