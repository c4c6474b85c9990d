import type { World } from "../../core/contracts.ts";
import { at } from "../../core/errors.ts";
import { Random } from "../../core/random.ts";
import type { Station } from "../../core/station.ts";
import { BoardBody, judgedSearch, type Opponent } from "./engine/board-body.ts";
import { type SearchLimits, UciEngine } from "./engine/uci-engine.ts";
import type { ChessState } from "./rules/world.ts";
import { type ChessSettings, DEFAULT_NODES } from "./settings.ts";

/** Evaluations are capped here, so that one missed mate does not swamp a game's mean. */
const CAP_CENTIPAWNS = 1000;

export function limitsOf({ nodes, depth, movetime }: ChessSettings): SearchLimits {
  return (nodes ?? depth ?? movetime) ? { nodes, depth, movetime } : { nodes: DEFAULT_NODES };
}

export function playsEngine({ puzzles, opponent }: ChessSettings): boolean {
  return puzzles === undefined && opponent !== "random";
}

export function needsAnalyst({ policy, centipawnLoss }: ChessSettings): boolean {
  return policy === "solver" || centipawnLoss;
}

function opponentOf(engine: UciEngine | undefined, settings: ChessSettings): Opponent {
  return {
    newGame: async () => engine?.newGame(),
    interrupt: async () => engine?.interrupt(),
    async move({ game, solution }) {
      if (solution) return at(solution, game.moves.length);
      if (engine) return (await judgedSearch(engine, game, limitsOf(settings))).move;
      return new Random("opponent", settings.seed, game.startFen, ...game.moves).pick(game.legal);
    },
  };
}

/** The analyst is a second process at full strength, so that its searches never help the opponent. */
export async function openChessStation(
  world: World<ChessState, string>,
  settings: ChessSettings,
): Promise<Station<ChessState, string>> {
  const engine = playsEngine(settings) ? await UciEngine.start(settings) : undefined;
  const fullStrength = { engine: settings.engine, engineTimeout: settings.engineTimeout };
  let analyst: UciEngine | undefined;
  const analyse = async (
    { game }: ChessState,
    only?: string,
  ): Promise<{ move: string; centipawns: number }> => {
    analyst ??= await UciEngine.start(fullStrength);
    await analyst.interrupt();
    await analyst.newGame();
    const { move, centipawns } = await judgedSearch(
      analyst,
      game,
      { nodes: settings.analysisNodes },
      only,
    );
    if (only !== undefined && move !== only)
      throw analyst.fail("ignores searchmoves, so it cannot grade moves");
    if (centipawns === undefined && settings.centipawnLoss)
      throw analyst.fail("gave no score, so it cannot grade moves");
    return {
      move,
      centipawns: Math.max(-CAP_CENTIPAWNS, Math.min(CAP_CENTIPAWNS, centipawns ?? 0)),
    };
  };
  const centipawnLoss = async (state: ChessState, move: string): Promise<number> => {
    const best = await analyse(state);
    return best.move === move
      ? 0
      : Math.max(0, best.centipawns - (await analyse(state, move)).centipawns);
  };
  const body = new BoardBody(world, opponentOf(engine, settings));
  const close = async (): Promise<void> => {
    await Promise.all([engine?.close(), analyst?.close()]);
  };
  try {
    // Started now, so that its start-up is in no step's latency.
    if (needsAnalyst(settings)) analyst = await UciEngine.start(fullStrength);
  } catch (error) {
    await close();
    throw error;
  }
  return {
    bodyFor: () => body,
    solve: async ({ state }) => (await analyse(state)).move,
    ...(settings.centipawnLoss && { regret: centipawnLoss }),
    close,
  };
}
