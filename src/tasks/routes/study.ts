import { resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { InputError, messageOf } from "../../core/errors.ts";
import type { ModelSession } from "../../core/model.ts";
import { fingerprint, Random } from "../../core/random.ts";
import { Resources } from "../../core/resources.ts";
import { openModel } from "../../llm/open.ts";
import { LOGS, RunFolder, refuseExistingRun } from "../../records/run-folder.ts";
import type { RunOptions } from "../../runs/run.ts";
import { describeStudy } from "../../runs/run-info.ts";
import { Agents } from "./agents.ts";
import { type RouteAnswer, type RouteSummary, scoreOf } from "./answers.ts";
import { subPaths } from "./exact.ts";
import type { Query } from "./history.ts";
import { readInput } from "./input.ts";
import { findRoute } from "./machine.ts";
import { type Asking, LONGEST_PROMPT, ModelAgents, ROUTE_PROMPT_VERSION } from "./model-agents.ts";
import { networkOf } from "./network.ts";
import { f1, type Questions, questionsOf } from "./questions.ts";
import { pipelineOf, type RouteSettings } from "./settings.ts";

interface Sitting extends Questions {
  readonly settings: RouteSettings;
  readonly session: ModelSession | undefined;
  readonly folder: RunFolder;
  readonly signal: AbortSignal;
}

async function answer(sitting: Sitting, query: Query, episode: number): Promise<RouteAnswer> {
  const { history, truthOf, settings, session, folder, signal } = sitting;
  const { maxTokens, temperature } = settings;
  let [steps, tokens] = [0, 0];
  const log: Asking["log"] = (call) => {
    tokens += (call.tokens?.prompt ?? 0) + (call.tokens?.reply ?? 0);
    folder.appendRow("steps.jsonl", { episode, step: steps++, ...call });
  };
  const seed = new Random("route", settings.seed, episode).int(0, 2 ** 31 - 1);
  await session?.forget();
  const models =
    session &&
    new ModelAgents(history, query, { session, maxTokens, temperature, seed, signal, log });
  const agents = new Agents(history, query, pipelineOf(settings), models);
  const { path = null, stage } = await findRoute(agents);
  const { inventedEdges, refusedPaths, traversability } = agents;
  const truth = truthOf?.(query);
  return {
    episode,
    ...query,
    outcome: path ? "success" : history.connects(query) ? "no_path" : "unreachable",
    path,
    stage,
    steps,
    tokens,
    inventedEdges,
    refusedPaths,
    traversability,
    ...(truth && {
      truth,
      hasCandidate: subPaths(history, query).length > 0,
      f1: f1(path ?? [], truth),
    }),
  };
}

export async function runRoutes(
  file: string,
  settings: RouteSettings,
  options: RunOptions,
): Promise<RouteSummary> {
  const { signal = new AbortController().signal } = options;
  if (settings.out !== undefined) refuseExistingRun(settings.out);
  const pipeline = pipelineOf(settings);
  const usesModel = Object.values(pipeline).includes("model");
  if (settings.model !== undefined && !usesModel)
    throw new InputError("--model needs --policy model, or an agent set to model");
  const input = await readInput(file, settings.pois, settings.fileOrder);
  const questions = questionsOf(input, settings);
  const resources = new Resources();
  try {
    const model = usesModel
      ? resources.keep(await openModel(settings, LONGEST_PROMPT, 1, options))
      : undefined;
    for (const message of model?.notices ?? []) options.onEvent?.({ type: "notice", message });
    const folder = resources.keep(new RunFolder(settings.out, "route", LOGS));
    folder.writeJson(
      "run.json",
      describeStudy(
        { name: "route", promptVersion: ROUTE_PROMPT_VERSION },
        questions.queries.length,
        { file, ...settings, ...pipeline },
        model,
        { inputsSha256: fingerprint(input.trips) },
      ),
    );
    const sitting = { ...questions, settings, session: model?.sessions[0], folder, signal };
    const answers: RouteAnswer[] = [];
    let fault: string | undefined;
    try {
      for (const [episode, query] of questions.queries.entries()) {
        await setImmediate(undefined, { signal });
        const row = await answer(sitting, query, episode);
        folder.appendRow("episodes.jsonl", row);
        answers.push(row);
      }
    } catch (error) {
      if (!signal.aborted) fault = messageOf(error);
    }
    folder.writeJson("network.json", networkOf(questions.history, input.pois, answers));
    const [only] = settings.evaluate ? [] : answers;
    const isWhole = answers.length === questions.queries.length;
    const summary: RouteSummary = {
      ...(only && { path: only.path, stage: only.stage, outcome: only.outcome }),
      status: isWhole ? "finished" : fault === undefined ? "aborted" : "fault",
      ...(fault !== undefined && { fault }),
      folder: resolve(folder.path),
      ...scoreOf(answers),
    };
    folder.writeJson("summary.json", summary);
    return summary;
  } finally {
    await resources.close();
  }
}
