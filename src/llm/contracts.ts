import type { Message } from "../loop/contracts.ts";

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
  /** Drops the cache, so that an episode's arithmetic does not depend on the one before it. */
  forget(): Promise<void>;
}

export interface ModelInfo {
  readonly name: string;
  readonly sha256: string;
  readonly parameters: number;
  readonly contextSize: number;
  /** The file's own `soda.*` keys, which say what it was trained for. */
  readonly trainedFor: Readonly<Record<string, string>>;
}

export interface Device {
  readonly type: "cpu" | "cuda" | "vulkan" | "metal";
  readonly name: string;
  readonly threads: number;
}

export interface LanguageModel {
  readonly info: ModelInfo;
  readonly device: Device;
  /** One for each episode in flight. */
  readonly sessions: readonly ModelSession[];
  close(): Promise<void>;
}
