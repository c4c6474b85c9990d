import { isScored } from "../../core/outcomes.ts";
import { type Figure, figureTable, meanFigure, percent } from "../../records/figures.ts";
import type { RunSummary } from "../../records/format.ts";
import { readEpisodes } from "../../records/read-episodes.ts";
import { Sample, type SampleSummary } from "../../records/statistics.ts";
import type { Audit, Scorer } from "../../records/stored-task.ts";
import { meets, type Path, type Query } from "./history.ts";
import type { Found } from "./machine.ts";
import { f1 } from "./questions.ts";
import type { RouteSettings } from "./settings.ts";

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
  /** When evaluating: the trip that was left out or, with `share`, the best path by all trips. */
  readonly truth?: Path;
  /** Whether the trips shown have any path between the ends, and whether they have the truth. */
  readonly hasCandidate?: boolean;
  readonly isTruthShown?: boolean;
  readonly f1?: number;
}

export interface RouteScore extends Partial<Pick<RouteAnswer, "path" | "stage" | "outcome">> {
  readonly protocol?: "leave-one-out" | "shown";
  readonly f1: SampleSummary;
  readonly f1AllPairs: SampleSummary;
  /** On the queries of `f1`: the score of an answer that names only the two ends. */
  readonly f1EndsOnly?: SampleSummary;
  /** Of those queries, the share whose truth was part of a trip that the agents saw. */
  readonly truthShown?: SampleSummary;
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
export function routeScorer({ evaluate, share }: RouteSettings): Scorer<RouteAnswer, RouteScore> {
  const protocol = share === undefined ? "leave-one-out" : "shown";
  const [scores, all, ends, shown, traversability, tokens] = [
    new Sample(),
    new Sample(),
    new Sample(),
    new Sample(),
    new Sample(),
    new Sample(),
  ];
  const totals = { inventedEdges: 0, refusedPaths: 0 };
  let only: Pick<RouteScore, "path" | "stage" | "outcome"> = {};
  return {
    add(answer) {
      const { f1: score, from, to, truth, path, stage, outcome, isTruthShown } = answer;
      if (!evaluate) only = { path, stage, outcome };
      if (score !== undefined) all.addGroup([score]);
      if (score !== undefined && truth && (answer.hasCandidate || protocol === "leave-one-out")) {
        scores.addGroup([score]);
        ends.addGroup([f1([from, to], truth)]);
        if (isTruthShown !== undefined) shown.addGroup([Number(isTruthShown)]);
      }
      if (answer.traversability !== undefined && outcome !== "unreachable")
        traversability.addGroup([answer.traversability]);
      tokens.addGroup([answer.tokens]);
      totals.inventedEdges += answer.inventedEdges;
      totals.refusedPaths += answer.refusedPaths;
    },
    result: () => ({
      ...only,
      ...(evaluate && { protocol, f1EndsOnly: ends.summary(), truthShown: shown.summary() }),
      f1: scores.summary(),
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

function protocolFigures({ protocol, truthShown }: RouteScore): Figure[] {
  if (protocol === undefined) return [];
  if (protocol === "leave-one-out") return [["Scored against", "each real trip, left out in turn"]];
  const share = typeof truthShown?.mean === "number" ? percent(truthShown.mean) : "most";
  return [
    ["Scored against", `the best path by all trips; the agents saw it in ${share} of queries`],
  ];
}

export function routeFigures(score: RouteScore): Figure[] {
  const overQueries = (label: string, sample: SampleSummary | undefined): Figure[] =>
    sample?.count ? [[label, meanFigure(ofShares(sample), `over ${sample.count} queries`, 3)]] : [];
  return [
    ...protocolFigures(score),
    ...overQueries("F1", score.f1),
    ...overQueries("F1 of the two ends alone", score.f1EndsOnly),
    ...(score.f1AllPairs.count > score.f1.count
      ? overQueries("F1, with unseen pairs", score.f1AllPairs)
      : []),
    ...overQueries("Traversability", score.traversability),
    ["Tokens", meanFigure(score.tokensPerQuery, "per query", 0)],
    ["Refused", `${score.refusedPaths} paths, ${score.inventedEdges} invented edges`],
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
