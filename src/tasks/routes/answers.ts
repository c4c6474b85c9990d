import { countsFigure, type Figure, meanFigure } from "../../records/figures.ts";
import { increment, Sample, type SampleSummary } from "../../records/statistics.ts";
import type { RunSummary } from "../../runs/events.ts";
import type { Path, Query } from "./history.ts";
import type { Found } from "./machine.ts";

/** One line of `episodes.jsonl`. */
export interface RouteAnswer extends Query, Pick<Found, "stage"> {
  readonly episode: number;
  /** `no_path`: the POIs are connected, but the agents gave no path that meets the query. */
  readonly outcome: "success" | "unreachable" | "no_path";
  readonly path: Path | null;
  /** Model calls. */
  readonly steps: number;
  readonly tokens: number;
  readonly inventedEdges: number;
  readonly refusedPaths: number;
  readonly traversability?: number | undefined;
  /** When evaluating: the best path by all trips, and whether the trips shown have a candidate. */
  readonly truth?: Path;
  readonly hasCandidate?: boolean;
  readonly f1?: number;
}

export interface RouteScore {
  readonly episodes: number;
  readonly outcomes: Partial<Record<string, number>>;
  readonly f1: SampleSummary;
  readonly f1AllPairs: SampleSummary;
  readonly traversability: SampleSummary;
  readonly tokensPerQuery: SampleSummary;
  readonly inventedEdges: number;
  readonly refusedPaths: number;
}

export type RouteSummary = Pick<RunSummary, "status" | "fault" | "folder"> &
  RouteScore &
  Partial<Pick<RouteAnswer, "path" | "stage" | "outcome">>;

export function scoreOf(answers: readonly RouteAnswer[]): RouteScore {
  const outcomes: RouteScore["outcomes"] = {};
  for (const { outcome } of answers) increment(outcomes, outcome);
  const sample = (valueOf: (answer: RouteAnswer) => number | undefined): SampleSummary => {
    const values = new Sample();
    for (const value of answers.map(valueOf)) if (value !== undefined) values.addGroup([value]);
    return values.summary();
  };
  return {
    episodes: answers.length,
    outcomes,
    f1: sample(({ f1, hasCandidate }) => (hasCandidate ? f1 : undefined)),
    f1AllPairs: sample(({ f1 }) => f1),
    traversability: sample((answer) =>
      answer.outcome === "unreachable" ? undefined : answer.traversability,
    ),
    tokensPerQuery: sample(({ tokens }) => tokens),
    inventedEdges: answers.reduce((sum, { inventedEdges }) => sum + inventedEdges, 0),
    refusedPaths: answers.reduce((sum, { refusedPaths }) => sum + refusedPaths, 0),
  };
}

export function routeFigures(score: RouteScore): Figure[] {
  const overPairs = (label: string, sample: SampleSummary): Figure[] =>
    sample.count > 0 ? [[label, meanFigure(sample, `over ${sample.count} pairs`, 3)]] : [];
  return [
    ["Outcomes", countsFigure(score.outcomes)],
    ...overPairs("F1", score.f1),
    ...overPairs("F1, with unseen pairs", score.f1AllPairs),
    ...overPairs("Traversability", score.traversability),
    ["Tokens", meanFigure(score.tokensPerQuery, "per query", 0)],
    ["Refused", `${score.refusedPaths} paths, ${score.inventedEdges} invented edges`],
    ...(score.f1.count > 0
      ? [
          [
            "The paper",
            "F1 0.80 and traversability 0.95, under a protocol that it does not state",
          ] as const,
        ]
      : []),
  ];
}
