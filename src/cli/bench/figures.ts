/** What the turns come to. Each figure is over all rounds, and has its value in each beside it. */
import { at } from "../../core/errors.ts";
import { Sample } from "../../records/statistics.ts";
import type { Turn } from "./side.ts";
import type { SideName } from "./tunings.ts";

export interface SideFigures {
  readonly steps: number;
  readonly replyTokensPerStep: number;
  /** The mean. */
  readonly stepLatencyMs: number;
  readonly stepLatencyP95Ms: number | null;
  readonly stepLatencyMsByRound: readonly number[];
  readonly episodesPerS: number;
  readonly episodesPerSByRound: readonly number[];
}

/** Above 1, SODA is faster. Against the limit, 1 is the most that it could reach. */
export interface Ratios {
  readonly stepLatencyVsLlamaServer: number;
  readonly stepLatencyVsChatSession: number;
  readonly stepLatencyVsNoDrafts: number;
  readonly stepLatencyVsLimit: number;
  readonly batchVsLlamaServer: number;
  readonly batchVsChatSession: number;
  readonly batchVsBestBaseline: number;
  readonly batchVsLimit: number;
}

export type Turns = Readonly<Record<SideName, readonly Turn[]>>;

const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

const latenciesOf = (turns: readonly Turn[]): number[] =>
  turns.flatMap(({ replies }) => replies.flat().map(({ ms }) => ms));

const latencyOf = (turns: readonly Turn[]): number =>
  sum(latenciesOf(turns)) / latenciesOf(turns).length;

const rateOf = (turns: readonly Turn[]): number =>
  (1000 * sum(turns.map(({ scripts }) => scripts.length))) / sum(turns.map(({ ms }) => ms));

export function figuresOf(turns: readonly Turn[], tokensIn: (turn: Turn) => number): SideFigures {
  const latencies = latenciesOf(turns);
  const sample = new Sample();
  sample.addGroup(latencies);
  return {
    steps: latencies.length,
    replyTokensPerStep: sum(turns.map(tokensIn)) / latencies.length,
    stepLatencyMs: latencyOf(turns),
    stepLatencyP95Ms: sample.summary().p95,
    stepLatencyMsByRound: turns.map((turn) => latencyOf([turn])),
    episodesPerS: rateOf(turns),
    episodesPerSByRound: turns.map((turn) => rateOf([turn])),
  };
}

/** Over all rounds, or in one. The best baseline is the one that is best over all. */
export function ratiosOf(turns: Turns, round?: number): Ratios {
  const of = (name: SideName): readonly Turn[] =>
    round === undefined ? turns[name] : [at(turns[name], round)];
  const step = (name: SideName): number => latencyOf(of(name)) / latencyOf(of("soda"));
  const batch = (name: SideName): number => rateOf(of("sodaBatch")) / rateOf(of(name));
  const isServerBest = rateOf(turns.llamaServerSlots) > rateOf(turns.chatSessions);
  return {
    stepLatencyVsLlamaServer: step("llamaServer"),
    stepLatencyVsChatSession: step("chatSession"),
    stepLatencyVsNoDrafts: step("sodaNoDrafts"),
    stepLatencyVsLimit: step("limit"),
    batchVsLlamaServer: batch("llamaServerSlots"),
    batchVsChatSession: batch("chatSessions"),
    batchVsBestBaseline: batch(isServerBest ? "llamaServerSlots" : "chatSessions"),
    batchVsLimit: batch("limitBatch"),
  };
}

export const outsideModelMsOf = (turns: readonly Turn[]): number =>
  sum(turns.map(({ ms, busyMs }) => ms - busyMs)) / latenciesOf(turns).length;
