import { Resources } from "../../../core/resources.ts";
import type { Station } from "../../../core/station.ts";
import { Analyst } from "../engine/analyst.ts";
import { BoardBody, judgedSearch } from "../engine/board-body.ts";
import { type EngineSettings, UciEngine } from "../engine/uci-engine.ts";
import { type ChessState, chessWorld } from "../rules/world.ts";
import { limitsOf } from "../station.ts";
import { moveOf, type Rung } from "./ladder.ts";
import type { RateSettings } from "./settings.ts";

export interface RatedState extends ChessState {
  /** The opponent. Only a game's start is sure to have it, and it never reaches a prompt. */
  readonly rung?: Rung;
}

export function rungOf({ rung }: RatedState): Rung {
  if (!rung) throw new Error("this game has no opponent");
  return rung;
}

/** The rungs and the analyst are always the bundled Stockfish, since the scale rests on it. */
export async function openRateStation(
  settings: RateSettings,
): Promise<Station<RatedState, string>> {
  const resources = new Resources();
  const start = async (given: EngineSettings): Promise<UciEngine> =>
    resources.keep(await UciEngine.start(given));
  const bundled = { engineTimeout: settings.engineTimeout };
  try {
    const opponent = await start(bundled);
    const player = settings.policy === "solver" ? await start(settings) : undefined;
    const analyst =
      settings.centipawnLoss && new Analyst(await start(bundled), settings.analysisNodes);
    const seated = player ? [opponent, player] : [opponent];
    return {
      bodyFor: (first) =>
        new BoardBody(chessWorld(settings), {
          async newGame() {
            // A player whose search ran out of time is still at it.
            await player?.interrupt();
            await Promise.all(seated.map((engine) => engine.newGame()));
          },
          interrupt: () => opponent.interrupt(),
          move: ({ game }) => moveOf(rungOf(first), opponent, game, settings.seed),
        }),
      ...(player && {
        solve: async ({ state }) =>
          (await judgedSearch(player, state.game, limitsOf(settings))).move,
      }),
      ...(analyst && { regret: ({ game }, move) => analyst.centipawnLoss(game, move) }),
      close: () => resources.close(),
    };
  } catch (error) {
    await resources.close();
    throw error;
  }
}
