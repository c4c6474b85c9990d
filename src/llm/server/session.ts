import type { Message } from "../../core/contracts.ts";
import { Fault } from "../../core/errors.ts";
import {
  type Completion,
  type CompletionRequest,
  type ModelSession,
  Withheld,
} from "../../core/model.ts";
import { withoutMarkers, withoutThinking } from "../../core/reading/thinking.ts";
import { type Asking, type Fields, fieldsFor, isAboutLength } from "./dialect.ts";
import { call, type Endpoint, refusalBehind } from "./endpoint.ts";
import { jsonIn, Refusal } from "./http.ts";
import { Reply } from "./reply.ts";

export interface ServerOptions extends Endpoint, Asking {
  readonly maxTokens: number;
  /** The user was warned that a long conversation leaves less than `maxTokens` for its reply. */
  readonly isContextShort: boolean;
}

const CHOOSE = 'Now give only your action, as JSON: {"action": "..."}';

/** The server keeps any cache, so one of these serves every episode in flight. */
export class ServerSession implements ModelSession {
  readonly #options: ServerOptions;

  constructor(options: ServerOptions) {
    this.#options = options;
  }

  async complete(request: CompletionRequest): Promise<Completion> {
    if (request.choices) return this.#choose(request, request.choices);
    if (!request.schema) return this.#send(request);
    const completion = await this.#sendForJson(request);
    if (!completion.truncated && jsonIn(withoutThinking(completion.text)) === undefined)
      throw this.#ignoredSchema(completion);
    return completion;
  }

  async forget(): Promise<void> {}

  /** No standard continues a reply, so the reasoning is sent back as a turn, with an enum of the choices. */
  async #choose(request: CompletionRequest, choices: readonly string[]): Promise<Completion> {
    const reasoning = withoutMarkers((request.prefill ?? "").replace(/Act:$/, ""));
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
    // The model may think again, so the choice alone is not room enough.
    const maxTokens = Math.max(this.#options.maxTokens, request.maxTokens + CHOOSE.length);
    const completion = await this.#sendForJson({ ...request, messages, schema, maxTokens });
    const said = withoutThinking(completion.text).trim();
    if (completion.truncated && (said === "" || said.startsWith("{"))) return completion;
    const chosen = (jsonIn(said) as { action?: unknown } | null | undefined)?.action;
    const text = choices.find((choice) => choice.trim() === chosen);
    if (text === undefined) throw this.#ignoredSchema(completion);
    return { ...completion, text };
  }

  /** Where a template opens the thinking, LM Studio holds that to the schema, and calls it reasoning. */
  async #sendForJson(request: CompletionRequest): Promise<Completion> {
    try {
      return await this.#send(request);
    } catch (error) {
      if (!(error instanceof Withheld) || error.reason !== "only_reasoning") throw error;
      const text = withoutMarkers(error.completion.text);
      if (typeof jsonIn(text) !== "object") throw error;
      const { reasoning: _, ...tokens } = error.completion.tokens;
      return { ...error.completion, text, tokens };
    }
  }

  #ignoredSchema({ text }: Completion): Fault {
    return new Fault(
      `${this.#options.base} ignored a JSON schema and answered ${JSON.stringify(text.slice(0, 80))}; use a server with structured output, or --guard strict or retry`,
    );
  }

  async #send(request: CompletionRequest): Promise<Completion> {
    const fields = fieldsFor(request, this.#options);
    try {
      return await this.#stream(fields, request);
    } catch (error) {
      // vLLM wants room for the whole limit. Without one, the reply gets what is left, as in process.
      const refusal = refusalBehind(error);
      if (!this.#options.isContextShort || !refusal || !isAboutLength(refusal)) throw error;
      return this.#stream({ ...fields, max_tokens: undefined }, request);
    }
  }

  #stream(fields: Fields, { signal, onText }: CompletionRequest): Promise<Completion> {
    const limits = {
      maxTokens: Number(fields.max_completion_tokens ?? fields.max_tokens ?? Infinity),
      reasoningBudget: this.#options.reasoningBudget ?? Infinity,
    };
    return call(this.#options, fields, signal, async (answer) => {
      const reply = new Reply(limits);
      try {
        for await (const chunk of answer) {
          const piece = reply.add(chunk);
          if (piece) onText?.(piece);
        }
      } catch (error) {
        if (error instanceof Refusal) return reply.endAt(error);
        throw error;
      }
      return reply.end();
    });
  }
}
