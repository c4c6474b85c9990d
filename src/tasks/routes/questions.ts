/** What a run is asked: one query on all trips, or many pairs on a share of them. */
import { at, InputError } from "../../core/errors.ts";
import { Random } from "../../core/random.ts";
import { best, subPaths } from "./exact.ts";
import { History, type Path, type Query } from "./history.ts";
import type { Input } from "./input.ts";
import type { RouteSettings } from "./settings.ts";
import { idOf } from "./table.ts";

export interface Questions {
  readonly history: History;
  readonly queries: readonly Query[];
  /** The best path by all the trips, where one has it. */
  readonly truthOf?: (query: Query) => Path | undefined;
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
  return { history, queries: [{ from, to, through, avoid, stops: settings.stops }] };
}

function evaluation({ trips }: Input, settings: RouteSettings): Questions {
  const stray = (["from", "to", "through", "avoid", "stops"] as const).find((key) => settings[key]);
  if (stray) throw new InputError(`--${stray} does not go with --evaluate`);
  const full = new History(trips.filter(({ length }) => length >= MIN_EVALUATED_POIS));
  const pois = [...full.visits.keys()].sort();
  if (pois.length < 2)
    throw new InputError(`--evaluate needs trips of ${MIN_EVALUATED_POIS} or more POIs`);
  const random = new Random("route evaluation", settings.seed);
  const history = new History(
    random.sample(full.trips, Math.ceil(settings.share * full.trips.length)),
  );
  const pairs = new Map<string, Query>();
  while (pairs.size < Math.min(settings.pairs, pois.length * (pois.length - 1))) {
    const [from, to] = [random.pick(pois), random.pick(pois)];
    if (from !== to) pairs.set(`${from}\n${to}`, { from, to, through: [], avoid: [] });
  }
  return {
    history,
    queries: [...pairs.values()],
    truthOf: (query) => best(subPaths(full, query), full.visits, settings.objective),
  };
}

export const questionsOf = (input: Input, settings: RouteSettings): Questions =>
  (settings.evaluate ? evaluation : oneQuery)(input, settings);
