import type { Message } from "../../../core/contracts.ts";
import { at } from "../../../core/errors.ts";
import { spellCell } from "../../maze/rules/grid.ts";
import { listCells } from "../../maze/rules/prompt.ts";
import type { ControlState } from "./rules.ts";

export const CONTROL_PROMPT_VERSION = 1;

const GRID = `A cell is (row,col), counted from 0 at the top left. A move goes one cell N, NE, E, SE, S, SW, W or NW: N lowers the row and E raises the column.
Never leave the grid or enter an obstacle. A diagonal move needs both cells beside it to be free of obstacles.`;

const answerForm = (act: string): string => `Answer in four lines:
Observe: where things are
Orient: the way to go
Decide: the next step
Act: ${act}`;

export const CONTROL_RULES = {
  alone: `You steer an agent on a grid. Bring it to its goal by the shortest way, where a diagonal move is 1.41 long.
${GRID}
${answerForm("one direction")}`,
  together: `You steer numbered agents on a grid. They all move at once. Bring all to their goals in few steps.
${GRID}
An agent may also WAIT. It stays on the grid at its goal. Two agents must never end in one cell, swap cells, or cross each other's diagonal. One may enter a cell that another is leaving.
${answerForm("a move for every agent, in the form 1:NE, 2:WAIT, 3:S")}`,
};

/** What changes least comes first and the agents last, so that most of the prompt stays cached. */
export function describeControl({ grid, agents, goals }: ControlState): Message[] {
  const isAlone = agents.length === 1;
  const lines = agents.map(
    (cell, i) =>
      `${isAlone ? "The agent" : `Agent ${i + 1}`} must reach ${spellCell(at(goals, i))} and is at ${spellCell(cell)}`,
  );
  const content = [
    `Grid: ${grid.rows} rows, ${grid.cols} columns`,
    `Obstacles:${listCells(grid.obstacles) || " none"}`,
    ...lines,
    "What is the next step?",
  ].join("\n");
  return [
    { role: "system", content: isAlone ? CONTROL_RULES.alone : CONTROL_RULES.together },
    { role: "user", content },
  ];
}
