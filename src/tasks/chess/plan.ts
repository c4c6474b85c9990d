import { InputError } from "../../core/errors.ts";
import type { ModelInfo } from "../../core/model.ts";
import { mismatchNotices } from "../../llm/open.ts";
import type { ExportFormat } from "../../records/recover.ts";
import type { Finished, Plan } from "../../runs/plugins/plan.ts";
import type { Parts } from "../../runs/plugins/task.ts";
import { UciEngine } from "./engine/uci-engine.ts";
import { longestPrompt } from "./model.ts";
import { OPPONENT_LOG, OpponentModel } from "./opponents/model.ts";
import { makePgn, resultOf } from "./rules/pgn.ts";
import { type ChessOptions, type ChessState, chessWorld } from "./rules/world.ts";
import type { ChessFacts } from "./score.ts";
import { type ChessSettings, robotOf } from "./settings.ts";
import { chessSource } from "./source.ts";
import { limitsOf, needsAnalyst, openChessStation, playsEngine } from "./station.ts";

export const GAMES: ExportFormat = {
  file: "games.pgn",
  opens: (line, before) => line.startsWith("[") && before.endsWith("\n\n"),
  episodeOf(game) {
    const round = /^\[Round "(\d+)"\]$/m.exec(game)?.[1];
    return round !== undefined && /\s(1-0|0-1|1\/2-1\/2|\*)\n\n$/.test(game)
      ? Number(round) - 1
      : undefined;
  },
};

export function pgnOf(
  { start, record, state, player }: Finished<ChessState>,
  event: string,
  opponent: string,
): string {
  return makePgn(state, record, {
    event,
    date: new Date(),
    round: record.episode + 1,
    player,
    opponent,
    openingPlies: start.game.moves.length,
  });
}

export function gameFacts({ start, record, steps, state }: Finished<ChessState>): ChessFacts {
  return {
    color: start.side === "w" ? "white" : "black",
    startFen: start.game.startFen,
    moves: state.game.moves,
    openingPlies: start.game.moves.length,
    legalMoves: steps.filter(({ action }) => action !== null).length,
    result: resultOf(state, record)[0],
  };
}

/** Starts the engine once, so that a wrong path or strength is refused before anything runs. */
async function engineName(settings: ChessSettings): Promise<string | undefined> {
  if (!playsEngine(settings) && !needsAnalyst(settings)) return undefined;
  const engine = await UciEngine.start(settings);
  await engine.close();
  return engine.name;
}

export function hintNotices({ name, trainedFor }: ModelInfo, settings: ChessOptions): string[] {
  return trainedFor.hints === "none" && (settings.showHistory || settings.showLegalMoves)
    ? [`${name} was trained on the board alone; expect a history or a move list to confuse it`]
    : [];
}

/** A person expects one game, from the starting position. */
function forHuman(settings: ChessSettings): ChessSettings {
  const { games = settings.color === "both" ? 2 : 1, openings = "none" } = settings;
  return { ...settings, games, openings };
}

export async function chessPlan(
  settings: ChessSettings,
  { rigs, models, recorded }: Parts,
): Promise<Plan<ChessState, string>> {
  const isHuman = settings.opponent === "human";
  if (isHuman && settings.parallel > 1)
    throw new InputError("--parallel: there is one person, so it must be 1");
  const source = chessSource(isHuman ? forHuman(settings) : settings, recorded);
  const robot = robotOf(settings);
  const arm =
    robot === undefined
      ? undefined
      : (await import("./arm/setup.ts")).chessArm(
          { ...settings, robot },
          rigs,
          recorded && Reflect.get(recorded, "robot"),
        );
  const rival = settings.opponent === "model" ? new OpponentModel(settings, models) : undefined;
  const rivalInfo = await rival?.identify();
  const world = chessWorld(settings);
  const name = await engineName(settings);
  const forPuzzles = settings.puzzles !== undefined;
  const opponent = forPuzzles
    ? "puzzle"
    : ({ engine: name, model: rivalInfo?.name, human: "human", random: "random mover" }[
        settings.opponent ?? "engine"
      ] ?? "?");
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
      ...(rivalInfo && { opponentModel: { name: rivalInfo.name, sha256: rivalInfo.sha256 } }),
      ...(arm && { robot: arm.about }),
    },
    isPhysical: isHuman || arm?.isPhysical === true,
    notices: [
      ...(isHuman ? [] : source.notices),
      ...(arm?.notices ?? []),
      ...(rivalInfo
        ? [...mismatchNotices(rivalInfo, world), ...hintNotices(rivalInfo, settings)]
        : []),
    ],
    logs: [...(arm?.logs ?? []), ...(rival ? [OPPONENT_LOG] : [])],
    modelNotices: (model) => hintNotices(model, settings),
    open: (surroundings, policy) =>
      openChessStation(world, { ...settings, policy }, surroundings, { arm, rival }),
    facts: (finished) => ({ ...source.origin(finished.record.episode), ...gameFacts(finished) }),
    episodeFile: {
      ...GAMES,
      pieceOf(finished) {
        const puzzle = Reflect.get(source.origin(finished.record.episode), "puzzle");
        return pgnOf(finished, forPuzzles ? `Puzzle ${puzzle}` : "SODA match", opponent);
      },
    },
    // Neither a person nor an arm is made to play every game again.
    hasBaseline: settings.baseline && !isHuman && !arm,
  };
}
