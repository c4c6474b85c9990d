import { at } from "../../core/errors.ts";
import { fingerprint, Random } from "../../core/random.ts";
import type { StudyEpisode, StudyPlan } from "../../runs/plugins/plan.ts";
import { Agents } from "./agents.ts";
import { type RouteAnswer, readAnswers } from "./answers.ts";
import { subPaths } from "./exact.ts";
import { readInput } from "./input.ts";
import { findRoute } from "./machine.ts";
import { type Asking, LONGEST_PROMPT, ModelAgents } from "./model-agents.ts";
import { networkOf } from "./network.ts";
import { f1, type Questions, questionsOf } from "./questions.ts";
import { pipelineOf, type RouteSettings } from "./settings.ts";

type Answered = Omit<RouteAnswer, "episode" | "steps">;

async function answer(
  { history, truthOf, queries }: Questions,
  settings: RouteSettings,
  { episode, session, signal, log: store }: StudyEpisode,
): Promise<Answered> {
  const query = at(queries, episode);
  const { maxTokens, temperature } = settings;
  let tokens = 0;
  const log: Asking["log"] = (call) => {
    tokens += (call.tokens?.prompt ?? 0) + (call.tokens?.reply ?? 0);
    store(call);
  };
  const seed = new Random("route", settings.seed, episode).int(0, 2 ** 31 - 1);
  const models =
    session &&
    new ModelAgents(history, query, { session, maxTokens, temperature, seed, signal, log });
  const agents = new Agents(history, query, pipelineOf(settings), models);
  const { path = null, stage } = await findRoute(agents);
  const { inventedEdges, refusedPaths, traversability } = agents;
  const truth = truthOf?.(query);
  return {
    ...query,
    outcome: path ? "success" : history.connects(query) ? "no_path" : "unreachable",
    path,
    stage,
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

export async function routePlan(settings: RouteSettings): Promise<StudyPlan> {
  const input = await readInput(settings.file, settings.pois, settings.fileOrder);
  const questions = questionsOf(input, settings);
  return {
    episodes: questions.queries.length,
    usesModel: Object.values(pipelineOf(settings)).includes("model"),
    longestPrompt: LONGEST_PROMPT,
    about: { inputsSha256: fingerprint(input.trips) },
    play: (episode) => answer(questions, settings, episode),
    closingFiles: async (folder) => ({
      "network.json": networkOf(questions.history, input.pois, await readAnswers(folder)),
    }),
  };
}
