/** The arm and the board of a stored run, for its report and its MCAP file. */
import { measuredScene } from "../../../records/export/measured.ts";
import type { Scene, Timeline } from "../../../records/export/scene.ts";
import type { StoredCell } from "../../../records/stored-task.ts";
import { storedWorkcell } from "../../../robot/cell.ts";
import { chessStateOf } from "../replay.ts";
import { layoutOf } from "./pieces.ts";
import { CHESS_TABLE, solidsOf, trayPlaces } from "./table.ts";

/** The arm plays both sides' moves, and each is an act of its own. */
const actOf: NonNullable<StoredCell["actOf"]> = ({ record }, { state }) =>
  (state as { ply: number }).ply - Number(record?.openingPlies ?? 0) + 1;

export function chessCell(run: object): StoredCell | undefined {
  const workcell = storedWorkcell(run, CHESS_TABLE);
  if (!workcell) return undefined;
  const { robot } = workcell;
  return {
    workcell,
    actOf,
    solidsOf: (state) =>
      solidsOf(
        robot,
        layoutOf(chessStateOf(state).game.board, robot.tray.spares ?? "", trayPlaces(robot)),
      ),
  };
}

export const chessScene = (run: object, folder: string, timeline: Timeline): Scene | undefined =>
  measuredScene(folder, timeline, storedWorkcell(run, CHESS_TABLE), actOf);
