import { at, InputError } from "../../../core/errors.ts";
import { isScored } from "../../../core/outcomes.ts";
import { fingerprint } from "../../../core/random.ts";
import type { EpisodeRecord } from "../../../core/rows.ts";
import type { Plan } from "../../../runs/plugins/plan.ts";
import { UciEngine } from "../engine/uci-engine.ts";
import { longestPrompt } from "../model.ts";
import { GAMES, gameFacts, hintNotices, pgnOf } from "../plan.ts";
import { STRENGTH } from "../settings.ts";
import { chessSource } from "../source.ts";
import { limitsOf } from "../station.ts";
import { LADDER } from "./ladder.ts";
import { opponentFor } from "./pairing.ts";
import { type RatedFacts, resultIn } from "./score.ts";
import { DEFAULT_GAMES, DEFAULT_GAMES_FOR_MARGIN, type RateSettings } from "./settings.ts";
import { openRateStation, type RatedState, rungOf } from "./station.ts";

/** The engine that is to be rated. It is started once, so that a wrong path or strength is refused now. */
async function ratedEngine(settings: RateSettings): Promise<object | null> {
  if (settings.policy !== "solver") {
    const key = ["engine" as const, ...STRENGTH].find((name) => settings[name] !== undefined);
    if (key === undefined) return null;
    throw new InputError(
      `--${key} describes an engine to rate, and needs --policy solver; the opponents are fixed`,
    );
  }
  const engine = await UciEngine.start(settings);
  await engine.close();
  return { name: engine.name, ...limitsOf(settings), skill: settings.skill, elo: settings.elo };
}

function lagNotices({ lag, parallel, processes, queue }: RateSettings): string[] {
  return parallel * processes > lag || queue !== undefined
    ? [`at most ${lag} games are in flight, since opponents depend on results; --lag allows more`]
    : [];
}

export async function ratePlan(
  settings: RateSettings,
  recorded?: object,
): Promise<Plan<RatedState, string>> {
  const { lag, margin, games = margin ? DEFAULT_GAMES_FOR_MARGIN : DEFAULT_GAMES } = settings;
  const source = chessSource({ ...settings, games, color: "both" }, recorded);
  return {
    episodes: source.episodes,
    schedule: {
      lag,
      next(earlier: readonly (EpisodeRecord & RatedFacts)[], episode) {
        const results = earlier.map((row) => (isScored(row.outcome) ? resultIn(row) : undefined));
        const rung = opponentFor(episode, results, settings);
        return rung && LADDER.indexOf(rung);
      },
    },
    start: (episode, cue) => ({ ...source.start(episode), rung: at(LADDER, Number(cue)) }),
    longestPrompt: longestPrompt(settings),
    about: {
      inputsSha256: source.inputsSha256,
      ladderSha256: fingerprint(LADDER),
      engine: await ratedEngine(settings),
    },
    notices: [...source.notices, ...lagNotices(settings)],
    modelNotices: (model) => hintNotices(model, settings),
    open: () => openRateStation(settings),
    facts(finished): RatedFacts {
      const { name, elo } = rungOf(finished.start);
      return { opponent: name, opponentElo: elo, ...gameFacts(finished) };
    },
    episodeFile: {
      ...GAMES,
      pieceOf: (finished) => pgnOf(finished, "SODA rating", rungOf(finished.start).name),
    },
  };
}
