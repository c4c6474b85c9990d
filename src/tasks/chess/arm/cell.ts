import type { StoredCell } from "../../../records/stored-task.ts";
import { storedWorkcell } from "../../../robot/cell.ts";
import { CHESS_TABLE } from "./table.ts";

/** The arm plays both sides' moves, and each is an act of its own. */
export function chessCell(run: object): StoredCell | undefined {
  const workcell = storedWorkcell(run, CHESS_TABLE);
  if (!workcell) return undefined;
  return {
    workcell,
    actOf: ({ record }, { state }) =>
      (state as { ply: number }).ply - Number(record?.openingPlies ?? 0) + 1,
  };
}
