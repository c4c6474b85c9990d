import OpenAI from "openai";
import { InputError, inputErrorAt, messageOf } from "../errors.ts";
import type { Message } from "../loop/contracts.ts";
import type { LanguageModel } from "./contracts.ts";
import { causeOf, type ServerOptions, ServerSession } from "./server-session.ts";

export interface OpenServerOptions extends ServerOptions {
  readonly serverModel?: string | undefined;
  readonly sessions: number;
  readonly longestPrompt: readonly Message[];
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

/** Some servers drop what does not fit and say nothing. A longer prompt then counts no more tokens. */
async function refuseCutPrompts(
  session: ServerSession,
  prompt: readonly Message[],
  signal: AbortSignal,
): Promise<boolean> {
  const count = async (extra: string): Promise<number> => {
    const messages = prompt.map((message, i) =>
      i === prompt.length - 1 ? { ...message, content: message.content + extra } : message,
    );
    return (await session.complete({ messages, maxTokens: 1, temperature: 0, seed: 0, signal }))
      .tokens.prompt;
  };
  const plain = await count("");
  if (plain > 0 && (await count(" 1 2 3 4 5 6 7 8")) <= plain)
    throw new Error(`the server cuts prompts to ${plain} tokens; give it a larger context`);
  return plain > 0;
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
  const counts = await refuseCutPrompts(session, options.longestPrompt, signal).catch(
    (error: unknown) => {
      signal.throwIfAborted();
      throw new InputError(messageOf(error));
    },
  );
  return {
    info: { name, sha256: null, parameters: null, contextSize: null, trainedFor: {} },
    device: { type: "server", name: client.baseURL, threads: 0 },
    notices: counts
      ? []
      : ["the server counts no tokens, so they are recorded as 0 and a cut prompt cannot be seen"],
    sessions: Array.from({ length: options.sessions }, () => session),
    close: async () => {},
  };
}
