import type { StoredCell } from "../../../records/stored-task.ts";
import { storedWorkcell } from "../../../robot/cell.ts";
import { mazeStateOf } from "../rules/world.ts";
import { MAZE_TABLE, solidsOf } from "./table.ts";

export function mazeCell(run: object): StoredCell | undefined {
  const workcell = storedWorkcell(run, MAZE_TABLE);
  if (!workcell) return undefined;
  return {
    workcell,
    solidsOf: (state) => solidsOf(workcell, mazeStateOf(state)),
    gripOf: ({ action }) =>
      action?.startsWith("pick") ? "closed" : action?.startsWith("drop") ? "open" : undefined,
  };
}
