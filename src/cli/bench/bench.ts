/** The same GGUF and prompts through SODA and through the plain ways of running them. */

import { setMaxListeners } from "node:events";
import { availableParallelism } from "node:os";
import { InputError } from "../../core/errors.ts";
import { Resources } from "../../core/resources.ts";
import { isServer } from "../../llm/backends.ts";
import { startLlama } from "../../llm/llama/device.ts";
import { locateModel } from "../../llm/llama/gguf-file.ts";
import { openModel } from "../../llm/open.ts";
import type { RunInfo } from "../../runs/events.ts";
import { describeHost } from "../../runs/run-info.ts";
import { type Agreement, agreementOf } from "./agreement.ts";
import { Arena, type Entrant } from "./arena.ts";
import { buildServer } from "./build-server.ts";
import { type Builds, describeBuilds } from "./builds.ts";
import { figuresOf, outsideModelMsOf, type Ratios, ratiosOf, type SideFigures } from "./figures.ts";
import { openReferee } from "./referee.ts";
import { openRecorder, prepareBenchRun, type Script, stepsIn } from "./script.ts";
import { startServerOn } from "./server-side.ts";
import type { BenchSettings } from "./settings.ts";
import { exchangesOf, type Stage } from "./side.ts";
import { enterSides } from "./sides.ts";
import { readTunings, type SideName } from "./tunings.ts";

export type SideResult = SideFigures & Pick<Entrant, "tuning" | "tried">;

type About = Pick<RunInfo, "model" | "device" | "host">;

export interface BenchResult extends About {
  readonly settings: BenchSettings;
  readonly ratios: Ratios;
  readonly ratiosByRound: readonly Ratios[];
  readonly outsideModelMsPerStep: number;
  readonly outsideModelMsPerStepByRound: readonly number[];
  readonly agreement: Agreement;
  readonly sides: Readonly<Record<SideName, SideResult>>;
  readonly builds: Builds;
}

/** Loads the model once as SODA would, to learn the device and the context that every side gets. */
async function setStage(
  { task, model, draftModel, device, seed, maxSteps, maxTokens }: BenchSettings,
  signal: AbortSignal,
): Promise<{ stage: Stage; about: About; name: string; threads: number }> {
  if (model && isServer(model)) throw new InputError("--model: the benchmark needs a GGUF file");
  const run = { task, settings: { model, draftModel, device, seed, maxSteps, maxTokens } };
  const { settings, longestPrompt } = await prepareBenchRun(run);
  const name = settings.model ?? "";
  const file = await locateModel(name, { signal });
  const opened = await openModel(settings, longestPrompt, 1);
  await opened.close();
  const draftFile = draftModel && (await locateModel(draftModel, { signal }));
  const { info, device: used } = opened;
  return {
    stage: {
      run,
      file,
      draftFile,
      device: used.type as Stage["device"],
      contextSize: info.contextSize ?? 0,
    },
    about: { model: info, device: used, host: describeHost() },
    name,
    threads: used.threads,
  };
}

export async function runBench(
  settings: BenchSettings,
  signal: AbortSignal,
  tell: (message: string) => void,
): Promise<BenchResult> {
  const { rounds, trials, tuningSteps: steps } = settings;
  const parallel = Math.max(2, Math.min(settings.parallel, trials));
  setMaxListeners(0, signal);
  const given =
    settings.tuning === undefined
      ? undefined
      : readTunings(settings.tuning, Boolean(settings.draftModel));
  const { stage, about, name, threads } = await setStage(settings, signal);
  const program = settings.buildServer
    ? await buildServer(signal, tell)
    : (settings.llamaServer ?? "llama-server");
  const resources = new Resources();
  try {
    const server = resources.keep(await startServerOn(program, stage, 1));
    const builds = await describeBuilds(await startLlama(stage.device), server);
    await server.close();

    // Warming up, tuning and each round have episodes of their own, which no cache has seen.
    const recorder = resources.keep(await openRecorder(stage.run, signal));
    const isProbe = (scripts: readonly Script[]): boolean =>
      scripts.length > parallel && stepsIn(scripts) >= steps;
    const played: Script[][] = [];
    while (played.length < rounds) played.push(await recorder.record((s) => s.length >= trials));
    const [warming, timed] = [await recorder.record(isProbe), await recorder.record(isProbe)];
    await recorder.close();

    const referee = resources.keep(await openReferee(stage, threads));
    const arena = new Arena(referee, { warming, timed, steps, parallel }, resources);
    const [onCpu, hasDraftModel] = [stage.device === "cpu", stage.draftFile !== undefined];
    const machine = {
      cores: availableParallelism(),
      threads,
      onCpu,
      parallel,
      steps,
      hasDraftModel,
    };
    await enterSides(arena, { stage, machine, program, referee, given }, signal, tell);
    for (const [round, scripts] of played.entries()) {
      const since = performance.now();
      await arena.playRound(round, scripts, settings.serialTrials);
      tell(
        `Round ${round + 1} of ${rounds} took ${((performance.now() - since) / 1000).toFixed(0)} s`,
      );
    }

    const bySide = <Value>(of: (entrant: Entrant) => Value): Record<SideName, Value> =>
      Object.fromEntries(arena.entrants.map((it) => [it.name, of(it)])) as Record<SideName, Value>;
    const turns = bySide((entrant) => entrant.turns);
    const exchanges = bySide((it) => (it.follows ? [] : it.turns.flatMap(exchangesOf)));
    return {
      ratios: ratiosOf(turns),
      ratiosByRound: played.map((_, round) => ratiosOf(turns, round)),
      outsideModelMsPerStep: outsideModelMsOf(turns.soda),
      outsideModelMsPerStepByRound: turns.soda.map((turn) => outsideModelMsOf([turn])),
      agreement: await agreementOf(exchanges, referee, signal),
      sides: bySide(({ name: side, tuning, tried }) => ({
        ...figuresOf(turns[side], (turn) => arena.tokensIn(turn)),
        tuning,
        tried,
      })),
      builds,
      settings: { ...settings, model: name, llamaServer: program },
      ...about,
    };
  } finally {
    await resources.close();
  }
}
