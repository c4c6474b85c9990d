import type { Message } from "../../../core/contracts.ts";
import { type Cell, spellCell } from "./grid.ts";
import type { MazeState } from "./rules.ts";

export const MAZE_PROMPT_VERSION = 1;

const RULES = `You control a robot arm on a grid. Carry the object to the target in as few steps as you can.
A cell is (row,col), counted from 0 at the top left. Each turn you take one of three actions:
- move(row,col): step to the next cell up, down, left or right. Never move diagonally, skip a cell, leave the grid or enter an obstacle.
- pick(row,col): take the object. The arm must be on the object's cell.
- drop(row,col): put the held object down. The arm must be on the target's cell.
Answer in four lines:
Observe: where the arm is, and the cell it must reach next
Orient: which cells are free on the way
Decide: a shortest route
Act: one action, written as move(row,col), pick(row,col) or drop(row,col)`;

export const STATE_WORDS = {
  grid: "Grid: ",
  rows: " rows, ",
  cols: " columns",
  obstacles: "\nObstacles:",
  none: " none",
  target: "\nTarget:",
  object: "\nObject:",
  held: " held by the arm",
  arm: "\nArm:",
  question: "\nWhat is the next action? Give Observe, Orient, Decide and Act.",
} as const;

export function listCells(cells: readonly Cell[]): string {
  return cells.map((cell) => ` ${spellCell(cell)}`).join("");
}

/** The same in every prompt. Without the worked turn, small models only echo the headings. */
export const MAZE_PREAMBLE: readonly Message[] = [
  { role: "system", content: RULES },
  {
    role: "user",
    content: `First, an example.
Grid: 2 rows, 3 columns
Obstacles: (1,0)
Target: (0,2)
Object: (1,1)
Arm: (0,0)${STATE_WORDS.question}`,
  },
  {
    role: "assistant",
    content: `Observe: the arm is at (0,0) and must fetch the object at (1,1).
Orient: (1,0) is an obstacle and (0,1) is free.
Decide: the shortest route is (0,1) (1,1).
Act: move(0,1)`,
  },
];

/** What changes least comes first and the arm last, so that most of the prompt stays cached. */
export function describeMaze({ grid, arm, object, target, holding }: MazeState): Message[] {
  const w = STATE_WORDS;
  const content = [
    `${w.grid}${grid.rows}${w.rows}${grid.cols}${w.cols}`,
    w.obstacles + (listCells(grid.obstacles) || w.none),
    w.target + listCells([target]),
    w.object + (holding ? w.held : listCells([object])),
    w.arm + listCells([arm]),
    w.question,
  ].join("");
  return [...MAZE_PREAMBLE, { role: "user", content }];
}
