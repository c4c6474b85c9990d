import type { World } from "../../core/contracts.ts";
import { at } from "../../core/errors.ts";
import { Random } from "../../core/random.ts";
import type { Station } from "../../core/station.ts";
import { Analyst } from "./engine/analyst.ts";
import { BoardBody, judgedSearch, type Opponent } from "./engine/board-body.ts";
import { type SearchLimits, UciEngine } from "./engine/uci-engine.ts";
import type { ChessState } from "./rules/world.ts";
import { type ChessSettings, DEFAULT_NODES } from "./settings.ts";

export function limitsOf({ nodes, depth, movetime }: SearchLimits): SearchLimits {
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

export async function openChessStation(
  world: World<ChessState, string>,
  settings: ChessSettings,
): Promise<Station<ChessState, string>> {
  const engine = playsEngine(settings) ? await UciEngine.start(settings) : undefined;
  const fullStrength = { engine: settings.engine, engineTimeout: settings.engineTimeout };
  let second: UciEngine | undefined;
  const analyst = async (): Promise<Analyst> =>
    new Analyst((second ??= await UciEngine.start(fullStrength)), settings.analysisNodes);
  const body = new BoardBody(world, opponentOf(engine, settings));
  const close = async (): Promise<void> => {
    await Promise.all([engine?.close(), second?.close()]);
  };
  try {
    // Started now, so that its start-up is in no step's latency.
    if (needsAnalyst(settings)) await analyst();
  } catch (error) {
    await close();
    throw error;
  }
  return {
    bodyFor: () => body,
    solve: async ({ state }) => (await analyst()).bestMove(state.game),
    ...(settings.centipawnLoss && {
      regret: async ({ game }, move) => (await analyst()).centipawnLoss(game, move),
    }),
    close,
  };
}
