/** One query's four agents, each exact, a model or dropped, with the judging of what they propose. */
import { Fault } from "../../core/errors.ts";
import { best, type Candidate, greedyWalk, keyOf, likeliestWalk, subPaths } from "./exact.ts";
import {
  addWeight,
  type EdgeWeights,
  edgesOf,
  type History,
  meets,
  type Path,
  type Query,
  type Weights,
} from "./history.ts";
import type { ModelAgents } from "./model-agents.ts";
import type { Pipeline } from "./settings.ts";

export class Agents {
  /** Edges that an agent gave and no trip has. */
  inventedEdges = 0;
  /** Paths that an agent gave and that cannot be an answer. */
  refusedPaths = 0;
  /** The share of real edges in the first generated path, before any judging. */
  traversability: number | undefined;
  readonly #history: History;
  readonly #query: Query;
  readonly #pipeline: Pipeline;
  readonly #models: ModelAgents | undefined;

  constructor(history: History, query: Query, pipeline: Pipeline, models?: ModelAgents) {
    this.#history = history;
    this.#query = query;
    this.#pipeline = pipeline;
    this.#models = models;
  }

  get #model(): ModelAgents {
    if (!this.#models) throw new Fault("no model is open");
    return this.#models;
  }

  async discover(): Promise<Candidate[]> {
    if (this.#pipeline.discovery === "off") return [];
    const real = subPaths(this.#history, this.#query).filter(({ path }) =>
      meets(path, this.#query),
    );
    if (this.#pipeline.discovery === "exact") return real;
    const walked = new Map(real.map((candidate) => [keyOf(candidate.path), candidate]));
    return this.#judge(await this.#model.discover(), (path) => walked.get(keyOf(path)));
  }

  async rankEdges(): Promise<EdgeWeights> {
    const { edges } = this.#history;
    if (this.#pipeline.ranking === "exact") return edges;
    const weights = new Map<string, Map<string, number>>();
    if (this.#pipeline.ranking === "off") {
      for (const [from, out] of edges) for (const to of out.keys()) addWeight(weights, from, to, 1);
      return weights;
    }
    const ranked = await this.#model.rankEdges();
    for (const [i, [from, to]] of ranked.entries()) {
      if (!this.#history.has([from, to])) this.inventedEdges += 1;
      else if (!weights.get(from)?.has(to)) addWeight(weights, from, to, ranked.length - i);
    }
    return weights;
  }

  async synthesize(edges: EdgeWeights): Promise<Candidate[]> {
    const { synthesis } = this.#pipeline;
    const walk = synthesis === "exact" ? likeliestWalk : greedyWalk;
    const proposed =
      synthesis === "model" ? await this.#model.synthesize(edges) : [walk(edges, this.#query)];
    const paths = proposed.filter((path) => path !== undefined);
    const [first = []] = paths;
    const joins = first[0] === this.#query.from && first.at(-1) === this.#query.to;
    const real = edgesOf(first).filter((edge) => this.#history.has(edge)).length;
    this.traversability = joins ? real / (first.length - 1) : 0;
    return this.#judge(paths, (path) => ({ path, timesWalked: 0 }));
  }

  async rankPois(candidates: readonly Candidate[]): Promise<Weights> {
    if (this.#pipeline.ranking === "exact") return this.#history.visits;
    if (this.#pipeline.ranking === "off") return new Map();
    const ranked = [
      ...new Set(await this.#model.rankPois([...new Set(candidates.flatMap(({ path }) => path))])),
    ];
    return new Map(ranked.map((poi, i) => [poi, ranked.length - i]));
  }

  async select(candidates: readonly Candidate[], pois: Weights): Promise<Path | undefined> {
    const { selection, objective } = this.#pipeline;
    return selection === "model"
      ? this.#model.select(candidates, pois, objective)
      : best(candidates, pois, objective);
  }

  #judge(paths: readonly Path[], accept: (path: Path) => Candidate | undefined): Candidate[] {
    return [...new Map(paths.map((path) => [keyOf(path), path])).values()].flatMap((path) => {
      const invented = edgesOf(path).filter((edge) => !this.#history.has(edge)).length;
      const candidate = invented === 0 && meets(path, this.#query) ? accept(path) : undefined;
      this.inventedEdges += invented;
      if (!candidate) this.refusedPaths += 1;
      return candidate ?? [];
    });
  }
}
