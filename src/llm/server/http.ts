/** JSON over HTTP, whole or as server-sent events, with a limit on silence. */
import { createParser } from "eventsource-parser";
import { Fault, messageOf } from "../../core/errors.ts";

const MAX_JSON_CHARACTERS = 32e6;
const MAX_ERROR_CHARACTERS = 4000;

/** The server said no, with a status or in the middle of a reply. */
export class Refusal extends Error {
  readonly status: number;
  /** All that it said, since servers differ in where they name the field at fault. */
  readonly said: string;
  readonly retryAfterS: number;

  constructor(status: number, said: string, retryAfterS = 0) {
    const text = withoutKey(said).slice(0, MAX_ERROR_CHARACTERS);
    super(`${status} ${sentenceIn(text)}`.trim());
    this.status = status;
    this.said = text;
    this.retryAfterS = retryAfterS;
  }
}

function withoutKey(text: string): string {
  const key = process.env.SODA_API_KEY;
  return key ? text.replaceAll(key, "***") : text;
}

export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const isPage = (text: string): boolean => text.trimStart().startsWith("<");

/** Gemini puts its error in a list, and Mistral and vLLM leave out the `error` around it. */
function sentenceIn(said: string): string {
  if (isPage(said)) return "(a web page)";
  const [body] = [jsonIn(said)].flat() as ({ error?: unknown } | null | undefined)[];
  const error = (body?.error ?? body ?? said) as { message?: unknown };
  const message = error.message ?? error;
  return (typeof message === "string" ? message : JSON.stringify(message)).slice(0, 400);
}

/** The deepest cause, since "fetch failed" helps nobody. It never holds the key. */
export function causeOf(error: unknown): string {
  if (error instanceof Error && error.cause instanceof Error && error.cause.message)
    return causeOf(error.cause);
  const advice =
    error instanceof Refusal && error.status === 401 ? "; its key goes in SODA_API_KEY" : "";
  return withoutKey(messageOf(error)) + advice;
}

export const NOT_AN_API =
  "is not an OpenAI-style API; give the address that ends before /chat/completions, often in /v1";

/** OpenRouter and vLLM report an error as an event, after the status 200. */
function answerIn(text: string): object {
  const value = jsonIn(text);
  if (typeof value !== "object" || value === null) throw new Error("its reply broke off");
  const { error } = value as { error?: { code?: unknown } | null };
  if (error) throw new Refusal(typeof error.code === "number" ? error.code : 500, text);
  return value;
}

/**
 * Each event of the answer, or the whole of it as one. With no body, it is a GET. Any bytes end a
 * silence: OpenRouter sends comments while a model thinks.
 */
export async function* exchange(
  url: string,
  body: object | undefined,
  silenceS: number,
  signal: AbortSignal,
): AsyncGenerator<object> {
  const end = new AbortController();
  const cancel = (): void => end.abort();
  const silence = setTimeout(cancel, silenceS * 1000);
  signal.addEventListener("abort", cancel);
  try {
    signal.throwIfAborted();
    const response = await fetch(url, {
      headers: {
        authorization: `Bearer ${process.env.SODA_API_KEY || "none"}`,
        ...(body && { "content-type": "application/json" }),
      },
      ...(body && { method: "POST", body: JSON.stringify(body) }),
      signal: end.signal,
    });
    const events: string[] = [];
    const parser = createParser({ onEvent: ({ data }) => void events.push(data) });
    let hasEvents = false;
    let unread = "";
    for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      silence.refresh();
      if (response.ok) parser.feed(text);
      hasEvents ||= events.length > 0;
      unread = events.length > 0 ? "" : unread + text;
      if (unread.length > MAX_JSON_CHARACTERS) throw new Fault("its answer is over 32 MB");
      for (const data of events.splice(0)) {
        if (data === "[DONE]") return;
        if (data) yield answerIn(data);
      }
    }
    if (!response.ok)
      throw new Refusal(response.status, unread, Number(response.headers.get("retry-after")) || 0);
    if (hasEvents) return;
    if (isPage(unread)) throw new Fault(`it sent a web page, and ${NOT_AN_API}`);
    yield answerIn(unread);
  } catch (error) {
    signal.throwIfAborted();
    throw end.signal.aborted ? new Error(`it was silent for ${silenceS} s`) : error;
  } finally {
    clearTimeout(silence);
    signal.removeEventListener("abort", cancel);
    cancel();
  }
}

/** The answer's first event. The rest is called off. */
export async function firstOf(answer: AsyncGenerator<object>): Promise<object> {
  for await (const event of answer) return event;
  throw new Error("its reply broke off");
}
