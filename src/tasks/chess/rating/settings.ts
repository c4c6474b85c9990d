import { z } from "zod";
import { decimal, toggle, whole } from "../../../io/fields.ts";
import { setting, text } from "../../../io/flag-help.ts";
import type { CommonSettings } from "../../../runs/settings.ts";
import { chessSettings, DEFAULT_NODES, hintSettings, MAX_NODES } from "../settings.ts";

export const DEFAULT_GAMES = 100;
export const DEFAULT_GAMES_FOR_MARGIN = 2000;
export const DEFAULT_LAG = 8;

const { engine, engineTimeout, depth, movetime, skill, elo } = chessSettings.shape;

const book = text().refine(
  (file) => file.toLowerCase() !== "none",
  "a rating needs openings: repeats of one game would make its interval too narrow",
);

export const rateSettings = z
  .strictObject({
    games: setting(whole(1, 20_000).optional(), {
      value: "n",
      text: `the most games to play, up to 20000 (default: ${DEFAULT_GAMES}; with --margin, ${DEFAULT_GAMES_FOR_MARGIN})`,
    }),
    margin: setting(decimal(1, 2000).optional(), {
      value: "elo",
      text: "stop once the 95% interval is no wider than twice this many points",
    }),
    lag: setting(whole(1, 1024).default(DEFAULT_LAG), {
      value: "games",
      text: "choose each opponent from results this many games back, so that this many can be played at once",
    }),
    openings: setting(book.optional(), {
      value: "file",
      text: "an opening book, in EPD or PGN (default: seeded openings)",
      input: true,
    }),
    ...hintSettings,
    centipawnLoss: setting(toggle().default(true), { text: "skip grading each move" }),
    analysisNodes: setting(whole(1, MAX_NODES).default(2000), {
      value: "n",
      text: "nodes per search when grading a move",
    }),
    engine,
    nodes: setting(whole(1, MAX_NODES).optional(), {
      value: "n",
      text: `nodes per move of the engine that --policy solver rates (default: ${DEFAULT_NODES}, unless a depth or time is set)`,
    }),
    depth,
    movetime,
    skill,
    elo,
    engineTimeout,
  })
  .refine((settings) => settings.skill === undefined || settings.elo === undefined, {
    path: ["elo"],
    message: "give skill or elo, not both: an engine would ignore one",
  });

export type RateSettings = z.output<typeof rateSettings> & CommonSettings;
