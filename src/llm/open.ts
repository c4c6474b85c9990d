import type { Message } from "../core/contracts.ts";
import { InputError } from "../core/errors.ts";
import type { LanguageModel, ModelInfo } from "../core/model.ts";
import { CHAIN_NOTES } from "../core/policies/chain.ts";
import type { ModelPolicyOptions } from "../core/policies/model.ts";
import {
  BUILT_IN_BACKENDS,
  type ModelBackend,
  type ModelRequest,
  type Opening,
  schemeOf,
} from "./backends.ts";
import type { ModelSettings } from "./settings.ts";

/** Allows for a refusal's message, and for a prompt a little longer than the one measured. */
const SLACK_TOKENS = 128;
/** For a server, whose device cannot be seen. llama-server starts with as many slots. */
const USUAL_SESSIONS = 4;

export type ModelUse = ModelSettings &
  Partial<Pick<ModelPolicyOptions, "guard" | "retries">> & { readonly policy?: string };

export interface OpenOptions extends Opening {
  /** By URI scheme. Without them, the built-in ones serve. */
  readonly backends?: ReadonlyMap<string, ModelBackend>;
}

function refuseIdleDraftModel({ draftModel, draft }: ModelUse, model: string): void {
  if (draftModel === undefined) return;
  if (!draft) throw new InputError("--draft-model and --no-draft cannot go together");
  const remote = [model, draftModel].find((name) => !/^(file|hf)$/.test(schemeOf(name)));
  if (remote !== undefined)
    throw new InputError(
      `--draft-model: both models must be GGUF files that run in this process, and the ${schemeOf(remote)}: one is not`,
    );
}

function requestFor(
  settings: ModelUse,
  longestPrompt: readonly Message[],
  sessions: number,
  { backends = new Map(Object.entries(BUILT_IN_BACKENDS)), signal, onDownload }: OpenOptions,
): [ModelBackend, ModelRequest] {
  const { model, guard = "strict", retries = 0, maxTokens, reasoningBudget = 0 } = settings;
  if (model === undefined)
    throw new InputError(
      "no model is bundled for this task; give --model (a .gguf file, an hf: URI or a server's URL), or try a run with --policy solver",
    );
  const backend = backends.get(schemeOf(model));
  if (!backend)
    throw new InputError(
      `--model: nothing opens ${schemeOf(model)}: models; give the --plugin that does, or start a file's name with ./`,
    );
  refuseIdleDraftModel(settings, model);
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
  return [
    backend,
    { ...settings, signal, onDownload, model, sessions, longestPrompt, spareTokens },
  ];
}

export async function openModel(
  settings: ModelUse,
  longestPrompt: readonly Message[],
  sessions: number,
  options: OpenOptions = {},
): Promise<LanguageModel> {
  const [backend, request] = requestFor(settings, longestPrompt, sessions, options);
  return backend.open(request);
}

/** Finds and checks a model without loading it. */
export async function identifyModel(
  settings: ModelUse,
  longestPrompt: readonly Message[],
  options: OpenOptions = {},
): Promise<ModelInfo> {
  const [backend, request] = requestFor(settings, longestPrompt, 0, options);
  if (backend.identify) return backend.identify(request);
  const model = await backend.open(request);
  await model.close();
  return model.info;
}

/** How many episodes in flight fill the model's device, in each of `processes` processes. */
export async function capacityOf(
  settings: ModelUse,
  longestPrompt: readonly Message[],
  processes: number,
  options: OpenOptions = {},
): Promise<number> {
  const [backend, request] = requestFor(settings, longestPrompt, 0, options);
  return backend.capacity?.(request, processes) ?? Math.ceil(USUAL_SESSIONS / processes);
}

/** Warns when a specialist's own metadata says that it was made for something else. It may list several tasks. */
export function mismatchNotices(
  { name, trainedFor }: ModelInfo,
  task: { readonly name: string; readonly promptVersion: number },
): string[] {
  if (trainedFor.world === undefined) return [];
  const place = trainedFor.world.split(",").indexOf(task.name);
  if (place < 0) {
    return [`${name} was trained for ${trainedFor.world}, not ${task.name}; expect it to fail`];
  }
  const version = trainedFor.prompt_version?.split(",")[place] ?? String(task.promptVersion);
  return version === String(task.promptVersion)
    ? []
    : [
        `${name} was trained on prompt version ${version}, and this is version ${task.promptVersion}`,
      ];
}
