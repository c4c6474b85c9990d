import { readdirSync, readFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { InputError, runMaze } from "../../src/index.ts";
import { MAZE_MODEL, readLines, scratch, scratchFile, soda } from "../support/files.ts";
import { serve } from "../support/http.ts";

function stream(response: ServerResponse, deltas: object[], promptTokens: number) {
  const usage = { prompt_tokens: promptTokens, completion_tokens: deltas.length };
  const chunks = [
    ...deltas.map((delta) => ({ choices: [{ delta }] })),
    { choices: [{ delta: {}, finish_reason: "stop" }], usage },
  ];
  response.setHeader("content-type", "text/event-stream");
  response.end(chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join(""));
}

/** Passes the opening checks, and leaves each real request to `answer`. */
async function fakeServer(answer: (response: ServerResponse, call: number) => void, context = 1e9) {
  const keys: unknown[] = [];
  let calls = 0;
  const url = await serve(async (request, response) => {
    keys.push(request.headers.authorization);
    if (request.method === "GET")
      return response.setHeader("content-type", "application/json").end('{"data":[{"id":"m"}]}');
    const { max_tokens, messages } = (await json(request)) as any;
    if (max_tokens > 1) return answer(response, ++calls);
    stream(response, [{ content: "x" }], Math.min(context, JSON.stringify(messages).length));
  });
  return { url, keys, calls: () => calls };
}

const oneStep = () => ({ map: scratchFile("m.txt", "AOT"), maxSteps: 1, out: scratch() });
const MOVE = [{ reasoning_content: "Act: move(0,2)?" }, { content: "Act: move(0,1)" }];

test("a failing, then silent, server is asked again, and its thinking is kept but not obeyed", async () => {
  const { url } = await fakeServer((response, call) => {
    if (call === 1) response.writeHead(503).end();
    if (call === 3) stream(response, MOVE, 9);
  });
  const { folder } = await runMaze({ ...oneStep(), model: url, serverTimeout: 1 });
  expect(readLines(folder, "steps.jsonl")).toMatchObject([
    { action: "move(0,1)", reply: "<think>Act: move(0,2)?</think>Act: move(0,1)" },
  ]);
});

test.each([
  [500, 2],
  [400, 1],
])("status %i is a fault after %i calls, and no mistake of the model's", async (status, calls) => {
  const server = await fakeServer((response) => response.writeHead(status).end());
  const summary = await runMaze({ ...oneStep(), model: server.url, serverRetries: 1 });
  expect(summary).toMatchObject({ status: "fault", scoredEpisodes: 0 });
  expect(server.calls()).toBe(calls);
});

test("the key comes from the environment and is written nowhere", async () => {
  const { url, keys } = await fakeServer((response) => response.writeHead(401).end("bad s3cret"));
  const out = scratch();
  const env = { SODA_API_KEY: "s3cret", OPENAI_API_KEY: "other" };
  const { status, stderr } = await soda(["maze", "--model", url, "--out", out], out, env);
  expect([status, new Set(keys)]).toEqual([1, new Set(["Bearer s3cret"])]);
  const files = readdirSync(out).map((name) => readFileSync(join(out, name), "utf8"));
  expect(stderr + files.join()).not.toContain("s3cret");
});

test("a server that cuts prompts is refused before the run", async () => {
  const { url } = await fakeServer(() => {}, 100);
  const run = runMaze({ ...oneStep(), model: url });
  await expect(run).rejects.toThrow(InputError);
  await expect(run).rejects.toThrow("cuts prompts to 100 tokens");
});

test("a server that drops old turns is refused, though the rest of the prompt still counts", async () => {
  const start = (context: number) =>
    serve(async (request, response) => {
      const { messages } = (await json(request)) as any;
      while (JSON.stringify(messages).length > context && messages.length > 2)
        messages.splice(1, 1);
      stream(response, MOVE, JSON.stringify(messages).length);
    });
  const run = async (context: number) =>
    runMaze({ ...oneStep(), model: await start(context), serverModel: "m", maxTokens: 100 });
  const { folder } = await run(1e9);
  const whole = readLines(folder, "steps.jsonl")[0].tokens.prompt;
  await expect(run(whole - 20)).rejects.toThrow("cuts prompts to");
  await expect(run(whole + 100)).rejects.toThrow("which this run and its replies may reach");
  expect((await run(whole + 300)).status).toBe("finished");
});

test("a server that ignores the constrained guard's schema is a fault", async () => {
  const { url } = await fakeServer((response) => stream(response, [{ content: "hello" }], 9));
  const { fault } = await runMaze({ ...oneStep(), model: url, guard: "constrained" });
  expect(fault).toContain("ignored a JSON schema");
});

test("an hf: model is downloaded once, into the chosen cache", async () => {
  const bytes = readFileSync(MAZE_MODEL);
  let requests = 0;
  const hub = await serve(({ url }, response) => {
    requests += 1;
    if (!url?.startsWith("/lab/maze/resolve/main/m.gguf")) response.writeHead(404).end();
    else response.writeHead(200, { "content-length": bytes.length }).end(bytes);
  });
  const cache = scratch();
  const run = (uri: string) =>
    soda(["maze", "--trials", "1", "--json", "--model", uri, "--model-cache", cache], scratch(), {
      HF_ENDPOINT: hub,
      MODEL_ENDPOINT: hub,
    });
  const first = await run("hf:lab/maze/m.gguf");
  expect(first.stderr).toContain("2/2 MB of the model downloaded");
  expect(JSON.parse(first.stdout).successRate).toBe(1);
  expect(readdirSync(cache)).toHaveLength(1);
  const before = requests;
  expect([(await run("hf:lab/maze/m.gguf")).status, requests]).toEqual([0, before]);
  expect(await run("hf:lab/maze/other.gguf")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("hf:lab/maze/other.gguf: cannot be fetched"),
  });
});
