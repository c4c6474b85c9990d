/**
 * `soda city eval`. It asks for a whole route in one reply. The loop would end an episode at its
 * first impossible leg, and the paper's measures also score the legs after that.
 */

import { at, InputError } from "../../core/errors.ts";
import type { ModelInfo } from "../../core/model.ts";
import { elapsedMs } from "../../core/rows.ts";
import { isServer } from "../../llm/backends.ts";
import type { StudyPlan } from "../../runs/plugins/plan.ts";
import { makeCity } from "./city.ts";
import {
  type Answerer,
  askEpisode,
  modelAnswerer,
  planEpisodes,
  solverAnswerer,
} from "./episodes.ts";
import { Navigator } from "./navigator.ts";
import { probeRows } from "./probes.ts";
import { cityFiles, readRecord } from "./record.ts";
import { type CityEvalSettings, checkCity, cityFlags } from "./settings.ts";
import { makeSplit } from "./split.ts";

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
    ...(city === undefined
      ? [
          `${info.name} names no city, so nothing shows that it learned this one without these pairs`,
        ]
      : []),
    ...(canPrefill ? [] : ["a server cannot continue a reply, so no route is perturbed"]),
  ];
}

export function cityPlan(settings: CityEvalSettings): StudyPlan {
  checkCity(settings);
  const { seed } = settings;
  const canPrefill = !isServer(settings.model ?? "");
  const city = makeCity(settings);
  const split = makeSplit(city, settings);
  const navigator = new Navigator(city);
  const planned = planEpisodes(split, settings);
  return {
    episodes: planned.length,
    usesModel: settings.policy === "model",
    longestPrompt: LONGEST_PROMPT,
    modelNotices: (model) => noticesFor(model, settings, canPrefill),
    files: cityFiles(city, split),
    async play({ episode, session, signal, log }) {
      const answerer = session
        ? modelAnswerer(session, settings, signal)
        : solverAnswerer(navigator);
      const answer: Answerer = async (question, pair) => {
        const since = performance.now();
        const step = { ...question, ...(await answerer(question, pair)) };
        const { prefill, ...call } = step;
        log({ ...call, ...(prefill !== undefined && { prefill }), latencyMs: elapsedMs(since) });
        return step;
      };
      const asked = at(planned, episode);
      const outcome = await askEpisode({ city, navigator, seed, answer, canPrefill }, asked);
      const facts = { kind: asked.kind, from: asked.pair[0].name, to: asked.pair[1].name };
      return { ...facts, outcome };
    },
    closingFiles: async (folder) => ({
      "probe-rows.jsonl": probeRows(await readRecord(folder), seed),
    }),
  };
}
