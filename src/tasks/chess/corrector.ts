import type { Corrector } from "../../records/stored-task.ts";
import { judgedSearch } from "./engine/board-body.ts";
import { UciEngine } from "./engine/uci-engine.ts";
import { teachChess } from "./rules/teacher.ts";
import type { ChessState } from "./rules/world.ts";
import type { ChessSettings } from "./settings.ts";

const PAWN_CENTIPAWNS = 100;

/** Always the bundled Stockfish at full strength: the run's own engine may be weak, or gone. */
export async function chessCorrector(
  settings: Pick<ChessSettings, "engineTimeout" | "puzzles" | "centipawnLoss" | "analysisNodes">,
): Promise<Corrector<ChessState>> {
  const engine = await UciEngine.start({ engineTimeout: settings.engineTimeout });
  return {
    minRegret: PAWN_CENTIPAWNS,
    notices: [
      settings.puzzles === undefined
        ? "score a model trained on these games with other openings"
        : "score a model trained on these puzzles with other ones",
      ...(settings.centipawnLoss ? [] : ["without --centipawn-loss, no move is known as wasteful"]),
    ],
    async teach({ game }) {
      await engine.newGame();
      const { move } = await judgedSearch(engine, game, { nodes: settings.analysisNodes });
      return { reply: teachChess(game.board, move).reply, answers: [move] };
    },
    close: () => engine.close(),
  };
}
