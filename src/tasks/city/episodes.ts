/** The questions of a run, and the asking of one pair's. */

import type { Completion, ModelSession } from "../../core/model.ts";
import { Random } from "../../core/random.ts";
import type { Audit } from "../../records/stored-task.ts";
import type { City } from "./city.ts";
import { criticalStep, PERTURBATIONS, perturb } from "./detours.ts";
import { endOf, type Leg } from "./legs.ts";
import { Navigator } from "./navigator.ts";
import { cutAtLeg, parseAzimuthDeg, parseDistanceKm, parseLegs } from "./parse.ts";
import { type CityStep, readCity } from "./record.ts";
import { isShortest } from "./score.ts";
import type { CityEvalSettings } from "./settings.ts";
import { avoiding, bothWays, type Pair, type Split } from "./split.ts";
import { QUESTIONS, RELATION_ANSWERS, spellLegs } from "./wording.ts";

export interface Episode {
  readonly episode: number;
  readonly kind: "route" | "test_route" | "relation";
  readonly pair: Pair;
}

export type CityOutcome = "success" | "wrong_route" | "answered" | "unparseable" | "truncated";

type Question = Omit<CityStep, "reply" | "truncated">;
type Reply = Pick<CityStep, "reply" | "truncated"> & Partial<Pick<Completion, "tokens">>;
export type Answerer = (question: Question, pair: Pair) => Promise<Reply>;

export function planEpisodes(split: Split, { pairs, seed }: CityEvalSettings): Episode[] {
  const some = (kind: Episode["kind"], unordered: readonly Pair[]): Omit<Episode, "episode">[] => {
    const all = bothWays(unordered);
    const chosen = new Random("city pairs", kind, seed).sample(all, Math.min(pairs, all.length));
    return chosen.map((pair) => ({ kind, pair }));
  };
  return [
    ...some("route", split.heldOutPairs),
    ...some("test_route", avoiding(split.test, split.heldOut)),
    ...some("relation", split.test),
  ].map((episode, i) => ({ episode: i, ...episode }));
}

export function modelAnswerer(
  session: ModelSession,
  settings: CityEvalSettings,
  signal: AbortSignal,
): Answerer {
  const { maxTokens, temperature } = settings;
  return async ({ episode, question, perturbation = "", prompt, prefill }) => {
    const random = new Random("city reply", settings.seed, episode, question, perturbation);
    if (prefill === undefined) await session.forget();
    const { text, truncated, tokens } = await session.complete({
      messages: prompt,
      ...(prefill !== undefined && { prefill }),
      maxTokens,
      temperature,
      seed: random.int(0, 2 ** 31 - 1),
      signal,
    });
    return { reply: text, truncated, tokens };
  };
}

/** The true answers, as a named baseline. */
export function solverAnswerer(navigator: Navigator): Answerer {
  return async ({ question, prefill = "" }, pair) => {
    const isRelation = question === "distance" || question === "azimuth";
    const reply = isRelation
      ? RELATION_ANSWERS[question](pair)
      : spellLegs(navigator.route(endOf(pair[0], parseLegs(prefill)), pair[1]));
    return { reply, truncated: false };
  };
}

export interface Asking {
  readonly city: City;
  readonly navigator: Navigator;
  readonly seed: number;
  readonly answer: Answerer;
  /** Whether a reply can be handed back to be continued. */
  readonly canPrefill: boolean;
}

function relationOutcome(distance: Reply, azimuth: Reply): CityOutcome {
  const numbers = [parseDistanceKm(distance.reply), parseAzimuthDeg(azimuth.reply)];
  if (!numbers.includes(undefined)) return "answered";
  return distance.truncated || azimuth.truncated ? "truncated" : "unparseable";
}

function routeOutcome(route: Reply, truth: readonly Leg[]): CityOutcome {
  if (route.truncated) return "truncated";
  if (isShortest(route, truth)) return "success";
  return parseLegs(route.reply).length > 0 ? "wrong_route" : "unparseable";
}

/** Works each episode's outcome out again from its stored replies. */
export function cityAudit(folder: string): Audit {
  const { city, askedIn } = readCity(folder);
  const navigator = new Navigator(city);
  return ({ record, steps }) => {
    const [first, second] = steps.map((step) => askedIn(step));
    if (!first) return "has no reply";
    const outcome =
      second?.question === "azimuth"
        ? relationOutcome(first, second)
        : routeOutcome(first, navigator.route(...first.pair));
    return outcome === record?.outcome
      ? undefined
      : `its replies give ${outcome}, not ${record?.outcome}`;
  };
}

/** As in the paper, only a route that was exactly right is then perturbed. */
export async function askEpisode(
  { city, navigator, seed, answer, canPrefill }: Asking,
  { episode, kind, pair }: Episode,
): Promise<CityOutcome> {
  const state = { from: pair[0].name, to: pair[1].name };
  const ask = (question: Question["question"], content: string, more = {}): Promise<Reply> =>
    answer({ episode, question, state, prompt: [{ role: "user", content }], ...more }, pair);

  if (kind === "relation") {
    const distance = await ask("distance", QUESTIONS.distance(pair));
    return relationOutcome(distance, await ask("azimuth", QUESTIONS.azimuth(pair)));
  }

  const truth = navigator.route(...pair);
  const first = await ask(kind, QUESTIONS.route(pair));
  const outcome = routeOutcome(first, truth);
  if (outcome !== "success") return outcome;
  const critical = criticalStep(city, truth);
  const from = endOf(pair[0], truth.slice(0, critical));
  for (const perturbation of kind === "route" && canPrefill ? PERTURBATIONS : []) {
    const random = new Random("city detour", seed, state.from, state.to, perturbation);
    const leg = perturb(city, from, truth.slice(critical), perturbation, random);
    if (!leg) continue;
    const prefill = cutAtLeg(first.reply, critical, leg);
    await ask("detour", QUESTIONS.route(pair), { perturbation, prefill });
  }
  return "success";
}
