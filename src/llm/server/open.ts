import { Fault, InputError, inputErrorAt, messageOf } from "../../core/errors.ts";
import type { LanguageModel } from "../../core/model.ts";
import type { ModelRequest } from "../backends.ts";
import { NO_SYSTEM_ROLE } from "../system-role.ts";
import {
  type Ask,
  type Asking,
  type Fields,
  FULL_DIALECT,
  fieldsFor,
  STANDARD_DIALECT,
} from "./dialect.ts";
import type { Endpoint } from "./endpoint.ts";
import { causeOf, exchange, firstOf, NOT_AN_API, Refusal } from "./http.ts";
import { fieldsOf } from "./params.ts";
import { type Preflight, preflight } from "./preflight.ts";
import { ServerSession } from "./session.ts";

const UNTRIED: Preflight = {
  dialect: STANDARD_DIALECT,
  isContextShort: false,
  notices: [
    "with no preflight, a cut prompt goes unseen, and the server's own top_k, min_p and repetition penalty apply",
  ],
};

/** Takes the server's root, its `/v1`, or the whole endpoint. */
function baseOf(address: string): string {
  if (!URL.canParse(address)) throw new InputError("--model: not a valid URL");
  const { origin, pathname, username, password, search } = new URL(address);
  if (username || password || search)
    throw inputErrorAt(
      { file: origin },
      "a URL is stored with the run, so it may hold no key or query; use SODA_API_KEY",
    );
  if (/\.gguf$/i.test(pathname))
    throw inputErrorAt(
      { file: address },
      "a URL names a server; download this file first, or give its hf: URI",
    );
  return origin + (pathname.replace(/(\/chat\/completions)?\/*$/, "") || "/v1");
}

async function onlyModelOf(
  { base, serverTimeout }: Endpoint,
  signal: AbortSignal,
): Promise<string> {
  const place = { file: base };
  const list = (): Promise<object> =>
    firstOf(exchange(`${base}/models`, undefined, serverTimeout, signal));
  // Twice, since llama-server closes a kept connection without a word.
  const { data }: { data?: unknown } = await list()
    .catch(list)
    .catch((error: unknown) => {
      signal.throwIfAborted();
      if (error instanceof Fault) throw inputErrorAt(place, error.message);
      const isAbsent = error instanceof Refusal && error.status === 404;
      const doubt = isAbsent ? `; give --server-model, unless it ${NOT_AN_API}` : "";
      throw inputErrorAt(place, `cannot list its models: ${causeOf(error)}${doubt}`);
    });
  // Ollama lists no models as null.
  if (data !== null && !Array.isArray(data)) throw inputErrorAt(place, NOT_AN_API);
  const ids = (data ?? []).map((model: { id?: unknown } | null) => String(model?.id));
  if (ids[0] !== undefined && ids.length === 1) return ids[0];
  const names = ids.slice(0, 20).join(", ");
  throw inputErrorAt(
    place,
    `serves ${ids.length} models; choose one with --server-model${names && `: ${names}`}`,
  );
}

/** A step's request as `run.json` holds it. */
function recordOf(ask: Ask, asking: Asking): Fields {
  const [{ messages: _, ...fields }, reseeded] = [
    fieldsFor(ask, asking),
    fieldsFor({ ...ask, seed: ask.seed + 1 }, asking),
  ];
  const seed = ["seed", "random_seed"].find((name) => fields[name] !== reseeded[name]);
  return { ...fields, ...(seed && { [seed]: "drawn for each call" }) };
}

export async function openServer(options: ModelRequest): Promise<LanguageModel> {
  const { signal = new AbortController().signal, maxTokens, temperature } = options;
  const { serverTimeout, serverRetries, stepTimeout, reasoningBudget } = options;
  const endpoint = { base: baseOf(options.model), serverTimeout, serverRetries };
  const params = fieldsOf(options.serverParam);
  const name =
    typeof params.model === "string"
      ? params.model
      : (options.serverModel ?? (await onlyModelOf(endpoint, signal)));
  const untried = { ...endpoint, model: name, reasoningBudget, params, dialect: FULL_DIALECT };
  const ask = { messages: options.longestPrompt, maxTokens, temperature, seed: 0 };
  const { dialect, isContextShort, servedAs, notices } = options.skipPreflight
    ? UNTRIED
    : await preflight(untried, ask, options, signal).catch((error: unknown) => {
        signal.throwIfAborted();
        throw new InputError(messageOf(error));
      });
  const server = { ...untried, dialect, maxTokens, isContextShort, stepTimeout };
  const session = new ServerSession(server);
  return {
    info: {
      name,
      sha256: null,
      parameters: null,
      contextSize: null,
      trainedFor: {},
      ...(servedAs && { servedAs }),
      ...(!dialect.hasSystemRole && NO_SYSTEM_ROLE.info),
      request: recordOf(ask, server),
    },
    device: { type: "server", name: endpoint.base, threads: 0 },
    notices,
    sessions: Array.from({ length: options.sessions }, () => session),
    close: async () => {},
  };
}
