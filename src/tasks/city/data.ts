/** `soda data city`: endless draws from the training pairs, in several wordings. */
import { at } from "../../core/errors.ts";
import { Random } from "../../core/random.ts";
import { type City, makeCity, type Point, samePoint } from "./city.ts";
import { PERTURBATIONS, perturb } from "./detours.ts";
import { move } from "./legs.ts";
import { Navigator } from "./navigator.ts";
import { type CityDataSettings, checkCity, checkData } from "./settings.ts";
import { bothWays, makeSplit, type Pair, pairLookup, type Split } from "./split.ts";
import { type Step, teachRoute } from "./teacher.ts";
import { cityWords, nameWords } from "./vocabulary.ts";
import { QUESTIONS, RELATION_ANSWERS, RELATION_SENTENCES, ROUTE_SENTENCES } from "./wording.ts";

const MAX_DETOURS = 2;

type RowMaker = (pair: Pair, random: Random) => object;

const chat = (question: string, content: string): object => ({
  messages: [
    { role: "user", content: question },
    { role: "assistant", content },
  ],
});

function relationRows({ format }: CityDataSettings): RowMaker {
  return (pair, random) => {
    if (format === "text") return { text: random.pick(RELATION_SENTENCES)(pair) };
    const kind = random.pick(["distance", "azimuth", "relation"] as const);
    return chat(QUESTIONS[kind](pair), RELATION_ANSWERS[kind](pair));
  };
}

function routeRows(city: City, split: Split, settings: CityDataSettings): RowMaker {
  const navigator = new Navigator(city);
  const isPoi = new Set(city.pois.map(({ x, y }) => `${x} ${y}`));
  const isTaught = pairLookup(split.trainRoutes);

  const stepsOf = ([from, to]: Pair, random: Random): Step[] => {
    const steps: Step[] = [];
    let detours = 0;
    for (let here: Point = from; !samePoint(here, to); ) {
      const route = navigator.route(here, to);
      const strays = detours < MAX_DETOURS && random.float() < settings.detours;
      const leg = strays && perturb(city, here, route, random.pick(PERTURBATIONS), random);
      // Going on from another POI would teach that pair's route, so it must be a training pair too.
      const end = leg ? move(here, leg) : here;
      const detour =
        leg && (!isPoi.has(`${end.x} ${end.y}`) || isTaught(end, to)) ? leg : undefined;
      steps.push({ best: at(route, 0), detour });
      here = move(here, detour ?? at(route, 0));
      if (detour) detours++;
    }
    return steps;
  };

  return (pair, random) => {
    if (settings.format === "text")
      return { text: random.pick(ROUTE_SENTENCES)(pair, navigator.route(...pair)) };
    const { content, given } = teachRoute(city, pair, stepsOf(pair, random), settings.trace);
    const question = random.pick([QUESTIONS.route, QUESTIONS.directions])(pair);
    return { ...chat(question, content), ...(given.length > 0 && { given }) };
  };
}

function* draws(
  pairs: readonly Pair[],
  row: RowMaker,
  settings: CityDataSettings,
): Iterable<object> {
  const random = new Random("city data", settings.seed);
  for (let i = 0; i < settings.examples; i++) yield row(random.pick(pairs), random);
}

/** Bad settings are refused here, before any row is asked for. */
export function cityRows(settings: CityDataSettings): Iterable<object> {
  checkCity(settings);
  checkData(settings);
  const city = makeCity(settings);
  if (settings.names) return nameWords(city);
  if (settings.vocabulary) return cityWords(city);
  const split = makeSplit(city, settings);
  return settings.set === "relations"
    ? draws(bothWays(split.train), relationRows(settings), settings)
    : draws(bothWays(split.trainRoutes), routeRows(city, split, settings), settings);
}
