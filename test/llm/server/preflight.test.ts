import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError, runMaze } from "../../../src/index.ts";
import { probeContext } from "../../../src/llm/server/context.ts";
import { readJson, readLines, scratch, scratchFile, soda } from "../../support/files.ts";
import { serve } from "../../support/http.ts";
import { type Mock, mockServer, oneStep, sendJson, textOf, wordsIn } from "./mock.ts";

const longestPrompt = (["system", "user", "assistant", "user"] as const).map((role) => ({
  role,
  content: "word ".repeat(100).trim(),
}));
const probe = async (count: (body: any) => number, spareTokens: number) =>
  (await probeContext(async (messages) => count({ messages }), { longestPrompt, spareTokens }))
    .kind;

test("no way of estimating tokens is taken for a cut", async () => {
  const estimate = fc.record({
    charactersPerToken: fc.double({ min: 0.5, max: 6, noNaN: true }),
    step: fc.constantFrom(1, 10, 100, 1000),
    floor: fc.constantFrom(0, 500, 1e6),
    spare: fc.integer({ min: 129, max: 50_000 }),
  });
  await fc.assert(
    fc.asyncProperty(estimate, async ({ charactersPerToken, step, floor, spare }) => {
      const count = (body: any) =>
        Math.max(floor, step * Math.ceil(textOf(body).length / charactersPerToken / step));
      const kind = await probe(count, spare);
      expect(kind).not.toBe("cuts");
      if (step === 1 && floor === 0) expect(kind).toBe("fits");
    }),
    { seed: 1 },
  );
});

const CUTS = {
  tokens: (context: number) => (body: any) => Math.min(context, wordsIn(body)),
  turns: (context: number) => (body: any) => {
    const messages = [...body.messages];
    while (wordsIn({ messages }) > context && messages.length > 2) messages.splice(1, 1);
    return wordsIn({ messages });
  },
};

test.each(Object.entries(CUTS))(
  "a server that drops %s is found at any context",
  async (_, cut) => {
    for (const context of [50, 250, 399, 401, 440, 470, 900, 1350])
      expect([context, await probe(cut(context), 1000)]).toEqual([context, "cuts"]);
    expect(await probe(cut(1400), 1000)).toBe("fits");
  },
);

test("a server that cuts prompts is refused, unless the preflight is skipped", async () => {
  const { model, steps, tries } = await mockServer({ count: CUTS.tokens(100) });
  const refusal = await runMaze({ ...oneStep(), model }).catch((error) => error);
  expect(refusal).toBeInstanceOf(InputError);
  expect(refusal.message).toContain("silently cuts prompts");
  const before = tries.length;
  expect((await runMaze({ ...oneStep(), model, skipPreflight: true })).status).toBe("finished");
  expect([tries.length, steps.length, "top_k" in steps[0]]).toEqual([before, 1, false]);
});

test("every request of the preflight has the run's temperature, and the first its limit", async () => {
  const { model, tries } = await mockServer();
  const { notices } = await runMaze({ ...oneStep(), model, temperature: 0.7, maxTokens: 99 });
  expect(tries.map((body) => [body.temperature, body.max_tokens]).join(" ")).toBe(
    "0.7,99 0.7,1 0.7,1 0.7,1",
  );
  expect(notices).toEqual([]);
});

test.each<[number, string]>([
  [400, "System role not supported"],
  [400, "Developer instruction is not enabled for models/gemma-3-27b-it"],
  [400, "Bad request"],
  [500, "Conversation roles must alternate user/assistant/user/assistant/..."],
])("after %i %j the rules go into the first user turn", async (status, message) => {
  const { model, steps } = await mockServer({
    refuse: ({ messages }) => messages[0].role === "system" && [status, { error: { message } }],
  });
  const { folder, notices } = await runMaze({ ...oneStep(), model, serverRetries: 0 });
  const [rules, example, ...rest] = readLines(folder, "steps.jsonl")[0].prompt;
  expect(steps).toMatchObject([
    {
      top_k: 0,
      messages: [{ role: "user", content: `${rules.content}\n\n${example.content}` }, ...rest],
    },
  ]);
  expect(readJson(folder, "run.json").model.systemPromptIn).toBe("first user turn");
  expect(notices).toEqual([expect.stringContaining("first user turn")]);
});

test.each<[string, Mock["refuse"], string]>([
  ["unusual fields, without naming them", (body) => "min_p" in body && [400, "No."], "min_p"],
  [
    "to stream",
    ({ stream }) =>
      stream && [
        400,
        { error: { message: "Your organization must be verified to stream this model." } },
      ],
    "stream",
  ],
])("a server that refuses %s still plays", async (_, refuse, field) => {
  const { model, steps } = await mockServer({ refuse });
  const { folder, notices } = await runMaze({ ...oneStep(), model });
  expect(readLines(folder, "steps.jsonl")[0].action).toBe("move(0,1)");
  expect([steps[0].messages[0].role, notices]).toEqual([
    "system",
    [expect.stringContaining(field)],
  ]);
});

test.each([
  [200, "<!doctype html><title>Open WebUI</title>", {}],
  [200, "<html></html>", { serverModel: "m" }],
  [404, "<html></html>", {}],
  [200, '{"hello": 1}', {}],
])("%i with %s is not taken for an API", async (status, page, settings) => {
  const model = await serve((_, response) => response.writeHead(status).end(page));
  await expect(runMaze({ ...oneStep(), model, ...settings })).rejects.toThrow(
    "is not an OpenAI-style API",
  );
});

test("a server with several models, or none, says which", async () => {
  const listing = (data: unknown) => serve((_, response) => sendJson(response, 200, { data }));
  const run = async (data: unknown) => runMaze({ ...oneStep(), model: await listing(data) });
  await expect(run([{ id: "a" }, { id: "b" }])).rejects.toThrow("--server-model: a, b");
  await expect(run(null)).rejects.toThrow("serves 0 models");
});

test("--server-param sets, adds and drops fields, in the preflight too", async () => {
  const { model, steps, tries } = await mockServer();
  const { map } = oneStep();
  const params = [
    "top_k=20",
    "seed=",
    'kwargs={"a":[false]}',
    "stop=a=b",
    "user=null",
    "stream=false",
  ];
  const flags = params.flatMap((param) => ["--server-param", param]);
  const { stdout } = await soda([
    "maze",
    ...flags,
    "--model",
    model,
    "--map",
    map,
    "--max-steps",
    "1",
    "--json",
  ]);
  expect(JSON.parse(stdout).outcomes).toEqual({ step_limit: 1 });
  for (const body of [...tries, steps[0]]) {
    expect(body).toMatchObject({
      top_k: 20,
      kwargs: { a: [false] },
      stop: "a=b",
      user: null,
      stream: false,
    });
    expect(Object.keys(body).filter((key) => /seed|stream_options/.test(key))).toEqual([]);
  }
});

test("a field of the user's that is refused is never dropped, and a malformed one is named", async () => {
  const { model } = await mockServer({
    refuse: (body) =>
      "top_k" in body && [400, { error: { message: "Unknown parameter: 'top_k'." } }],
  });
  const run = (serverParam: any) => runMaze({ ...oneStep(), model, serverParam });
  await expect(run({ top_k: 20 })).rejects.toThrow(/Unknown parameter.*top_k= leaves it out/);
  await expect(run(["top_k"])).rejects.toThrow(
    'expected KEY=VALUE, or KEY= to leave a field out, got "top_k"',
  );
});

test("a launch file's fields are swept, and a resume sends them again, but replays no filtered episode", async () => {
  const { model, steps } = await mockServer({
    answer: (_, call, response) =>
      call === 2
        ? void response.writeHead(400).end()
        : { finish: call === 1 ? "content_filter" : "stop" },
  });
  const [map, out] = [scratch({ "a.txt": "AOT", "b.txt": "AOT" }), scratch()];
  const file = scratchFile(
    "sweep.yaml",
    `{command: maze, robot: none, maxSteps: 1, map: ${map}, out: ${out}, model: "${model}",
      server_param: [{reasoning_effort: low, seed: null}, ["reasoning_effort=high"]]}`,
  );
  expect((await soda(["launch", file])).status).toBe(1);
  const { runs } = JSON.parse((await soda(["resume", out, "--json"])).stdout);
  expect(runs).toMatchObject([
    {
      name: "1-reasoning_effort_low_seed_null",
      summary: { outcomes: { filtered: 1, step_limit: 1 } },
    },
    { name: "2-reasoning_effort_high", summary: { outcomes: { step_limit: 2 } } },
  ]);
  expect(steps.map((body) => `${body.reasoning_effort} ${body.seed}`).join()).toBe(
    "low undefined,low undefined,low undefined,high 0,high 0",
  );
});
