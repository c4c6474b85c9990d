import OpenAI from "openai";
import { InputError, inputErrorAt, messageOf } from "../../core/errors.ts";
import type { LanguageModel } from "../../core/model.ts";
import { type ContextNeed, refuseSilentCuts } from "./context.ts";
import { causeOf, type ServerOptions, ServerSession } from "./session.ts";

export interface OpenServerOptions extends ServerOptions, ContextNeed {
  readonly serverModel?: string | undefined;
  readonly sessions: number;
  readonly signal?: AbortSignal | undefined;
}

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

async function onlyModelOf(client: OpenAI, signal: AbortSignal): Promise<string> {
  const place = { file: client.baseURL };
  const { data } = await client.models.list({ signal, maxRetries: 1 }).catch((error: unknown) => {
    signal.throwIfAborted();
    throw inputErrorAt(place, `cannot list its models: ${causeOf(error)}`);
  });
  const [only, another] = data;
  if (only && !another) return only.id;
  const names = data
    .slice(0, 20)
    .map(({ id }) => id)
    .join(", ");
  throw inputErrorAt(
    place,
    `serves ${data.length} models; choose one with --server-model${names && `: ${names}`}`,
  );
}

/** Tries the server once, so that a wrong address, key, name or context is refused before a run. */
export async function openServer(
  address: string,
  options: OpenServerOptions,
): Promise<LanguageModel> {
  const { signal = new AbortController().signal } = options;
  // The OPENAI_* variables are for one company's server, and must not reach any other.
  const client = new OpenAI({
    baseURL: baseOf(address),
    apiKey: process.env.SODA_API_KEY || "none",
    organization: null,
    project: null,
    maxRetries: 0,
    timeout: Math.ceil(options.serverTimeout * 1000),
  });
  const name = options.serverModel ?? (await onlyModelOf(client, signal));
  const session = new ServerSession(client, name, options);
  const notices = await refuseSilentCuts(session, options, signal).catch((error: unknown) => {
    signal.throwIfAborted();
    throw new InputError(messageOf(error));
  });
  return {
    info: { name, sha256: null, parameters: null, contextSize: null, trainedFor: {} },
    device: { type: "server", name: client.baseURL, threads: 0 },
    notices,
    sessions: Array.from({ length: options.sessions }, () => session),
    close: async () => {},
  };
}
