/** What a run is asked: one query on all trips, or many whose answers are scored. */
import { at, InputError } from "../../core/errors.ts";
import { Random } from "../../core/random.ts";
import { best, subPaths } from "./exact.ts";
import { History, type Path, type Query } from "./history.ts";
import { idOf } from "./ids.ts";
import type { Input } from "./input.ts";
import type { RouteSettings } from "./settings.ts";

export interface Question {
  readonly query: Query;
  /** The trips that the agents see. */
  readonly history: History;
  /** What the answer is scored against. */
  readonly truth?: Path | undefined;
}

export interface Questions {
  /** What the report draws. */
  readonly history: History;
  readonly count: number;
  readonly ask: (episode: number) => Question;
}

const MIN_EVALUATED_POIS = 3;

export function f1(path: Path, truth: Path): number {
  const [found, wanted] = [new Set(path), new Set(truth)];
  return (2 * [...found].filter((poi) => wanted.has(poi)).length) / (found.size + wanted.size);
}

function oneQuery({ trips, pois }: Input, settings: RouteSettings): Questions {
  const history = new History(trips);
  const known = [...new Set([...history.visits.keys(), ...pois.keys()])];
  const find = (flag: string, given: string | undefined): string => {
    if (given === undefined) throw new InputError("give --from and --to, or --evaluate");
    if (known.includes(idOf(given))) return idOf(given);
    const spelled = given.trim().toLowerCase();
    const found = known.filter((id) =>
      [id, pois.get(id)?.name].some((name) => name?.toLowerCase() === spelled),
    );
    if (found.length === 1) return at(found, 0);
    throw new InputError(
      found.length > 1
        ? `--${flag}: ${given} could be any of ${found.slice(0, 10).join(", ")}`
        : `--${flag}: unknown POI ${given}; some known ones are ${known.slice(0, 10).join(", ")}`,
    );
  };
  const [from, to] = [find("from", settings.from), find("to", settings.to)];
  if (from === to) throw new InputError("--from and --to are the same POI");
  const through = (settings.through ?? []).map((poi) => find("through", poi));
  const avoid = (settings.avoid ?? []).map((poi) => find("avoid", poi));
  const clash = [from, to, ...through].find((poi) => avoid.includes(poi));
  if (clash !== undefined) throw new InputError(`--avoid: the path must visit ${clash}`);
  const query = { from, to, through, avoid, stops: settings.stops };
  return { history, count: 1, ask: () => ({ query, history }) };
}

/** Each question is one trip's two ends, put to agents that see every trip but that one. */
function leaveOneOut(trips: readonly Path[], { seed, pairs }: RouteSettings): Questions {
  const history = new History(trips);
  const oneWay = trips.filter((trip) => trip[0] !== trip.at(-1));
  if (oneWay.length === 0)
    throw new InputError("--evaluate needs trips that end away from their start");
  const asked = new Random("route left out", seed).sample(oneWay, Math.min(pairs, oneWay.length));
  return {
    history,
    count: asked.length,
    ask(episode) {
      const truth = at(asked, episode);
      const query = { from: at(truth, 0), to: at(truth, truth.length - 1), through: [], avoid: [] };
      return { query, history: history.without(truth), truth };
    },
  };
}

/**
 * The CompassLLM paper's truth: the best path by all trips, the shown ones included. It tests
 * whether agents can find and rank what they see, and says nothing about trips that they do not.
 */
function amongShown(trips: readonly Path[], share: number, settings: RouteSettings): Questions {
  const full = new History(trips);
  const pois = [...full.visits.keys()].sort();
  const random = new Random("route evaluation", settings.seed);
  const history = new History(random.sample(trips, Math.ceil(share * trips.length)));
  const pairs = new Map<string, Query>();
  while (pairs.size < Math.min(settings.pairs, pois.length * (pois.length - 1))) {
    const [from, to] = [random.pick(pois), random.pick(pois)];
    if (from !== to) pairs.set(`${from}\n${to}`, { from, to, through: [], avoid: [] });
  }
  const queries = [...pairs.values()];
  return {
    history,
    count: queries.length,
    ask(episode) {
      const query = at(queries, episode);
      return {
        query,
        history,
        truth: best(subPaths(full, query), full.visits, settings.objective),
      };
    },
  };
}

export function questionsOf(input: Input, settings: RouteSettings): Questions {
  if (!settings.evaluate) return oneQuery(input, settings);
  const stray = (["from", "to", "through", "avoid", "stops"] as const).find((key) => settings[key]);
  if (stray) throw new InputError(`--${stray} does not go with --evaluate`);
  const trips = input.trips.filter(({ length }) => length >= MIN_EVALUATED_POIS);
  if (trips.length === 0)
    throw new InputError(`--evaluate needs trips of ${MIN_EVALUATED_POIS} or more POIs`);
  const { share } = settings;
  return share === undefined ? leaveOneOut(trips, settings) : amongShown(trips, share, settings);
}
