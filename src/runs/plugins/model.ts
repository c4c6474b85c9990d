/** A plug-in's model, with the defaults that make it a whole one. */
import type {
  Completion,
  CompletionRequest,
  LanguageModel,
  ModelSession,
} from "../../core/model.ts";
import { elapsedMs } from "../../core/rows.ts";
import { type ModelBackend, type ModelRequest, schemeOf } from "../../llm/backends.ts";

/** The least that a back end can open. Calls for several episodes may overlap. */
export interface PluginModel {
  /** By default, the whole of `--model`. */
  readonly name?: string;
  complete(request: CompletionRequest): string | PluginReply | Promise<string | PluginReply>;
  close?(): void | Promise<void>;
}

export type PluginReply = Pick<Completion, "text"> & Partial<Completion>;

function wholeModel(model: PluginModel, { model: uri, sessions }: ModelRequest): LanguageModel {
  const session: ModelSession = {
    async complete(request) {
      const since = performance.now();
      const reply = await model.complete(request);
      return {
        truncated: false,
        tokens: { prompt: 0, cached: 0, reply: 0 },
        timeToFirstTokenMs: elapsedMs(since),
        ...(typeof reply === "string" ? { text: reply } : reply),
      };
    },
    forget: async () => {},
  };
  return {
    info: {
      name: model.name ?? uri,
      sha256: null,
      parameters: null,
      contextSize: null,
      trainedFor: {},
    },
    device: { type: "server", name: `the ${schemeOf(uri)} back end`, threads: 0 },
    notices: [],
    sessions: Array.from({ length: sessions }, () => session),
    close: async () => model.close?.(),
  };
}

export function wholeBackend(backend: ModelBackend<PluginModel | LanguageModel>): ModelBackend {
  return {
    ...backend,
    async open(request) {
      const model = await backend.open(request);
      return "sessions" in model ? model : wholeModel(model, request);
    },
  };
}
