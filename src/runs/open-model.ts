import { InputError } from "../errors.ts";
import type { LanguageModel, ModelInfo } from "../llm/contracts.ts";
import type { Message, World } from "../loop/contracts.ts";
import type { CommonSettings, ModelSettings } from "./settings.ts";

/** Allows for a refusal's message, and for a prompt a little longer than the one measured. */
const SLACK_TOKENS = 128;
/** The chain's last prompt holds its blueprint, a stage's prompt and three stages. */
const CHAIN_REPLIES = 5;

export async function openModel(
  settings: ModelSettings & Partial<Pick<CommonSettings, "policy" | "guard" | "retries">>,
  longestPrompt: readonly Message[],
  sessions: number,
): Promise<LanguageModel> {
  const { model, policy, guard = "strict", retries = 0 } = settings;
  if (model === undefined)
    throw new InputError(
      "no model is bundled for this task; give --model (a .gguf file, an hf: URI or a server's URL), or use --policy solver",
    );
  const replies =
    { strict: 1, constrained: 2, retry: retries + 1 }[guard] +
    (policy === "chain" ? CHAIN_REPLIES : 0);
  // llama.cpp takes most of a second to load, so only runs with a model pay for it.
  const { openLlama } = await import("../llm/llama.ts");
  const spareTokens = replies * (settings.maxTokens + SLACK_TOKENS);
  return openLlama({ ...settings, model, sessions, longestPrompt, spareTokens });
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
