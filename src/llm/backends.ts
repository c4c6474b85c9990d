import type { Message } from "../core/contracts.ts";
import type { LanguageModel, ModelInfo } from "../core/model.ts";
import type { ModelSettings } from "./settings.ts";

export interface Opening {
  readonly signal?: AbortSignal | undefined;
  readonly onDownload?: ((doneBytes: number, totalBytes: number) => void) | undefined;
}

/** What a run asks of a back end. */
export interface ModelRequest extends ModelSettings, Opening {
  /** The whole of `--model`. */
  readonly model: string;
  /** How many episodes will be in flight. */
  readonly sessions: number;
  /** The longest prompt of the run. With `spareTokens` it sizes the context. */
  readonly longestPrompt: readonly Message[];
  /** Room wanted after that prompt, for replies and retries. */
  readonly spareTokens: number;
  /** Seconds after which a decision ends its episode as `time_limit`, where the run has a limit. */
  readonly stepTimeout?: number;
}

/** Opens the models of one URI scheme. */
export interface ModelBackend<Model = LanguageModel> {
  open(request: ModelRequest): Model | Promise<Model>;
  /** Finds and checks a model without loading it. Without this, it is opened with no session. */
  identify?(request: ModelRequest): Promise<ModelInfo>;
  /** How many sessions fill its device, in each of several processes. Without this, a few. */
  capacity?(request: ModelRequest, processes: number): Promise<number>;
}

// Each back end takes long to import, so only a run that uses it pays for that.
const server: ModelBackend = {
  open: async (request) => (await import("./server/open.ts")).openServer(request),
};

const llama: ModelBackend = {
  open: async (request) => (await import("./llama/open.ts")).openLlama(request),
  async identify(request) {
    const { findModels, identify } = await import("./llama/gguf-file.ts");
    return identify(await findModels(request));
  },
  capacity: async (request, processes) =>
    (await import("./llama/capacity.ts")).capacityOf(request, processes),
};

export const BUILT_IN_BACKENDS = { file: llama, hf: llama, http: server, https: server };

/** A bundled name or a path, a Windows drive's included, counts as `file`. */
export const schemeOf = (model: string): string =>
  /^([a-z][a-z\d+-]+):/i.exec(model)?.[1]?.toLowerCase() ?? "file";

export const isServer = (model: string): boolean => /^https?$/.test(schemeOf(model));
