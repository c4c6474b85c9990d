/**
 * `soda city eval`. It asks for a whole route in one reply. The loop would end an episode at its
 * first impossible leg, and the paper's measures also score the legs after that.
 */

import { resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { InputError, messageOf } from "../../core/errors.ts";
import type { ModelInfo } from "../../core/model.ts";
import { Resources } from "../../core/resources.ts";
import { elapsedMs } from "../../core/rows.ts";
import { isServer } from "../../llm/backends.ts";
import { mismatchNotices, openModel } from "../../llm/open.ts";
import { LOGS, RunFolder, refuseExistingRun } from "../../records/run-folder.ts";
import { increment } from "../../records/statistics.ts";
import type { RunSummary } from "../../runs/events.ts";
import type { RunOptions } from "../../runs/run.ts";
import { describeStudy } from "../../runs/run-info.ts";
import { makeCity } from "./city.ts";
import {
  type Answerer,
  askEpisode,
  type CityOutcome,
  modelAnswerer,
  planEpisodes,
  solverAnswerer,
} from "./episodes.ts";
import { Navigator } from "./navigator.ts";
import { probeRows } from "./probes.ts";
import { type Asked, writeCity } from "./record.ts";
import { type CityScore, scoreCity } from "./score.ts";
import { CITY_MODEL, type CityEvalSettings, checkCity, cityFlags } from "./settings.ts";
import { makeSplit } from "./split.ts";
import { CITY_PROMPT_VERSION } from "./wording.ts";

export interface CitySummary
  extends Pick<RunSummary, "command" | "status" | "fault" | "folder" | "model" | "notices">,
    CityScore {
  readonly episodes: number;
  readonly plannedEpisodes: number;
  readonly outcomes: Partial<Record<CityOutcome, number>>;
}

export interface CityOptions extends RunOptions {
  readonly onProgress?: (done: number, planned: number) => void;
}

/** Longer than any question. The empty reply leaves room for the route that a detour goes on from. */
const LONGEST_PROMPT = [
  { role: "user", content: "?".repeat(80) },
  { role: "assistant", content: "" },
  { role: "user", content: "?" },
] as const;

function noticesFor(info: ModelInfo, settings: CityEvalSettings, canPrefill: boolean): string[] {
  const { city } = info.trainedFor;
  if (city !== undefined && city !== cityFlags(settings))
    throw new InputError(`${info.name} was trained on another city or split: ${city}`);
  return [
    ...mismatchNotices(info, { name: "city", promptVersion: CITY_PROMPT_VERSION }),
    ...(city === undefined
      ? [
          `${info.name} names no city, so nothing shows that it learned this one without these pairs`,
        ]
      : []),
    ...(canPrefill ? [] : ["a server cannot continue a reply, so no route is perturbed"]),
  ];
}

export async function runCity(
  given: CityEvalSettings,
  options: CityOptions = {},
): Promise<CitySummary> {
  checkCity(given);
  const usesModel = given.policy === "model";
  if (given.model !== undefined && !usesModel) throw new InputError("--model needs --policy model");
  if (given.out !== undefined) refuseExistingRun(given.out);
  const settings = usesModel ? { ...given, model: given.model ?? CITY_MODEL } : given;
  const canPrefill = !isServer(settings.model ?? "");
  const resources = new Resources();
  try {
    const model = usesModel
      ? resources.keep(await openModel(settings, LONGEST_PROMPT, settings.parallel, options))
      : undefined;
    const notices = model
      ? [...model.notices, ...noticesFor(model.info, settings, canPrefill)]
      : [];
    for (const message of notices) options.onEvent?.({ type: "notice", message });

    const city = makeCity(settings);
    const split = makeSplit(city, settings);
    const navigator = new Navigator(city);
    const planned = planEpisodes(split, settings);
    const folder = resources.keep(new RunFolder(settings.out, "city", LOGS));
    const study = { name: "city", promptVersion: CITY_PROMPT_VERSION };
    folder.writeJson("run.json", describeStudy(study, planned.length, settings, model));
    writeCity(folder, city, split);

    const failure = new AbortController();
    const signal = AbortSignal.any([failure.signal, ...(options.signal ? [options.signal] : [])]);
    const steps: Asked[] = [];
    const outcomes: CitySummary["outcomes"] = {};
    const queue = planned.values();
    let done = 0;
    let fault: string | undefined;

    const work = async (answerer: Answerer): Promise<void> => {
      for (const episode of queue) {
        await setImmediate();
        signal.throwIfAborted();
        let count = 0;
        const answer: Answerer = async (question, pair) => {
          const since = performance.now();
          const step = { ...question, ...(await answerer(question, pair)) };
          folder.appendRow("steps.jsonl", { ...step, step: count++, latencyMs: elapsedMs(since) });
          steps.push({ ...step, pair });
          return step;
        };
        const asking = { city, navigator, seed: settings.seed, answer, canPrefill };
        const outcome = await askEpisode(asking, episode);
        const { pair, ...row } = episode;
        const ends = { from: pair[0].name, to: pair[1].name };
        folder.appendRow("episodes.jsonl", { ...row, ...ends, outcome, steps: count });
        increment(outcomes, outcome);
        done += 1;
        options.onProgress?.(done, planned.length);
      }
    };
    const answerers = model?.sessions.map((session) => modelAnswerer(session, settings, signal));
    await Promise.all(
      (answerers ?? [solverAnswerer(navigator)]).map((answerer) =>
        work(answerer).catch((error: unknown) => {
          if (!signal.aborted) fault = messageOf(error);
          failure.abort();
        }),
      ),
    );

    const record = { city, split, steps };
    for (const row of probeRows(record, settings.seed)) folder.appendRow("probe-rows.jsonl", row);
    const summary: CitySummary = {
      command: "city",
      status: done === planned.length ? "finished" : fault === undefined ? "aborted" : "fault",
      ...(fault !== undefined && { fault }),
      folder: resolve(folder.path),
      model: model?.info.name ?? null,
      notices,
      episodes: done,
      plannedEpisodes: planned.length,
      outcomes,
      ...scoreCity(record, navigator),
    };
    folder.writeJson("summary.json", summary);
    return summary;
  } finally {
    await resources.close();
  }
}
