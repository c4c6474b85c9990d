import type { z } from "zod";
import { Random } from "../../core/random.ts";
import { UciEngine } from "./engine/uci-engine.ts";
import { chessExample, chessVocabulary, type Lesson, showingsOf } from "./rules/examples.ts";
import type { chessDataSettings } from "./settings.ts";
import { lessonsOf, playTeacherGame, storedLessons, type TeacherGame } from "./teacher-games.ts";

type Settings = z.output<typeof chessDataSettings>;

async function* freshGames(settings: Settings): AsyncGenerator<TeacherGame> {
  const engine = await UciEngine.start(settings);
  try {
    for (let game = 0; ; game++)
      yield playTeacherGame(engine, settings.nodes, new Random("chess game", settings.seed, game));
  } finally {
    await engine.close();
  }
}

async function* freshLessons(settings: Settings): AsyncGenerator<Lesson[]> {
  for await (const game of freshGames(settings)) yield lessonsOf(game);
}

export async function* chessRows(settings: Settings): AsyncGenerator<object> {
  if (settings.vocabulary) return yield* chessVocabulary();
  let left = settings.examples;
  if (settings.teacherGames) {
    for await (const game of freshGames(settings)) {
      yield game;
      if ((left -= game.moves.split(" ").length) <= 0) return;
    }
  }
  const random = new Random("chess examples", settings.seed);
  const games =
    settings.from === undefined ? freshLessons(settings) : storedLessons(settings.from, random);
  for await (const lessons of games) {
    for (const lesson of lessons) {
      for (let showings = showingsOf(lesson); showings > 0; showings--) {
        yield chessExample(lesson, settings, random);
        if (--left === 0) return;
      }
    }
  }
}
