import { SUCCESSES } from "../../core/outcomes.ts";
import { meanFigure, rateFigure } from "../../records/figures.ts";
import type { StoredEpisode } from "../../records/read-episodes.ts";
import type { StoredWorld } from "../../records/stored-world.ts";
import { successOf } from "../../records/tally.ts";
import type { RunInfo, RunSummary } from "../../runs/events.ts";
import { ranksOf } from "./rules/board.ts";
import { type Game, gameFrom, play } from "./rules/game.ts";
import { type ChessState, chessWorld } from "./rules/world.ts";
import { type ChessFacts, type ChessScore, ChessScorer } from "./score.ts";
import type { ChessSettings } from "./settings.ts";

const PAPER = [
  ["Paper, Qwen3-4B", "4%", "10.50 moves"],
  ["Paper, o3", "27%", "24.10 moves"],
  ["Paper, SODA-4B", "86%", "14.87 moves"],
  ["Paper, SODA-14B", "94%", "16.01 moves"],
];

const factsOf = ({ record }: StoredEpisode): ChessFacts | undefined =>
  record as ChessFacts | undefined;

export function storedChess(run: RunInfo): StoredWorld<ChessState, string> {
  const settings = run.settings as ChessSettings;
  const world = chessWorld(settings);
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
    world,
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
      const ending = world.ending({ game: gameAt(facts, facts.moves.length), side });
      return ending ? ending.outcome === outcome : !SUCCESSES.includes(outcome);
    },
    pictureOf: ({ game, side }, { action, attempted }) => ({
      kind: "chess",
      ranks: ranksOf(game.board),
      flipped: side === "b",
      lastMove: game.moves.at(-1),
      move: action ?? attempted,
      isRefused: action === null,
    }),
    regretUnit: "centipawns",
    createScorer: () => new ChessScorer(forPuzzles),
    async yardsticks(given) {
      const summary = given as RunSummary & ChessScore;
      const { opponent = "" } = run as { opponent?: string };
      const isPapers = /stockfish/i.test(opponent);
      const row = (name: string, of: typeof summary): string[] => [
        name,
        rateFigure(successOf(of.outcomes, of.scoredEpisodes), "games"),
        meanFigure(of.legalMoves, "moves"),
      ];
      const random = summary.randomBaseline;
      const differences = ` The paper's figures (its table 4) come from models of 4B parameters or more, under the strict guard. This run used ${summary.model ?? `the ${summary.policy} policy`} under the ${summary.guard} guard, against ${opponent} with its own strength and openings.`;
      return [
        {
          title: "Baselines",
          head: ["Player", forPuzzles ? "Solved" : "Completed", "Legal moves"],
          rows: [
            row("This run", summary),
            ...(random ? [row("Random", random)] : []),
            ...(isPapers ? PAPER : []),
          ],
          note: `To see the engine as a baseline, report this run together with one under --policy solver.${isPapers ? differences : ""}`,
        },
      ];
    },
    forContinuing: {},
    openTeacher: async () => (await import("./teacher.ts")).chessTeacher(settings),
  };
}
