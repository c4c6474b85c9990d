import type { Message, Tokens } from "./contracts.ts";
import { Fault } from "./errors.ts";

export interface CompletionRequest {
  readonly messages: readonly Message[];
  /** The start of the reply, which the model continues. */
  readonly prefill?: string;
  /** When given, the continuation is exactly one of these. */
  readonly choices?: readonly string[];
  /** When given, the reply, after any thinking, is JSON that fits this JSON Schema. */
  readonly schema?: object;
  readonly maxTokens: number;
  readonly temperature: number;
  readonly seed: number;
  readonly signal: AbortSignal;
  /** Given each piece of the reply as it is written. In process, `stop` ends the reply there. */
  readonly onText?: ((piece: string) => "stop" | undefined) | undefined;
}

export interface Completion {
  /** Without the prefill. */
  readonly text: string;
  /** The reply was cut short: by a token limit, unless `repeated` says otherwise. */
  readonly truncated: boolean;
  /** It was stopped because it only repeated itself. */
  readonly repeated?: boolean;
  readonly tokens: Tokens;
  readonly timeToFirstTokenMs: number;
}

/**
 * A server kept the answer back, which is no mistake of the model's. A run ends that episode as
 * `filtered`, and goes on; to any other caller it is a fault.
 */
export class Withheld extends Fault {
  readonly reason: "content_filter" | "only_reasoning";
  /** What did arrive. It is for the record, and never to be acted on. */
  readonly completion: Completion;

  constructor(reason: Withheld["reason"], message: string, completion: Completion) {
    super(message);
    this.reason = reason;
    this.completion = completion;
  }
}

/** One conversation's worth of cache. It serves one request at a time. */
export interface ModelSession {
  complete(request: CompletionRequest): Promise<Completion>;
  /** Called between episodes, so that one's arithmetic does not depend on the one before it. */
  forget(): Promise<void>;
}

export interface ModelInfo {
  readonly name: string;
  /** These three are null where only a server, or a queue's worker, knows them. */
  readonly sha256: string | null;
  readonly parameters: number | null;
  readonly contextSize: number | null;
  /** The file's own `soda.*` keys, which say what it was trained for. */
  readonly trainedFor: Readonly<Record<string, string>>;
  /** The model that guessed tokens for this one to check. */
  readonly draftModel?: { readonly name: string; readonly sha256: string };
  /** Where the rules go, when the model or its server takes no system role. */
  readonly systemPromptIn?: "first user turn";
  /** The day that its chat template is told it is, when the template asks. */
  readonly templateDate?: string;
  /** The fields that a server is sent with each step's messages. */
  readonly request?: Readonly<Record<string, unknown>>;
  /** The name under which the server answered, which may tell the model's version. */
  readonly servedAs?: string;
}

export interface Device {
  readonly type: "cpu" | "cuda" | "vulkan" | "metal" | "server";
  readonly name: string;
  readonly threads: number;
}

export interface LanguageModel {
  readonly info: ModelInfo;
  readonly device: Device;
  /** What the user should know about how it was opened. */
  readonly notices: readonly string[];
  /** Time spent inside llama.cpp so far, where that is in this process. */
  busyMs?(): number;
  /** One for each episode in flight. */
  readonly sessions: readonly ModelSession[];
  close(): Promise<void>;
}
