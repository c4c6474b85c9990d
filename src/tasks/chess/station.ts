import type { World } from "../../core/contracts.ts";
import { at } from "../../core/errors.ts";
import { Random } from "../../core/random.ts";
import { Resources } from "../../core/resources.ts";
import type { Station } from "../../core/station.ts";
import type { Surroundings } from "../../core/surroundings.ts";
import type { ChessArm } from "./arm/setup.ts";
import { Analyst } from "./engine/analyst.ts";
import { BoardBody, judgedSearch, type Opponent } from "./engine/board-body.ts";
import { type SearchLimits, UciEngine } from "./engine/uci-engine.ts";
import { humanOpponent } from "./opponents/human.ts";
import type { OpponentModel } from "./opponents/model.ts";
import type { ChessState } from "./rules/world.ts";
import { type ChessSettings, DEFAULT_NODES } from "./settings.ts";

export function limitsOf({ nodes, depth, movetime }: SearchLimits): SearchLimits {
  return (nodes ?? depth ?? movetime) ? { nodes, depth, movetime } : { nodes: DEFAULT_NODES };
}

export function playsEngine({ puzzles, opponent }: ChessSettings): boolean {
  return puzzles === undefined && (opponent ?? "engine") === "engine";
}

export function needsAnalyst({ policy, centipawnLoss }: ChessSettings): boolean {
  return policy === "solver" || centipawnLoss;
}

function builtInOpponent(engine: UciEngine | undefined, settings: ChessSettings): Opponent {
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

/** What only some runs have. */
interface Extras {
  readonly arm: ChessArm | undefined;
  readonly rival: OpponentModel | undefined;
}

export async function openChessStation(
  world: World<ChessState, string>,
  settings: ChessSettings,
  surroundings: Surroundings,
  { arm, rival }: Extras,
): Promise<Station<ChessState, string>> {
  const resources = new Resources();
  try {
    const human = settings.opponent === "human" ? humanOpponent(surroundings) : undefined;
    const model = rival && resources.keep(await rival.open());
    const engine = playsEngine(settings)
      ? resources.keep(await UciEngine.start(settings))
      : undefined;
    const opponent = human ?? model ?? builtInOpponent(engine, settings);
    const fullStrength = { engine: settings.engine, engineTimeout: settings.engineTimeout };
    let second: UciEngine | undefined;
    const analyst = async (): Promise<Analyst> =>
      new Analyst(
        (second ??= resources.keep(await UciEngine.start(fullStrength))),
        settings.analysisNodes,
      );
    // Started now, so that its start-up is in no step's latency.
    if (needsAnalyst(settings)) await analyst();
    const table: Station<ChessState, string> = arm
      ? resources.keep(await arm.open(surroundings))
      : {};
    return {
      ...table,
      bodyFor: (start, episode) =>
        new BoardBody(world, opponent, {
          board: table.bodyFor?.(start, episode),
          isOffClock: Boolean(arm ?? human ?? model),
          thinkAhead: table.thinkAhead === true && !human,
        }),
      solve: async ({ state }) => (await analyst()).bestMove(state.game),
      ...(settings.centipawnLoss && {
        regret: async ({ game }, move) => (await analyst()).centipawnLoss(game, move),
      }),
      onStep(step) {
        table.onStep?.(step);
        human?.onStep(step);
      },
      takeMeasurements() {
        const { facts, logs } = table.takeMeasurements?.() ?? {};
        return { facts, logs: { ...logs, ...model?.takeLogs() } };
      },
      close: () => resources.close(),
    };
  } catch (error) {
    await resources.close();
    throw error;
  }
}
