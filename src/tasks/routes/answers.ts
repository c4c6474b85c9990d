import { isScored } from "../../core/outcomes.ts";
import { type Figure, figureTable, meanFigure } from "../../records/figures.ts";
import type { RunSummary } from "../../records/format.ts";
import { readEpisodes } from "../../records/read-episodes.ts";
import { Sample, type SampleSummary } from "../../records/statistics.ts";
import type { Audit, Scorer } from "../../records/stored-task.ts";
import { meets, type Path, type Query } from "./history.ts";
import type { Found } from "./machine.ts";
import { f1 } from "./questions.ts";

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

export interface RouteScore extends Partial<Pick<RouteAnswer, "path" | "stage" | "outcome">> {
  readonly f1: SampleSummary;
  readonly f1AllPairs: SampleSummary;
  readonly traversability: SampleSummary;
  readonly tokensPerQuery: SampleSummary;
  readonly inventedEdges: number;
  readonly refusedPaths: number;
}

export async function readAnswers(folder: string): Promise<RouteAnswer[]> {
  const answers: RouteAnswer[] = [];
  for await (const { record } of readEpisodes(folder))
    if (record && isScored(record.outcome)) answers.push(record as unknown as RouteAnswer);
  return answers;
}

/** A run of one query has that query's answer in its summary. */
export function routeScorer(isOneQuery: boolean): Scorer<RouteAnswer, RouteScore> {
  const [seen, all, traversability, tokens] = [
    new Sample(),
    new Sample(),
    new Sample(),
    new Sample(),
  ];
  const totals = { inventedEdges: 0, refusedPaths: 0 };
  let only: Pick<RouteScore, "path" | "stage" | "outcome"> = {};
  return {
    add(answer) {
      const { f1, path, stage, outcome } = answer;
      if (isOneQuery) only = { path, stage, outcome };
      if (f1 !== undefined) all.addGroup([f1]);
      if (f1 !== undefined && answer.hasCandidate) seen.addGroup([f1]);
      if (answer.traversability !== undefined && outcome !== "unreachable")
        traversability.addGroup([answer.traversability]);
      tokens.addGroup([answer.tokens]);
      totals.inventedEdges += answer.inventedEdges;
      totals.refusedPaths += answer.refusedPaths;
    },
    result: () => ({
      ...only,
      f1: seen.summary(),
      f1AllPairs: all.summary(),
      traversability: traversability.summary(),
      tokensPerQuery: tokens.summary(),
      ...totals,
    }),
  };
}

/** The trips are not stored, so an answer is held to its own query, and its F1 to its own truth. */
export const auditRoute: Audit = ({ record }) => {
  const answer = record as unknown as RouteAnswer;
  const { path, truth, outcome } = answer;
  if ((outcome === "success") !== (path !== null))
    return `its outcome, ${outcome}, does not fit its path`;
  if (path && !meets(path, answer)) return "its path does not meet its query";
  return truth && answer.f1 !== f1(path ?? [], truth)
    ? "its F1 does not follow from its path"
    : undefined;
};

/** A mean of shares is at most 1, whatever Student's t allows. */
function ofShares({ ci95, ...sample }: SampleSummary): SampleSummary {
  return { ...sample, ci95: ci95 && [ci95[0], Math.min(1, ci95[1])] };
}

export function routeFigures(score: RouteScore): Figure[] {
  const overPairs = (label: string, sample: SampleSummary): Figure[] =>
    sample.count > 0
      ? [[label, meanFigure(ofShares(sample), `over ${sample.count} pairs`, 3)]]
      : [];
  return [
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

const NO_ANSWER = {
  unreachable: "The destination is unreachable: no chain of past trips leads there.",
  no_path: "No path was found that meets the query.",
};

export function answerInWords(summary: RunSummary & RouteScore): string | undefined {
  const { path, stage, outcome, folder, tokensPerQuery } = summary;
  if (outcome === undefined) return undefined;
  const answer = outcome === "success" ? `${path?.join(" -> ")} (${stage})` : NO_ANSWER[outcome];
  const details = tokensPerQuery.max ? routeFigures(summary) : [];
  return `${answer}\n${figureTable([...details, ["Run folder", folder]])}`;
}
