/** The same GGUF, prompts and mazes through SODA and through the plain ways of running them. */

import { availableParallelism } from "node:os";
import { at, InputError } from "../../core/errors.ts";
import { Resources } from "../../core/resources.ts";
import { markdownTable } from "../../io/markdown.ts";
import { isServer } from "../../llm/backends.ts";
import { locateModel } from "../../llm/llama/gguf-file.ts";
import { openModel } from "../../llm/open.ts";
import { rateFigure } from "../../records/figures.ts";
import { type RateSummary, rateOf } from "../../records/statistics.ts";
import type { RunInfo } from "../../runs/events.ts";
import type { Loop } from "../../runs/loop.ts";
import { prepareRun } from "../../runs/prepare.ts";
import { describeHost } from "../../runs/run-info.ts";
import { SAMPLE_TASK } from "../../tasks/index.ts";
import { FROM_FLAGS } from "../flags.ts";
import { loadRegistry } from "../runtime.ts";
import { chatSessionSide } from "./chat-session.ts";
import { serverSide, startLlamaServer } from "./llama-server.ts";
import type { BenchSettings } from "./settings.ts";
import type { Side, SidePlay } from "./side.ts";
import { sodaSide } from "./soda-side.ts";
import { type Knobs, type Tuned, tune } from "./tuning.ts";

export const MIN_AGREEMENT = 0.99;

const SIDES = ["soda", "llamaServer", "sodaBatch", "llamaServerSlots", "chatSession"] as const;
type SideName = (typeof SIDES)[number];

interface SideResult {
  readonly tuning: object;
  readonly stepLatencyMs: number;
  readonly episodesPerS: number;
  readonly episodesPerSByRound: readonly number[];
}

export interface BenchResult extends Pick<RunInfo, "model" | "device" | "host"> {
  readonly settings: BenchSettings;
  /** Above 1, SODA is faster. */
  readonly ratios: {
    readonly stepLatencyVsLlamaServer: number;
    readonly batchVsLlamaServer: number;
    readonly batchVsChatSession: number;
  };
  readonly outsideModelMsPerStep: number;
  /** Steps at which every side carried out the same action, or none. */
  readonly agreement: RateSummary;
  readonly sides: Readonly<Record<SideName, SideResult>>;
}

type Turn = SidePlay & { readonly ms: number };

const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

/** Once two sides part, each later step of that maze counts against them. */
export function agreementOf(sides: readonly SidePlay["actions"][]): RateSummary {
  let [same, all] = [0, 0];
  for (const [maze, own] of at(sides, 0).entries()) {
    const lists = sides.map((side) => at(side, maze));
    const parted = own.findIndex((action, step) => lists.some((list) => list[step] !== action));
    same += parted < 0 ? own.length : parted;
    all += Math.max(...lists.map(({ length }) => length));
  }
  return rateOf(same, all);
}

function resultOf(tuning: object, turns: readonly Turn[]): SideResult {
  const latencies = turns.flatMap(({ latenciesMs }) => latenciesMs);
  const rate = (some: readonly Turn[]): number =>
    (1000 * sum(some.map(({ actions }) => actions.length))) / sum(some.map(({ ms }) => ms));
  return {
    tuning,
    stepLatencyMs: sum(latencies) / latencies.length,
    episodesPerS: rate(turns),
    episodesPerSByRound: turns.map((turn) => rate([turn])),
  };
}

export async function runBench(
  settings: BenchSettings,
  signal: AbortSignal,
  tell: (message: string) => void,
): Promise<BenchResult> {
  const { trials, rounds, parallel, maxTokens, seed, device } = settings;
  if (isServer(settings.model)) throw new InputError("--model: the benchmark needs a GGUF file");
  const file = await locateModel(settings.model, { signal });
  const registry = await loadRegistry([], SAMPLE_TASK);
  const prepared = await prepareRun(registry, {
    task: registry.task(SAMPLE_TASK, { file: "bench" }),
    settings: { model: file, maxTokens, seed, device, episodes: (rounds + 2) * trials },
    origin: FROM_FLAGS,
  });
  const loop = prepared.loop as Loop;
  const probe = await openModel(prepared.settings, prepared.longestPrompt, 1);
  await probe.close();
  const contextSize = probe.info.contextSize ?? 0;

  // Each round has mazes of its own, so that no cache has seen them. Warming up and tuning do too.
  const play = async (side: Side, round: number, episodes = trials): Promise<Turn> => {
    signal.throwIfAborted();
    const since = performance.now();
    return {
      ...(await side.play({ loop, first: round * trials, episodes, signal })),
      ms: performance.now() - since,
    };
  };
  const warmUp = (side: Side, episodes: number): Promise<Turn> =>
    play(side, rounds, Math.min(trials, episodes));
  const timeOn = (episodes: number, warming: number) => async (side: Side) => {
    await warmUp(side, warming);
    return (await play(side, rounds + 1, Math.min(trials, episodes))).ms;
  };

  const cores = availableParallelism();
  const threads = [probe.device.threads, 1, Math.ceil(cores / 2), cores];
  const serverKnobs = (slots: readonly number[]): Knobs<Record<string, string | number>> => ({
    threads,
    "flash-attn": ["off", "on"],
    parallel: slots,
    "cache-ram": [0, 8192],
    "spec-type": ["none", "ngram-simple", "ngram-mod"],
  });
  const openServer = async (tuning: Record<string, string | number>): Promise<Side> => {
    const slots = Number(tuning.parallel);
    const flags = {
      ...tuning,
      model: file,
      "ctx-size": contextSize * slots,
      "n-gpu-layers": probe.device.type === "cpu" ? 0 : 999,
      verbosity: 1,
    };
    const args = Object.entries(flags).flatMap(([key, value]) => [`--${key}`, String(value)]);
    return serverSide(await startLlamaServer(settings.llamaServer, args), slots, maxTokens);
  };
  const few = Math.ceil(trials / 4);
  const inFlight = [parallel, Math.max(2, Math.floor(parallel / 4))];
  const openers: Record<SideName, () => Promise<Tuned>> = {
    soda: async () => ({ side: await sodaSide(prepared, 1), tuning: {} }),
    llamaServer: () => tune(serverKnobs([1]), openServer, timeOn(few, 1)),
    sodaBatch: () =>
      tune(
        { parallel: inFlight },
        (tuning) => sodaSide(prepared, tuning.parallel),
        timeOn(trials, parallel),
      ),
    llamaServerSlots: () => tune(serverKnobs(inFlight), openServer, timeOn(trials, parallel)),
    chatSession: () =>
      tune(
        { threads, flashAttention: [false, true] },
        (tuning) => chatSessionSide(file, settings, { ...tuning, contextSize }),
        timeOn(few, 1),
      ),
  };

  const resources = new Resources();
  try {
    const entrants: (Tuned & { name: SideName; turns: Turn[] })[] = [];
    for (const name of SIDES) {
      const { side, tuning } = await openers[name]();
      entrants.push({ name, tuning, side: resources.keep(side), turns: [] });
      await warmUp(side, "parallel" in tuning ? Number(tuning.parallel) : 1);
      tell(`${name} is ready: ${JSON.stringify(tuning)}`);
    }
    for (let round = 0; round < rounds; round++) {
      tell(`Round ${round + 1} of ${rounds}`);
      for (const i of entrants.keys()) {
        const { side, turns } = at(entrants, (i + round) % entrants.length);
        turns.push(await play(side, round));
      }
    }
    const sides = Object.fromEntries(
      entrants.map(({ name, tuning, turns }) => [name, resultOf(tuning, turns)]),
    ) as BenchResult["sides"];
    const own = at(entrants, SIDES.indexOf("soda")).turns;
    return {
      ratios: {
        stepLatencyVsLlamaServer: sides.llamaServer.stepLatencyMs / sides.soda.stepLatencyMs,
        batchVsLlamaServer: sides.sodaBatch.episodesPerS / sides.llamaServerSlots.episodesPerS,
        batchVsChatSession: sides.sodaBatch.episodesPerS / sides.chatSession.episodesPerS,
      },
      outsideModelMsPerStep:
        sum(own.map(({ ms, modelMs = 0 }) => ms - modelMs)) /
        sum(own.map(({ latenciesMs }) => latenciesMs.length)),
      agreement: agreementOf(entrants.map(({ turns }) => turns.flatMap(({ actions }) => actions))),
      sides,
      settings,
      model: probe.info,
      device: probe.device,
      host: describeHost(),
    };
  } finally {
    await resources.close();
  }
}

export function benchTable({
  sides,
  ratios,
  outsideModelMsPerStep,
  agreement,
}: BenchResult): string {
  const rows = Object.entries(sides).map(([name, side]) => [
    name,
    side.stepLatencyMs.toFixed(2),
    side.episodesPerS.toFixed(2),
    Object.entries(side.tuning)
      .map((entry) => entry.join(" "))
      .join(", "),
  ]);
  return [
    markdownTable(["Side", "Step, ms", "Episodes/s", "Best settings"], rows),
    "",
    `Step latency against llama-server: ${ratios.stepLatencyVsLlamaServer.toFixed(2)}×`,
    `Batch against llama-server's slots: ${ratios.batchVsLlamaServer.toFixed(2)}×`,
    `Batch against LlamaChatSession: ${ratios.batchVsChatSession.toFixed(2)}×`,
    `Outside the model: ${outsideModelMsPerStep.toFixed(2)} ms per step`,
    `Same action: ${rateFigure(agreement, "steps")}`,
  ].join("\n");
}
