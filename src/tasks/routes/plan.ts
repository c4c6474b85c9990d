import { fingerprint, Random } from "../../core/random.ts";
import type { StudyEpisode, StudyPlan } from "../../runs/plugins/plan.ts";
import { Agents } from "./agents.ts";
import { type RouteAnswer, readAnswers } from "./answers.ts";
import { keyOf, subPaths } from "./exact.ts";
import { readInput } from "./input.ts";
import { findRoute } from "./machine.ts";
import { type Asking, LONGEST_PROMPT, ModelAgents } from "./model-agents.ts";
import { networkOf } from "./network.ts";
import { f1, type Question, questionsOf } from "./questions.ts";
import { pipelineOf, type RouteSettings } from "./settings.ts";

type Answered = Omit<RouteAnswer, "episode" | "steps">;

async function answer(
  { history, query, truth }: Question,
  settings: RouteSettings,
  { episode, session, signal, log: store }: StudyEpisode,
): Promise<Answered> {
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
  const candidates = truth ? subPaths(history, query) : [];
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
      hasCandidate: candidates.length > 0,
      isTruthShown: candidates.some(({ path: shown }) => keyOf(shown) === keyOf(truth)),
      f1: f1(path ?? [], truth),
    }),
  };
}

export async function routePlan(given: RouteSettings, recorded?: object): Promise<StudyPlan> {
  // A sweep of release 0.1.0 did not store the share that was then the default, but its runs did.
  const { share = (recorded as { settings: RouteSettings } | undefined)?.settings.share } = given;
  const settings = { ...given, share };
  const input = await readInput(settings.file, settings.pois, settings.fileOrder);
  const questions = questionsOf(input, settings);
  return {
    episodes: questions.count,
    usesModel: Object.values(pipelineOf(settings)).includes("model"),
    notices: input.notices,
    longestPrompt: LONGEST_PROMPT,
    about: { inputsSha256: fingerprint(input.trips) },
    play: (episode) => answer(questions.ask(episode.episode), settings, episode),
    closingFiles: async (folder) => ({
      "network.json": networkOf(questions.history, input.pois, await readAnswers(folder)),
    }),
  };
}
