import type { Message } from "./contracts.ts";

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
  /** A token limit cut the reply short. */
  readonly truncated: boolean;
  readonly tokens: { readonly prompt: number; readonly cached: number; readonly reply: number };
  readonly timeToFirstTokenMs: number;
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
