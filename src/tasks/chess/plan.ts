import type { ModelInfo } from "../../core/model.ts";
import type { ExportFormat } from "../../records/recover.ts";
import type { Plan } from "../../runs/plugins/plan.ts";
import { UciEngine } from "./engine/uci-engine.ts";
import { longestPrompt } from "./model.ts";
import { makePgn, resultOf } from "./rules/pgn.ts";
import { type ChessState, chessWorld } from "./rules/world.ts";
import type { ChessSettings } from "./settings.ts";
import { chessSource } from "./source.ts";
import { limitsOf, needsAnalyst, openChessStation, playsEngine } from "./station.ts";

const GAMES: ExportFormat = {
  file: "games.pgn",
  opens: (line, before) => line.startsWith("[") && before.endsWith("\n\n"),
  episodeOf(game) {
    const round = /^\[Round "(\d+)"\]$/m.exec(game)?.[1];
    return round !== undefined && /\s(1-0|0-1|1\/2-1\/2|\*)\n\n$/.test(game)
      ? Number(round) - 1
      : undefined;
  },
};

/** Starts the engine once, so that a wrong path or strength is refused before anything runs. */
async function engineName(settings: ChessSettings): Promise<string | undefined> {
  if (!playsEngine(settings) && !needsAnalyst(settings)) return undefined;
  const engine = await UciEngine.start(settings);
  await engine.close();
  return engine.name;
}

function hintNotices({ name, trainedFor }: ModelInfo, settings: ChessSettings): string[] {
  return trainedFor.hints === "none" && (settings.showHistory || settings.showLegalMoves)
    ? [`${name} was trained on the board alone; expect a history or a move list to confuse it`]
    : [];
}

export async function chessPlan(settings: ChessSettings): Promise<Plan<ChessState, string>> {
  const source = chessSource(settings);
  const world = chessWorld(settings);
  const name = await engineName(settings);
  const forPuzzles = settings.puzzles !== undefined;
  const opponent = forPuzzles ? "puzzle" : playsEngine(settings) && name ? name : "random mover";
  const { skill, elo } = settings;

  return {
    episodes: source.episodes,
    start: source.start,
    longestPrompt: longestPrompt(settings),
    about: {
      inputsSha256: source.inputsSha256,
      opponent,
      engine:
        name === undefined
          ? null
          : { name, ...(playsEngine(settings) && { ...limitsOf(settings), skill, elo }) },
    },
    notices: source.notices,
    modelNotices: (model) => hintNotices(model, settings),
    open: (_, policy) => openChessStation(world, { ...settings, policy }),
    facts: ({ start, record, steps, state }) => ({
      ...source.origin(record.episode),
      color: start.side === "w" ? "white" : "black",
      startFen: start.game.startFen,
      moves: state.game.moves,
      openingPlies: start.game.moves.length,
      legalMoves: steps.filter(({ action }) => action !== null).length,
      result: resultOf(state, record)[0],
    }),
    episodeFile: {
      ...GAMES,
      pieceOf: ({ start, record, state, player }) =>
        makePgn(state, record, {
          event: forPuzzles
            ? `Puzzle ${Reflect.get(source.origin(record.episode), "puzzle")}`
            : "SODA match",
          date: new Date(),
          round: record.episode + 1,
          player,
          opponent,
          openingPlies: start.game.moves.length,
        }),
    },
    hasBaseline: settings.baseline,
  };
}
