/** A result as Markdown. */
import { at } from "../../core/errors.ts";
import { markdownTable } from "../../io/markdown.ts";
import { percent } from "../../records/figures.ts";
import type { Agreement } from "./agreement.ts";
import type { BenchResult, SideResult } from "./bench.ts";
import type { Ratios } from "./figures.ts";
import { FINE_STEPS } from "./knobs.ts";
import type { SideName } from "./tunings.ts";

/** Each side's label, and SODA's ratio against it. */
type Row = readonly [SideName, string, (keyof Ratios)?];

const SERIAL: readonly Row[] = [
  ["soda", "SODA"],
  ["sodaNoDrafts", "SODA without drafts", "stepLatencyVsNoDrafts"],
  ["llamaServer", "llama-server", "stepLatencyVsLlamaServer"],
  ["chatSession", "LlamaChatSession", "stepLatencyVsChatSession"],
  ["limit", "The limit", "stepLatencyVsLimit"],
];

const BATCH: readonly Row[] = [
  ["sodaBatch", "SODA"],
  ["llamaServerSlots", "llama-server", "batchVsLlamaServer"],
  ["chatSessions", "LlamaChatSession", "batchVsChatSession"],
  ["limitBatch", "The limit", "batchVsLimit"],
];

const MAX_QUOTED = 3;

const short = (value: number): string => (value < 100 ? value.toPrecision(3) : value.toFixed(0));

/** With the lowest and the highest round. */
function spread(value: number, rounds: readonly number[], write = short): string {
  const range = ` (${write(Math.min(...rounds))} to ${write(Math.max(...rounds))})`;
  return write(value) + (rounds.length > 1 ? range : "");
}

/** Only what departs from the plainest way of running a side. */
function settingsOf({ tuning }: SideResult): string {
  const words = Object.entries<unknown>({ ...tuning }).flatMap(([key, value]) => {
    const isPlain = /^(parallel|processes)$/.test(key)
      ? value === 1
      : [false, 0, "off", "none"].includes(value as string);
    const name = key.replace(/^spec-ngram-[a-z]+-/, "");
    return isPlain ? [] : value === true ? name : `${name} ${String(value)}`;
  });
  return words.join(", ");
}

function agreementLines({ of, count, identical, differences }: Agreement): string[] {
  const quoted = differences.slice(0, MAX_QUOTED).map((it) => {
    const choices = it.sides.map(
      (side, i) => `${side} wrote ${JSON.stringify(it.tokens[i])} (${percent(at(it.odds, i))})`,
    );
    return `  - Episode ${it.episode}, step ${it.step}, after ${JSON.stringify(it.after)}: ${choices.join(", ")}.`;
  });
  return [
    `- Replies: the same on ${identical} of ${of} steps, parted by a near tie on ${count - identical}, and really different on ${of - count}.`,
    ...quoted,
  ];
}

function buildLine({ builds: { inProcess, llamaServer, areSame } }: BenchResult): string {
  const ours = `llama.cpp ${inProcess.version}`;
  if (areSame) return `- Build: ${ours}. Every side loaded the very same libraries.`;
  const verdict = areSame === null ? "The builds could not be compared" : "The builds differ";
  return `- ${verdict}, so the ratios against llama-server (${llamaServer.version}) may reflect its build. The other sides ran ${ours}. On Linux, --build-server gives a server on the same libraries.`;
}

function tuningLines({ settings: { tuning, tuningSteps } }: BenchResult): string[] {
  if (tuning !== undefined) return ["- The settings were tuned in an earlier run."];
  if (tuningSteps >= FINE_STEPS) return [];
  return [
    `- With --tuning-steps below ${FINE_STEPS}, the search can miss a baseline's best drafts, so these ratios may favour SODA.`,
  ];
}

export function benchTable(result: BenchResult): string {
  const { sides, ratios, ratiosByRound, settings, model, device, host } = result;
  const table = (
    rows: readonly Row[],
    head: string[],
    cell: (side: SideResult) => string,
  ): string =>
    markdownTable(
      [...head, "SODA's speed", "Tokens a reply", "Settings"],
      rows.map(([name, label, ratio]) => [
        label,
        cell(sides[name]),
        ratio
          ? spread(
              ratios[ratio],
              ratiosByRound.map((round) => round[ratio]),
              (value) => `${value.toFixed(2)}×`,
            )
          : "",
        sides[name].replyTokensPerStep.toFixed(1),
        settingsOf(sides[name]),
      ]),
    );
  const failed = Object.entries(sides).flatMap(([name, { tried }]) =>
    tried.flatMap((it) => ("failure" in it ? `- A setting of ${name} failed: ${it.failure}` : [])),
  );
  return [
    table(SERIAL, ["One episode at a time", "Step, ms"], (side) =>
      spread(side.stepLatencyMs, side.stepLatencyMsByRound),
    ),
    "",
    table(BATCH, ["Several in flight", "Episodes a second"], (side) =>
      spread(side.episodesPerS, side.episodesPerSByRound),
    ),
    "",
    `- Played: ${settings.task} by ${model?.name}, ${sides.soda.steps} steps one at a time and ${sides.sodaBatch.steps} in flight together. Rounds: ${settings.rounds}.`,
    `- Outside the model, in ms a step: ${spread(result.outsideModelMsPerStep, result.outsideModelMsPerStepByRound)}.`,
    ...agreementLines(result.agreement),
    buildLine(result),
    `- Device: ${device?.name}. Cores: ${host.cores}. Node ${host.node}.`,
    ...tuningLines(result),
    ...new Set(failed),
  ].join("\n");
}
