import type { World } from "../../../core/contracts.ts";
import { type Cell, sameCell } from "../../maze/rules/grid.ts";
import { legalMoves, nextMoves } from "./choices.ts";
import { parseMoves } from "./parse.ts";
import { CONTROL_PROMPT_VERSION, describeControl } from "./prompt.ts";
import {
  applyMoves,
  type ControlState,
  checkMoves,
  isSolved,
  type Moves,
  movesIn,
  spellMove,
  spellMoves,
} from "./rules.ts";

/** An agent is its number, and its goal that number after a `g`. */
function draw({ grid, agents, goals }: ControlState): string {
  const mark = (cell: Cell): string => {
    const numberIn = (cells: readonly Cell[]): number =>
      cells.findIndex((other) => sameCell(other, cell)) + 1;
    if (numberIn(agents) > 0) return String(numberIn(agents));
    if (numberIn(goals) > 0) return `g${numberIn(goals)}`;
    return grid.isFree(cell) ? "." : "#";
  };
  const width = `g${agents.length}`.length;
  const line = (row: number): string =>
    Array.from({ length: grid.cols }, (_, col) => mark([row, col]).padStart(width)).join(" ");
  return Array.from({ length: grid.rows }, (_, row) => line(row)).join("\n");
}

/** The grid control tasks of the SODA paper's appendix B: FOP, OP, MCF and MCO. */
export const controlWorld: World<ControlState, Moves> = {
  name: "control",
  promptVersion: CONTROL_PROMPT_VERSION,
  describe: describeControl,
  parse: (reply, { agents }) => parseMoves(reply, agents.length),
  check: checkMoves,
  legalActions: (state) => legalMoves(state),
  nextParts(state, begun) {
    const chosen = movesIn(begun);
    return nextMoves(state, chosen).map(
      (move) => ` ${spellMove(move, chosen.length, state.agents.length)}`,
    );
  },
  apply: applyMoves,
  ending: (state) => (isSolved(state) ? { outcome: "success" } : undefined),
  loopKey: ({ agents }) => agents.join(" "),
  spell: spellMoves,
  record: ({ grid, agents, goals }) => ({ grid: grid.lines(), agents, goals }),
  draw,
};
