import { z } from "zod";
import { decimal, oneOf, toggle, whole } from "../../io/fields.ts";
import { setting, text } from "../../io/flag-help.ts";
import { motionSettings } from "../../robot/settings.ts";
import { dataSettings } from "../../runs/data.ts";
import type { CommonSettings } from "../../runs/settings.ts";

export const DEFAULT_GAMES = 10;
export const DEFAULT_NODES = 5000;
export const MAX_NODES = 1e12;

const engineSettings = {
  engine: setting(text().optional(), {
    value: "path",
    text: "a chess engine that speaks UCI (default: the bundled Stockfish)",
    input: true,
    local: true,
  }),
  engineTimeout: setting(decimal(0.01, 86_400).default(60), {
    value: "seconds",
    text: "how long an engine may take over a move, beyond any --movetime",
  }),
};

export const hintSettings = {
  showHistory: setting(toggle().default(false), { text: "put the moves so far in the prompt" }),
  showLegalMoves: setting(toggle().default(false), { text: "put the legal moves in the prompt" }),
};

export const STRENGTH = ["nodes", "depth", "movetime", "skill", "elo"] as const;

/** Undefined for a bare board. */
export function robotOf({ robot }: { readonly robot?: string | undefined }): string | undefined {
  return robot?.toLowerCase() === "none" ? undefined : robot;
}

export const chessSettings = z
  .strictObject({
    games: setting(whole(1, 1_000_000).optional(), {
      value: "n",
      text: `how many games or puzzles to play (default: ${DEFAULT_GAMES}; with --puzzles, all; against a human, 1)`,
    }),
    color: setting(oneOf(["white", "black", "both"]).optional(), {
      value: "side",
      text: "the model's side: white, black, or both to play each opening from each side (default: white)",
    }),
    opponent: setting(oneOf(["engine", "random", "human", "model"]).optional(), {
      value: "name",
      text: "who plays the other side: engine, random (any legal move), human (you) or model (default: engine)",
    }),
    opponentModel: setting(text().optional(), {
      value: "model",
      text: "the model that is the opponent, given as for --model (default: the bundled model)",
      input: true,
    }),
    opponentServerModel: setting(text().optional(), {
      value: "name",
      text: "the model to ask the opponent's server for (default: its only one)",
    }),
    ...engineSettings,
    nodes: setting(whole(1, MAX_NODES).optional(), {
      value: "n",
      text: `how many positions the engine searches for a move (default: ${DEFAULT_NODES}, unless a depth or time is set)`,
    }),
    depth: setting(whole(1, 200).optional(), { value: "plies", text: "the engine's search depth" }),
    movetime: setting(whole(1, 3_600_000).optional(), {
      value: "ms",
      text: "the engine's time per move",
    }),
    skill: setting(whole(-1000, 1000).optional(), {
      value: "n",
      text: "weaken the engine by its Skill Level option",
    }),
    elo: setting(whole(0, 10_000).optional(), {
      value: "n",
      text: "weaken the engine by its UCI_Elo option, in place of --skill",
    }),
    openings: setting(text().optional(), {
      value: "file",
      text: "a PGN or EPD book, which may be gzipped, or none for the starting position (default: seeded openings)",
      input: true,
    }),
    maxPlies: setting(whole(1, 20_000).optional(), {
      value: "n",
      text: "call a game a draw after this many plies, its opening included",
    }),
    puzzles: setting(text().optional(), {
      value: "file",
      text: "solve the puzzles of this Lichess CSV file, in place of playing games",
      input: true,
    }),
    ...hintSettings,
    centipawnLoss: setting(toggle().default(false), {
      text: "have a full-strength engine grade each move",
    }),
    analysisNodes: setting(whole(1, MAX_NODES).default(20_000), {
      value: "n",
      text: "nodes per search for --centipawn-loss and --policy solver",
    }),
    baseline: setting(toggle().default(true), {
      text: "do not play the same openings with a random mover afterwards",
    }),
    robot: setting(text().optional(), {
      value: "file",
      text: "have an arm move the pieces: a robot file with a board, or ur5e-chess (default: none)",
      input: true,
    }),
    setUp: setting(oneOf(["arm", "operator"]).optional(), {
      value: "who",
      text: "who sets the board up between games: arm or operator (default: arm)",
    }),
    ...motionSettings,
  })
  .superRefine((settings, context) => {
    const refuse = (keys: readonly (keyof typeof settings)[], message: string): void => {
      const key = keys.find((name) => settings[name] !== undefined && settings[name] !== false);
      if (key) context.addIssue({ code: "custom", path: [key], message });
    };
    if (settings.puzzles !== undefined) {
      refuse(
        ["color", "opponent", "openings", "maxPlies", ...STRENGTH],
        "applies to games, not to puzzles",
      );
    }
    const { opponent = "engine" } = settings;
    if (opponent !== "engine")
      refuse(STRENGTH, `applies to an engine, not to the ${opponent} opponent`);
    if (opponent !== "model")
      refuse(["opponentModel", "opponentServerModel"], "needs --opponent model");
    if (robotOf(settings) === undefined)
      refuse(["setUp", "realTime", "speed", "dryRun", "recordJoints"], "needs a robot");
    if (settings.skill !== undefined)
      refuse(["elo"], "give skill or elo, not both: an engine would ignore one");
  });

export type ChessSettings = z.output<typeof chessSettings> & CommonSettings;

export const chessDataSettings = z.strictObject({
  ...engineSettings,
  nodes: setting(whole(1, MAX_NODES).default(800), {
    value: "n",
    text: "the teacher's nodes per position",
  }),
  teacherGames: setting(toggle().default(false), {
    text: "write the teacher's labelled games, holding --examples positions, for --from",
  }),
  from: setting(text().optional(), {
    value: "file",
    text: "make examples from stored teacher games, with no engine",
  }),
  slipShare: setting(decimal(0, 1).default(0), {
    value: "share",
    text: "share of replies that try an illegal move, turn it down and play the first legal one; more in check",
  }),
  ...dataSettings,
});
