import type { z } from "zod";
import { Random } from "../../core/random.ts";
import { mazeExample, mazeVocabulary } from "./rules/examples.ts";
import { type mazeDataSettings, shapeOf } from "./settings.ts";

export function* mazeRows(settings: z.output<typeof mazeDataSettings>): Generator<object> {
  const lessons = {
    ...shapeOf(settings),
    corridors: settings.corridors,
    retryShare: settings.retryShare,
  };
  if (settings.vocabulary) return yield* mazeVocabulary(lessons);
  for (let i = 0; i < settings.examples; i++) {
    yield mazeExample(lessons, new Random("maze example", settings.seed, i));
  }
}
