import { setTimeout as sleep } from "node:timers/promises";
import OpenAI from "openai";
import type { Message } from "../../core/contracts.ts";
import { Fault, messageOf } from "../../core/errors.ts";
import type { Completion, CompletionRequest, ModelSession } from "../../core/model.ts";
import { withoutThinking } from "../../core/reading/thinking.ts";
import { type Body, streamReply } from "./stream.ts";

export interface ServerOptions {
  readonly maxTokens: number;
  readonly serverTimeout: number;
  readonly serverRetries: number;
  readonly reasoningBudget?: number | undefined;
}

const CHOOSE = 'Now give only your action, as JSON: {"action": "..."}';
const MAX_WAIT_S = 30;

/** The deepest cause, since "Connection error" alone helps nobody. It never holds the key. */
export function causeOf(error: unknown): string {
  if (error instanceof Error && error.cause instanceof Error && error.cause.message)
    return causeOf(error.cause);
  const key = process.env.SODA_API_KEY;
  const message = (key ? messageOf(error).replaceAll(key, "***") : messageOf(error)).slice(0, 400);
  return error instanceof OpenAI.AuthenticationError
    ? `${message}; its key goes in SODA_API_KEY`
    : message;
}

/** Seconds to wait before the next try, or undefined when the same request would fail again. */
function backOffS(error: unknown, tries: number): number | undefined {
  if (error instanceof Fault) return undefined;
  const { status = 500, headers } = error instanceof OpenAI.APIError ? error : {};
  if (status < 500 && status !== 408 && status !== 429) return undefined;
  return Math.min(MAX_WAIT_S, Number(headers?.get("retry-after")) || 0.25 * 2 ** tries);
}

function jsonIn(reply: string): { action?: unknown } | null | undefined {
  try {
    return JSON.parse(withoutThinking(reply));
  } catch {
    return undefined;
  }
}

/** The server keeps any cache, so one of these serves every episode in flight. */
export class ServerSession implements ModelSession {
  readonly #client: OpenAI;
  readonly #model: string;
  readonly #options: ServerOptions;

  constructor(client: OpenAI, model: string, options: ServerOptions) {
    this.#client = client;
    this.#model = model;
    this.#options = options;
  }

  async complete(request: CompletionRequest): Promise<Completion> {
    if (request.choices) return this.#choose(request, request.choices);
    const completion = await this.#send(request);
    if (request.schema && !completion.truncated && jsonIn(completion.text) === undefined)
      throw this.#ignoredSchema(completion);
    return completion;
  }

  async forget(): Promise<void> {}

  /** No standard continues a reply, so the reasoning is sent back as a turn, with an enum of the choices. */
  async #choose(request: CompletionRequest, choices: readonly string[]): Promise<Completion> {
    const reasoning = (request.prefill ?? "").replace(/<\/?think>|Act:$/g, "").trim();
    const messages: Message[] = [
      ...request.messages,
      { role: "assistant", content: reasoning || "..." },
      { role: "user", content: CHOOSE },
    ];
    const action = { type: "string", enum: choices.map((choice) => choice.trim()) };
    const schema = {
      type: "object",
      properties: { action },
      required: ["action"],
      additionalProperties: false,
    };
    const maxTokens = this.#options.maxTokens + request.maxTokens + CHOOSE.length;
    const completion = await this.#send({ ...request, messages, schema, maxTokens });
    const said = withoutThinking(completion.text).trim();
    if (completion.truncated && (said === "" || said.startsWith("{"))) return completion;
    const text = choices.find((choice) => choice.trim() === jsonIn(said)?.action);
    if (text === undefined) throw this.#ignoredSchema(completion);
    return { ...completion, text };
  }

  #ignoredSchema({ text }: Completion): Fault {
    return new Fault(
      `${this.#client.baseURL} ignored a JSON schema and answered ${JSON.stringify(text.slice(0, 80))}; use a server with structured output, or --guard strict or retry`,
    );
  }

  async #send(request: CompletionRequest): Promise<Completion> {
    const { messages, maxTokens, temperature, seed, schema, signal } = request;
    const { serverTimeout, serverRetries, reasoningBudget } = this.#options;
    const body: Body = {
      model: this.#model,
      messages: [...messages],
      max_tokens: maxTokens,
      temperature,
      top_p: 1,
      seed,
      ...(schema && {
        response_format: {
          type: "json_schema",
          json_schema: { name: "answer", strict: true, schema: { ...schema } },
        },
      }),
      // llama-server's name for it, and vLLM's.
      ...(reasoningBudget !== undefined && {
        thinking_budget_tokens: reasoningBudget,
        thinking_token_budget: reasoningBudget,
      }),
    };
    for (let tries = 1; ; tries++) {
      try {
        return await streamReply(this.#client, body, request, {
          silenceS: serverTimeout,
          reasoningBudget,
        });
      } catch (error) {
        signal.throwIfAborted();
        const waitS = backOffS(error, tries);
        if (waitS === undefined || tries > serverRetries)
          throw new Fault(
            `${this.#client.baseURL} failed${tries > 1 ? ` ${tries} times` : ""}: ${causeOf(error)}`,
            { cause: error },
          );
        await sleep(waitS * 1000, undefined, { signal });
      }
    }
  }
}
