/**
 * The fields of a request. Servers spell one wish in different ways, and either ignore or refuse the
 * spellings of others. So each is offered every spelling, and its refusals make its dialect.
 */
import type { CompletionRequest } from "../../core/model.ts";
import { withoutSystemRole } from "../system-role.ts";
import type { Refusal } from "./http.ts";

export type Fields = Readonly<Record<string, unknown>>;

export interface Dialect {
  /** Fields that are not sent. */
  readonly omitted: readonly string[];
  readonly hasSystemRole: boolean;
}

/** All that decides a request's fields, besides the request. */
export interface Asking {
  readonly model: string;
  readonly dialect: Dialect;
  readonly reasoningBudget: number | undefined;
  /** The user's, which have the last word. */
  readonly params: Fields;
}

export type Ask = Pick<
  CompletionRequest,
  "messages" | "maxTokens" | "temperature" | "seed" | "schema"
>;

/** In process nothing but the temperature shapes a choice. Servers have other defaults. */
const NEUTRAL_SAMPLING = {
  top_p: 1,
  top_k: 0,
  min_p: 0,
  frequency_penalty: 0,
  presence_penalty: 0,
  repeat_penalty: 1, // llama-server, LM Studio
  repetition_penalty: 1, // vLLM, OpenRouter
};

/** The spellings of llama-server, vLLM, OpenRouter, Anthropic and Gemini, in that order. */
const budgetFields = (tokens: number): Fields => ({
  thinking_budget_tokens: tokens,
  thinking_token_budget: tokens,
  reasoning: { max_tokens: tokens },
  thinking: { type: "enabled", budget_tokens: tokens },
  extra_body: { google: { thinking_config: { thinking_budget: tokens } } },
});
export const BUDGET_FIELDS = Object.keys(budgetFields(0));

/** Sent only in place of the first: Ollama knows no `max_completion_tokens`, and would run on. */
export const SECOND_SPELLINGS: Readonly<Record<string, string>> = {
  max_tokens: "max_completion_tokens", // OpenAI's reasoning models
  seed: "random_seed", // Mistral
};

/** A run means the same without these, as far as the server lets it. */
const OPTIONAL = [
  ...Object.keys(NEUTRAL_SAMPLING),
  "seed",
  "random_seed",
  "stream",
  "stream_options",
];
/** A refused value of these is the user's to change. Only an unknown name is passed over. */
const RENAMEABLE = ["max_tokens", ...BUDGET_FIELDS];
const BEYOND_OPENAI = ["top_k", "min_p", "repeat_penalty", "repetition_penalty"];

export const FULL_DIALECT: Dialect = { omitted: [], hasSystemRole: true };
export const STANDARD_DIALECT: Dialect = { omitted: BEYOND_OPENAI, hasSystemRole: true };

export function fieldsFor(
  { messages, maxTokens, temperature, seed, schema }: Ask,
  { model, dialect: { omitted, hasSystemRole }, reasoningBudget, params }: Asking,
): Fields {
  const wishes = {
    model,
    messages: hasSystemRole ? messages : withoutSystemRole(messages),
    max_tokens: maxTokens,
    temperature,
    seed: temperature > 0 ? seed : 0,
    ...NEUTRAL_SAMPLING,
    ...(reasoningBudget !== undefined && budgetFields(reasoningBudget)),
    response_format: schema && {
      type: "json_schema",
      json_schema: { name: "answer", strict: true, schema },
    },
    stream: true,
    stream_options: { include_usage: true },
  };
  const fields: Record<string, unknown> = {};
  for (const [wish, value] of Object.entries(wishes)) {
    const name = [wish, SECOND_SPELLINGS[wish]].find((one) => one && !omitted.includes(one));
    if (name) fields[name] = value;
  }
  if (!{ ...fields, ...params }.stream) delete fields.stream_options;
  return Object.fromEntries(
    Object.entries({ ...fields, ...params }).filter(([, value]) => value !== undefined),
  );
}

const UNKNOWN_NAME =
  /unknown|unrecogni[sz]ed|unexpected|unsupported|extra.(inputs|forbidden)|not (supported|permitted|allowed)/i;
const ABOUT_ROLES = /\b(system|developer|roles?)\b/i;

export const isAboutLength = ({ said }: Refusal): boolean =>
  /context|too (long|large|many tokens)/i.test(said);

/** The fields that were sent, and that the refusal names. */
export function blamedFields({ said }: Refusal, sent: Fields): string[] {
  const words = new Set(said.replaceAll("\\n", " ").match(/\w+/g));
  return Object.keys(sent).filter((name) => words.has(name) && !/^(model|messages)$/.test(name));
}

/** The dialect to try next, or undefined when only the user can mend the request. */
export function amend(
  refusal: Refusal,
  sent: Fields,
  { dialect, params }: Asking,
): Dialect | undefined {
  const isOurs = (name: string): boolean => name in sent && !(name in params);
  const without = (names: readonly string[]): Dialect => ({
    ...dialect,
    omitted: [...dialect.omitted, ...names],
  });
  const blamed = blamedFields(refusal, sent);
  const spare = blamed.filter(
    (name) =>
      isOurs(name) &&
      (OPTIONAL.includes(name) || (RENAMEABLE.includes(name) && UNKNOWN_NAME.test(refusal.said))),
  );
  // A chat template's complaint may come with the status 500.
  if (![400, 422, 500].includes(refusal.status)) return undefined;
  if (spare.length > 0 && refusal.status !== 500) return without(spare);
  if (blamed.length > 0 || isAboutLength(refusal)) return undefined;
  const hasRules = (sent.messages as Ask["messages"] | undefined)?.[0]?.role === "system";
  const mayFold = hasRules && isOurs("messages");
  if (mayFold && ABOUT_ROLES.test(refusal.said)) return { ...dialect, hasSystemRole: false };
  if (refusal.status === 500) return undefined;
  // It does not say why. The fields are tried first, since a change of prompt matters more.
  const unusual = BEYOND_OPENAI.filter(isOurs);
  if (unusual.length > 0) return without(unusual);
  return mayFold ? { omitted: [], hasSystemRole: false } : undefined;
}

/** The user's way past a refusal. */
export function adviceFor(refusal: Refusal, sent: Fields): string {
  const [blamed] = blamedFields(refusal, sent);
  if (refusal.status >= 500 || refusal.status === 429) return "";
  if (blamed === "temperature")
    return "; give a --temperature that it takes (1, for most reasoning models), or leave it out with --server-param temperature=";
  if (isAboutLength(refusal)) return "; lower --max-tokens, or give the server a larger context";
  return blamed === undefined
    ? ""
    : `; --server-param ${blamed}=VALUE changes that field, and ${blamed}= leaves it out`;
}
