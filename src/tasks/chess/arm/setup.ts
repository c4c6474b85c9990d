/** The robot of a chess run, and how it is opened. */
import { Random } from "../../../core/random.ts";
import type { Station } from "../../../core/station.ts";
import type { Surroundings } from "../../../core/surroundings.ts";
import type { Drivers } from "../../../robot/robot-file.ts";
import { type RobotSetup, robotSetup } from "../../../robot/setup.ts";
import type { ChessState } from "../rules/world.ts";
import type { ChessSettings } from "../settings.ts";
import { physicsFacts, piecesFacts } from "./account.ts";
import { ArmBoard } from "./body.ts";
import { CHESS_TABLE, type ChessRobot } from "./table.ts";

export interface ChessArm extends Omit<RobotSetup<ChessRobot>, "open"> {
  /** A station whose body carries out either side's moves. It has no opponent. */
  open(surroundings: Surroundings): Promise<Station<ChessState, string>>;
}

/** `stored` is `robot` in the `run.json` of a run that is resumed. */
export function chessArm(
  settings: ChessSettings & { readonly robot: string },
  drivers: Drivers,
  stored?: unknown,
): ChessArm {
  const setup = robotSetup(settings, CHESS_TABLE, drivers, stored);
  const { workcell } = setup;
  return {
    ...setup,
    async open(surroundings) {
      const rig = await setup.open(surroundings);
      const board = new ArmBoard(workcell, rig, settings.setUp !== "operator");
      return {
        bodyFor(_, episode) {
          board.random = new Random("table", settings.seed, episode);
          return board;
        },
        takeMeasurements() {
          const { logs, physics } = rig.endEpisode();
          const { layout } = board;
          const facts = {
            body: setup.name,
            motionS: Number(board.motionS.toFixed(3)),
            ...(layout.length > 0 && {
              pieces: piecesFacts(workcell.robot, layout, board.inTransit()),
            }),
            ...(physics && { physics: physicsFacts(workcell.robot, layout, physics) }),
          };
          return { logs, facts };
        },
        thinkAhead: setup.thinkAhead,
        cell: rig.cell,
        onStep: (step) => rig.onStep?.(step),
        close: () => rig.close?.(),
      };
    },
  };
}
