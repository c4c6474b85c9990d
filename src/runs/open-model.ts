import type { LanguageModel, ModelInfo } from "../llm/contracts.ts";
import type { Message, World } from "../loop/contracts.ts";
import type { CommonSettings } from "./settings.ts";

/** Allows for a refusal's message, and for a prompt a little longer than the one measured. */
const SLACK_TOKENS = 128;

export async function openModel(
  settings: Pick<
    CommonSettings,
    "guard" | "retries" | "maxTokens" | "device" | "threads" | "contextSize"
  > & { readonly model: string },
  longestPrompt: readonly Message[],
  sessions: number,
): Promise<LanguageModel> {
  const replies = { strict: 1, constrained: 2, retry: settings.retries + 1 }[settings.guard];
  // llama.cpp takes most of a second to load, so only runs with a model pay for it.
  const { openLlama } = await import("../llm/llama.ts");
  const spareTokens = replies * (settings.maxTokens + SLACK_TOKENS);
  return openLlama({ ...settings, sessions, longestPrompt, spareTokens });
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
