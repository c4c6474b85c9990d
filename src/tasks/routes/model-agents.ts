/** The agents as questions to a language model. Nothing that they answer is trusted. */

import { z } from "zod";
import type { Call, Message } from "../../core/contracts.ts";
import type { ModelSession } from "../../core/model.ts";
import { withoutThinking } from "../../core/reading/thinking.ts";
import { elapsedMs } from "../../core/rows.ts";
import { type Candidate, keyOf, type Objective } from "./exact.ts";
import type { Edge, EdgeWeights, History, Path, Query, Weights } from "./history.ts";

export const ROUTE_PROMPT_VERSION = 1;
/** Of POI names in one prompt's list. It keeps prompts bounded, whatever the history's size. */
const LIST_CHARACTERS = 1500;
const MAX_PATHS = 5;
const MAX_RANKED = 40;
const SYSTEM =
  "You find popular routes between places (POIs) from past trips. Answer in JSON only.";

/** Two full lists, as the selection agent gets, of characters that take a token each. */
export const LONGEST_PROMPT: Message[] = [
  { role: "user", content: "1 ".repeat(LIST_CHARACTERS + 300) },
];

export interface Asking {
  readonly session: ModelSession;
  readonly maxTokens: number;
  readonly temperature: number;
  readonly seed: number;
  readonly signal: AbortSignal;
  readonly log: (
    call: Call & { latencyMs: number; agent: string; leftOut: number; isUsable: boolean },
  ) => void;
}

const spell = (path: Path): string => JSON.stringify(path);

function task({ from, to, through, avoid, stops }: Query): string {
  return [
    `Paths start at ${JSON.stringify(from)} and end at ${JSON.stringify(to)}.`,
    through.length > 0 ? ` They pass through ${spell(through)}.` : "",
    avoid.length > 0 ? ` They avoid ${spell(avoid)}.` : "",
    stops ? ` They have exactly ${stops} POIs.` : "",
  ].join("");
}

interface Listing<Item> {
  readonly kept: Item[];
  readonly text: string;
  readonly leftOut: number;
}

function listing<Item>(
  items: readonly Item[],
  line: (item: Item, place: number) => string,
): Listing<Item> {
  const kept: Item[] = [];
  let text = "";
  for (const item of items) {
    const longer = `${text}${line(item, kept.length)}\n`;
    if (longer.length > LIST_CHARACTERS) continue;
    text = longer;
    kept.push(item);
  }
  return { kept, text, leftOut: items.length - kept.length };
}

/** Distinct trips, the most often made first. */
function tripListing(trips: Iterable<Path>): Listing<[Path, number]> {
  const counted = new Map<string, [Path, number]>();
  for (const trip of trips)
    counted.set(keyOf(trip), [trip, (counted.get(keyOf(trip))?.[1] ?? 0) + 1]);
  return listing(
    [...counted.values()].sort((a, b) => b[1] - a[1]),
    ([trip, times]) => `${spell(trip)} x${times}`,
  );
}

const oneOf = (pois: readonly string[]): z.ZodType<string> => z.enum([...new Set(pois)]);
const pathsOf = (
  pois: readonly string[],
  { from, to }: Query,
  longest: number,
): z.ZodType<Path[]> =>
  z
    .array(
      z
        .array(oneOf([from, to, ...pois]))
        .min(2)
        .max(Math.max(2, longest)),
    )
    .max(MAX_PATHS);

export class ModelAgents {
  readonly #history: History;
  readonly #query: Query;
  readonly #asking: Asking;

  constructor(history: History, query: Query, asking: Asking) {
    this.#history = history;
    this.#query = query;
    this.#asking = asking;
  }

  async discover(): Promise<Path[]> {
    const query = this.#query;
    const trips = tripListing(
      this.#history.tripsAt(query.from).filter((trip) => trip.includes(query.to)),
    );
    const shown = trips.kept.map(([trip]) => trip);
    const question = `Trips, with how often each was made:\n${trips.text || "none\n"}${task(query)} Copy every unbroken part of a trip that is such a path. Give an empty list if there is none.`;
    const longest = Math.max(0, ...shown.map(({ length }) => length));
    return (
      (await this.#ask("discovery", question, trips, pathsOf(shown.flat(), query, longest))) ?? []
    );
  }

  async rankEdges(): Promise<Edge[]> {
    const { from, to, through } = this.#query;
    const trips = this.#tripsThrough([from, to, ...through]);
    const poi = oneOf([from, to, ...trips.kept.flatMap(([trip]) => trip)]);
    const question = `Trips, with how often each was made:\n${trips.text}An edge is two POIs that follow each other in a trip. List the edges, the most often walked first.`;
    const edges = await this.#ask(
      "edgeRanking",
      question,
      trips,
      z.array(z.array(poi).length(2)).max(MAX_RANKED),
    );
    return (edges ?? []) as unknown as Edge[];
  }

  async rankPois(pois: readonly string[]): Promise<string[]> {
    const trips = this.#tripsThrough(pois);
    const wanted = listing(pois, (poi) => JSON.stringify(poi));
    const question = `Trips, with how often each was made:\n${trips.text}List these POIs, the most often visited first: ${spell(wanted.kept)}`;
    const schema = z.array(oneOf([this.#query.from, ...wanted.kept])).max(wanted.kept.length);
    return (await this.#ask("poiRanking", question, trips, schema)) ?? [];
  }

  async synthesize(weights: EdgeWeights): Promise<Path[]> {
    const query = this.#query;
    const named = [query.from, query.to, ...query.through];
    const isNear = (edge: Edge): number => Number(edge.some((poi) => named.includes(poi)));
    const all = [...weights].flatMap(([from, out]) =>
      [...out].map(([to, weight]) => ({ edge: [from, to] as const, weight })),
    );
    all.sort((a, b) => isNear(b.edge) - isNear(a.edge) || b.weight - a.weight);
    const edges = listing(all, ({ edge, weight }) => `${spell(edge)} ${weight}`);
    const question = `One-way edges, with their popularity:\n${edges.text}${task(query)} Build such paths from these edges only, preferring popular ones.`;
    const pois = edges.kept.flatMap(({ edge }) => edge);
    return (
      (await this.#ask("synthesis", question, edges, pathsOf(pois, query, query.stops ?? 12))) ?? []
    );
  }

  async select(
    candidates: readonly Candidate[],
    pois: Weights,
    objective: Objective,
  ): Promise<Path | undefined> {
    const paths = listing(
      candidates,
      ({ path, timesWalked }, i) => `${i + 1}. ${spell(path)} x${timesWalked}`,
    );
    if (paths.kept.length === 0) return undefined;
    const used = [...new Set(paths.kept.flatMap(({ path }) => path))].filter((poi) =>
      pois.has(poi),
    );
    const scores = listing(used, (poi) => `${JSON.stringify(poi)} ${pois.get(poi)}`);
    const goal =
      objective === "popularity"
        ? "whose POIs' popularity adds up to the most"
        : "that was walked most often";
    const question = `Popularity of POIs:\n${scores.text || "unknown\n"}Paths, with how often each was walked:\n${paths.text}Give the number of the path ${goal}.`;
    const number = await this.#ask(
      "selection",
      question,
      paths,
      oneOf(paths.kept.map((_, i) => String(i + 1))),
    );
    return paths.kept[Number(number) - 1]?.path;
  }

  #tripsThrough(pois: readonly string[]): Listing<[Path, number]> {
    return tripListing(new Set(pois.flatMap((poi) => this.#history.tripsAt(poi))));
  }

  /** Undefined when the reply was cut off, or does not fit the schema. */
  async #ask<Answer>(
    agent: string,
    question: string,
    { leftOut }: Listing<unknown>,
    answer: z.ZodType<Answer>,
  ): Promise<Answer | undefined> {
    const { session, log, ...request } = this.#asking;
    const schema = z.object({ answer });
    const prompt: Message[] = [
      { role: "system", content: SYSTEM },
      { role: "user", content: `${question}\nAnswer as {"answer": ...}.` },
    ];
    const since = performance.now();
    const { text, truncated, tokens } = await session.complete({
      ...request,
      messages: prompt,
      schema: z.toJSONSchema(schema),
    });
    const parsed = truncated ? undefined : schema.safeParse(JSON.parse(withoutThinking(text))).data;
    log({
      agent,
      prompt,
      reply: text,
      tokens,
      latencyMs: elapsedMs(since),
      leftOut,
      isUsable: parsed !== undefined,
    });
    return parsed?.answer;
  }
}
