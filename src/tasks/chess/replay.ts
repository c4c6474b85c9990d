/** A stored step holds only its position, so its game is played again from the episode's moves. */

import type { StoredEpisode } from "../../records/read-episodes.ts";
import type { Replay } from "../../records/stored-task.ts";
import { type Game, gameFrom, play } from "./rules/game.ts";
import {
  BY_FORFEIT,
  type ChessOptions,
  type ChessState,
  COMPLETED,
  chessRules,
} from "./rules/world.ts";
import type { ChessFacts } from "./score.ts";

const factsOf = ({ record }: StoredEpisode): ChessFacts | undefined =>
  record as ChessFacts | undefined;

/** The position alone, with no moves before it. */
export function chessStateOf(recorded: unknown): ChessState {
  const game = gameFrom((recorded as { fen: string }).fen);
  return { game, side: game.board.turn };
}

export function chessReplay(
  settings: ChessOptions & { readonly puzzles?: string | undefined },
): Replay<ChessState> {
  const forPuzzles = settings.puzzles !== undefined;
  let latest: { facts: ChessFacts; game: Game } | undefined;
  /** Steps are read in order, so each game goes on from the one before. */
  const gameAt = (facts: ChessFacts, ply: number): Game => {
    const from =
      latest?.facts === facts && latest.game.moves.length <= ply
        ? latest.game
        : gameFrom(facts.startFen);
    latest = { facts, game: facts.moves.slice(from.moves.length, ply).reduce(play, from) };
    return latest.game;
  };
  return {
    stateAt(episode, { state }) {
      const { fen, ply } = state as { fen: string; ply: number };
      const facts = factsOf(episode);
      const game = facts ? gameAt(facts, ply) : gameFrom(fen);
      if (game.fen !== fen) throw new Error("the position does not follow from the game's moves");
      return { game, side: game.board.turn };
    },
    contradiction(episode, { state, action }) {
      const listed = factsOf(episode)?.moves[(state as { ply: number }).ply] ?? action;
      return listed === action ? undefined : `the game's moves have ${listed} here`;
    },
    endsAsRecorded(episode) {
      const [facts, outcome] = [factsOf(episode), episode.record?.outcome];
      // A puzzle's solution is not in the record.
      if (!facts || !outcome || forPuzzles) return true;
      const side = facts.color === "white" ? "w" : "b";
      const game = gameAt(facts, facts.moves.length);
      const ending = chessRules.ending({ game, side }, settings);
      if (episode.record?.reason?.startsWith(BY_FORFEIT))
        return !ending && outcome === "win" && game.board.turn !== side;
      return ending ? ending.outcome === outcome : !COMPLETED.includes(outcome);
    },
  };
}
