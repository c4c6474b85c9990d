import type { Message, World } from "../core/contracts.ts";
import { InputError } from "../core/errors.ts";
import type { LanguageModel, ModelInfo } from "../core/model.ts";
import { CHAIN_NOTES } from "../core/policies/chain.ts";
import type { DownloadOptions } from "../llm/llama/download.ts";
import type { CommonSettings, ModelSettings } from "./settings.ts";

/** Allows for a refusal's message, and for a prompt a little longer than the one measured. */
const SLACK_TOKENS = 128;

export type Opening = Pick<DownloadOptions, "signal" | "onDownload">;

export const isServer = (model: string): boolean => /^https?:\/\//i.test(model);

function modelOf({ model }: ModelSettings): string {
  if (model !== undefined) return model;
  throw new InputError(
    "no model is bundled for this task; give --model (a .gguf file, an hf: URI or a server's URL), or try a run with --policy solver",
  );
}

/** Each back end takes long to import, so only a run that uses it pays for that. */
export async function openModel(
  settings: ModelSettings & Partial<Pick<CommonSettings, "guard" | "retries" | "policy">>,
  longestPrompt: readonly Message[],
  sessions: number,
  opening: Opening = {},
): Promise<LanguageModel> {
  const { guard = "strict", retries = 0, maxTokens, reasoningBudget = 0 } = settings;
  if (reasoningBudget >= maxTokens)
    throw new InputError(
      `--reasoning-budget must be below --max-tokens (${maxTokens}), to leave room for an answer`,
    );
  const chained = settings.policy === "chain" ? CHAIN_NOTES : 0;
  // An empty reply in the longest prompt stands for one of the model's own, earlier in a dialogue.
  const earlier = longestPrompt.filter(({ role, content }) => role === "assistant" && !content);
  const replies =
    earlier.length + chained + { strict: 1, constrained: 2, retry: retries + 1 }[guard];
  const spareTokens = replies * (maxTokens + SLACK_TOKENS);
  const options = {
    ...settings,
    ...opening,
    model: modelOf(settings),
    sessions,
    longestPrompt,
    spareTokens,
  };
  if (isServer(options.model))
    return (await import("../llm/server/open.ts")).openServer(options.model, options);
  const { openLlama } = await import("../llm/llama/open.ts");
  return openLlama(options);
}

/** Finds and checks a model without loading it. */
export async function identifyModel(
  settings: ModelSettings,
  longestPrompt: readonly Message[],
  opening: Opening = {},
): Promise<ModelInfo> {
  const model = modelOf(settings);
  if (isServer(model)) return (await openModel(settings, longestPrompt, 0, opening)).info;
  const { identify, inspectGguf, locateModel } = await import("../llm/llama/gguf-file.ts");
  const file = await locateModel(model, { ...settings, ...opening });
  return identify(file, await inspectGguf(file));
}

/** Warns when a specialist's own metadata says that it was made for something else. */
export function mismatchNotices(
  { name, trainedFor }: ModelInfo,
  world: Pick<World<never, never>, "name" | "promptVersion">,
): string[] {
  if (trainedFor.world === undefined) return [];
  if (trainedFor.world !== world.name) {
    return [`${name} was trained for ${trainedFor.world}, not ${world.name}; expect it to fail`];
  }
  const version = trainedFor.prompt_version ?? String(world.promptVersion);
  return version === String(world.promptVersion)
    ? []
    : [
        `${name} was trained on prompt version ${version}, and this is version ${world.promptVersion}`,
      ];
}
