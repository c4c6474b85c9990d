/** Tries a server with the run's own settings, so that what would fail is refused before the run. */
import { InputError } from "../../core/errors.ts";
import { NO_SYSTEM_ROLE } from "../system-role.ts";
import { type ContextFinding, type ContextNeed, type Count, probeContext } from "./context.ts";
import {
  type Ask,
  type Asking,
  amend,
  BUDGET_FIELDS,
  type Dialect,
  fieldsFor,
  isAboutLength,
  SECOND_SPELLINGS,
} from "./dialect.ts";
import { call, type Endpoint, refusalBehind } from "./endpoint.ts";
import { firstOf } from "./http.ts";
import { ollamaNotices } from "./ollama.ts";
import type { Chunk } from "./reply.ts";

export interface Preflight {
  readonly dialect: Dialect;
  readonly isContextShort: boolean;
  readonly servedAs?: string | undefined;
  readonly notices: readonly string[];
}

/** The reply is called off at its first chunk, which shows that the request was taken. */
async function negotiate(
  server: Endpoint & Asking,
  ask: Ask,
  signal: AbortSignal,
): Promise<{ dialect: Dialect; first: Chunk }> {
  const fields = fieldsFor(ask, server);
  try {
    return { dialect: server.dialect, first: await call(server, fields, signal, firstOf) };
  } catch (error) {
    const refusal = refusalBehind(error);
    const dialect = refusal && amend(refusal, fields, server);
    if (!dialect) throw error;
    if (BUDGET_FIELDS.every((name) => dialect.omitted.includes(name)))
      throw new InputError(
        `${server.base} takes no --reasoning-budget; leave that out, and try --server-param reasoning_effort=low`,
      );
    return negotiate({ ...server, dialect }, ask, signal);
  }
}

async function promptTokensIn(answer: AsyncIterable<Chunk>): Promise<number> {
  let tokens = 0;
  for await (const { usage } of answer) tokens = usage?.prompt_tokens ?? tokens;
  return tokens;
}

/** Asks for as short a reply as the server allows: some reasoning models refuse a single token. */
function counter(server: Endpoint & Asking, ask: Ask, signal: AbortSignal): Count {
  const limits = [1, 64];
  return async function count(messages) {
    const probe = { ...ask, messages, maxTokens: limits[0] ?? 1 };
    const fields = fieldsFor(probe, { ...server, reasoningBudget: undefined });
    try {
      return await call(server, fields, signal, promptTokensIn);
    } catch (error) {
      signal.throwIfAborted();
      const refusal = refusalBehind(error);
      if (refusal && (refusal.status === 413 || isAboutLength(refusal))) return "too long";
      if (!refusal || limits.length === 1) return "unknown";
      limits.shift();
      return count(messages);
    }
  };
}

function contextNotices(finding: ContextFinding): string[] {
  switch (finding.kind) {
    case "fits":
      return [];
    case "uncounted":
      return ["the server's token counts are missing or fixed, so a cut prompt cannot be seen"];
    case "unsure":
      return [
        `the server's counts do not rule out that it cuts a prompt of ${finding.tokens} tokens`,
      ];
    case "short":
      return [
        `the server's context is below the ${finding.tokens} tokens that this run may reach; a reply then gets the room that is left, fewer than --max-tokens, and a longer one counts as truncated`,
      ];
    case "cuts":
      throw new InputError(
        `the server silently cuts prompts below ${finding.tokens} tokens, which this run and its replies may reach; ` +
          "give it a larger context (in Ollama, OLLAMA_CONTEXT_LENGTH), or lower --max-tokens; --skip-preflight runs regardless",
      );
  }
}

function dialectNotices({ omitted, hasSystemRole }: Dialect): string[] {
  const renamed = Object.entries(SECOND_SPELLINGS).filter(
    ([first, second]) => omitted.includes(first) && !omitted.includes(second),
  );
  const dropped = omitted.filter((name) => !renamed.flat().includes(name));
  return [
    ...renamed.map(([first, second]) => `the server refuses ${first}, so ${second} is sent`),
    ...(dropped.length > 0 ? [`left out, as the server refuses them: ${dropped.join(", ")}`] : []),
    ...(hasSystemRole ? [] : [NO_SYSTEM_ROLE.notice]),
  ];
}

export async function preflight(
  server: Endpoint & Asking,
  ask: Ask,
  need: ContextNeed,
  signal: AbortSignal,
): Promise<Preflight> {
  const { dialect, first } = await negotiate(server, ask, signal);
  const finding = await probeContext(counter({ ...server, dialect }, ask, signal), need);
  const isOllama = first.system_fingerprint === "fp_ollama";
  return {
    dialect,
    isContextShort: finding.kind === "short",
    servedAs: first.model,
    notices: [
      ...dialectNotices(dialect),
      ...contextNotices(finding),
      ...(isOllama ? await ollamaNotices(server, server.model, ask.temperature === 0, signal) : []),
    ],
  };
}
