/** A chat server on loopback, with hooks for the ways in which real ones differ. */
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { expect } from "vitest";
import { MAIN, ROOT, scratch, scratchFile } from "../../support/files.ts";
import { serve } from "../../support/http.ts";

export const ANSWER = "Act: move(0,1)";
export const oneStep = () => ({ map: scratchFile("m.txt", "AOT"), maxSteps: 1, out: scratch() });

export const textOf = ({ messages }: any) => messages.map(({ content }: any) => content).join("\n");
export const wordsIn = (body: any) => textOf(body).split(/\s+/).length;

export interface Said {
  deltas?: object[];
  finish?: string | null;
  usage?: object;
  /** Further fields of each chunk. */
  extra?: object;
}

export interface Mock {
  path?: string;
  /** A status and a body, where the request is refused. */
  refuse?: (body: any) => [number, unknown] | false | undefined;
  count?: (body: any) => number;
  /** Answers a call of the run itself. Undefined means that it used `response` on its own. */
  answer?: (body: any, call: number, response: ServerResponse) => Said | undefined;
}

export function sendJson(response: ServerResponse, status: number, body: unknown) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

export const chosen = ({ response_format }: any) =>
  response_format &&
  JSON.stringify({ action: response_format.json_schema.schema.properties.action.enum[0] });

function send(response: ServerResponse, body: any, promptTokens: number, said: Said) {
  const { deltas = [{ content: chosen(body) ?? ANSWER }], finish = "stop", extra } = said;
  const usage = { prompt_tokens: promptTokens, completion_tokens: deltas.length, ...said.usage };
  if (!body.stream) {
    const choices = [{ message: Object.assign({}, ...deltas), finish_reason: finish }];
    return sendJson(response, 200, { choices, usage, ...extra });
  }
  const chunks = [
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta }] })),
    { choices: [{ index: 0, delta: {}, finish_reason: finish }] },
    { choices: [], usage },
  ].map((chunk) => `data: ${JSON.stringify({ ...chunk, ...extra })}\n\n`);
  if (!response.headersSent) response.setHeader("content-type", "text/event-stream");
  response.end(`${chunks.join("")}data: [DONE]\n\n`);
}

/** `steps` holds the requests about the map of `oneStep`, and `tries` those of the preflight. */
export async function mockServer({ path = "/v1", refuse, count = wordsIn, answer }: Mock = {}) {
  const [steps, tries]: any[][] = [[], []];
  const keys = new Set<unknown>();
  const origin = await serve(async (request, response) => {
    keys.add(request.headers.authorization);
    if (request.url === `${path}/models`) return sendJson(response, 200, { data: [{ id: "m" }] });
    if (request.url !== `${path}/chat/completions`) return sendJson(response, 404, {});
    const body = (await json(request)) as any;
    const isStep = textOf(body).includes("Target: (0,2)\nObject: (0,1)");
    (isStep ? steps : tries).push(body);
    const refusal = refuse?.(body);
    if (refusal) return sendJson(response, ...refusal);
    const said = isStep && answer ? answer(body, steps.length, response) : {};
    if (said) send(response, body, count(body), said);
  });
  return { origin, model: origin + path, steps, tries, keys };
}

/** Runs a server's command from `docs/models.md` in a shell, with `origin` for the server's own. */
export async function runDocumented(server: string, origin: string, flags: string[]) {
  const page = readFileSync(join(ROOT, "docs/models.md"), "utf8");
  const [, written = ""] = new RegExp(`^# ${server}\\b.*\n((?:.*\\\\\n)*.*)`, "m").exec(page) ?? [];
  const addresses = /https?:\/\/[^/\s]+/g;
  expect(written.match(addresses)).toHaveLength(1);
  const out = scratch();
  const script = `soda() { "$NODE" "$MAIN" "$@"; }\n${written.replace(addresses, origin)} "$@"`;
  const key = /\$(\w+_API_KEY)/.exec(written)?.[1] ?? "NO_KEY";
  const { stdout } = await promisify(execFile)(
    "bash",
    ["-c", script, "bash", ...flags, "--out", out, "--json"],
    { env: { NODE: process.execPath, MAIN, [key]: "k3y" } },
  );
  return JSON.parse(stdout);
}
