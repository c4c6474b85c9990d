/** Each hosted or uninstallable server as its documentation, source and reported errors show it. */
import { expect, test } from "vitest";
import { runMaze } from "../../src/index.ts";
import {
  ANSWER,
  chosen,
  type Mock,
  mockServer,
  oneStep,
  runDocumented,
  wordsIn,
} from "../llm/server/mock.ts";
import { readJson, readLines } from "../support/files.ts";

const STANDARD =
  "model messages max_tokens temperature top_p frequency_penalty presence_penalty response_format stream reasoning_effort";
const unknownIn = (body: object, known: string) =>
  Object.keys(body).filter((name) => !`${STANDARD} ${known}`.split(" ").includes(name));
const error = (message: string, param: string | null = null): [number, object] => [
  400,
  { error: { message, type: "invalid_request_error", param } },
];
const THOUGHT = "Act: move(0,2)? No.";
const says = (body: any) => chosen(body) ?? ANSWER;

const openAi: Mock = {
  refuse(body) {
    const [unknown] = unknownIn(body, "seed stream_options max_completion_tokens");
    if (unknown) return error(`Unknown parameter: '${unknown}'.`, unknown);
    if ("max_tokens" in body)
      return error(
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
        "max_tokens",
      );
    if ((body.temperature ?? 1) !== 1)
      return error(
        `Unsupported value: 'temperature' does not support ${body.temperature} with this model. Only the default (1) value is supported.`,
        "temperature",
      );
    const sampling = ["top_p", "frequency_penalty", "presence_penalty"].find((key) => key in body);
    if (sampling)
      return error(`Unsupported parameter: '${sampling}' is not supported with this model.`);
    return (
      body.max_completion_tokens < 16 &&
      error("Could not finish the message because max_tokens or model output limit was reached.")
    );
  },
  answer: () => ({
    usage: { completion_tokens: 330, completion_tokens_details: { reasoning_tokens: 320 } },
  }),
};

const vllm = (context: number, answer?: Mock["answer"]): Mock => ({
  refuse: (body) =>
    wordsIn(body) + (body.max_tokens ?? 1) > context &&
    error(
      `'max_tokens' or 'max_completion_tokens' is too large: ${body.max_tokens}. This model's maximum context length is ${context} tokens and your request has ${wordsIn(body)} input tokens.`,
    ),
  answer: answer ?? (() => ({ deltas: [{ reasoning: THOUGHT }, { content: ANSWER }] })),
});

const lmStudio: Mock = {
  answer: (body) => ({
    deltas: chosen(body)
      ? [{ content: "", reasoning_content: chosen(body) }]
      : [{ reasoning_content: THOUGHT }, { content: ANSWER }],
  }),
};

const openRouter: Mock = {
  path: "/api/v1",
  answer(_, call, response) {
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(": OPENROUTER PROCESSING\n\n");
    if (call === 1)
      return {
        deltas: [{ content: "Act: move(0,2)" }],
        finish: "error",
        extra: { error: { code: "server_error", message: "Provider disconnected" } },
      };
    return {
      deltas: [{ content: "", reasoning: THOUGHT }, { content: ANSWER }],
      usage: { completion_tokens: 20, completion_tokens_details: { reasoning_tokens: 12 } },
    };
  },
};

const anthropic: Mock = {
  refuse(body) {
    if ("temperature" in body && "top_p" in body)
      return error(
        "`temperature` and `top_p` cannot both be specified for this model. Please use only one.",
      );
    if (body.thinking && body.temperature !== 1)
      return error("`temperature` may only be set to 1 when thinking is enabled.");
  },
  answer: () => ({ deltas: [{ content: ANSWER }] }),
};

const gemini: Mock = {
  path: "/v1beta/openai",
  refuse(body) {
    const unknown = unknownIn(body, "stream_options extra_body");
    if ("frequency_penalty" in body) unknown.push("frequency_penalty");
    const message = unknown
      .map((name) => `Invalid JSON payload received. Unknown name "${name}": Cannot find field.`)
      .join("\n");
    return message !== "" && [400, [{ error: { code: 400, message, status: "INVALID_ARGUMENT" } }]];
  },
  answer: (body) => ({ usage: { completion_tokens: 9, total_tokens: wordsIn(body) + 9 + 500 } }),
};

const mistral: Mock = {
  refuse(body) {
    const detail = unknownIn(body, "random_seed").map((name) => ({
      type: "extra_forbidden",
      loc: ["body", name],
      msg: "Extra inputs are not permitted",
      input: body[name],
    }));
    return detail.length > 0 && [422, { object: "error", message: { detail } }];
  },
  answer: (body) => ({
    deltas: [
      { content: [{ type: "thinking", thinking: [{ type: "text", text: THOUGHT }] }] },
      { content: [{ type: "text", text: says(body).slice(0, 6) }] },
      { content: says(body).slice(6) },
    ],
  }),
};

const WHOLE = `<think>${THOUGHT}</think>${ANSWER}`;
const NEUTRAL = { temperature: 0, top_p: 1, top_k: 0, min_p: 0 };

test.each<[string, Mock, object, object]>([
  ["vLLM", vllm(4096), { ...NEUTRAL, repetition_penalty: 1 }, { reply: WHOLE }],
  ["LM Studio", lmStudio, { ...NEUTRAL, repeat_penalty: 1 }, { reply: WHOLE }],
  [
    "OpenAI",
    openAi,
    { max_completion_tokens: 8192, temperature: 1, reasoning_effort: "low" },
    { tokens: { reply: 330, reasoning: 320 } },
  ],
  ["OpenRouter", openRouter, NEUTRAL, { reply: WHOLE, tokens: { reply: 20, reasoning: 12 } }],
  ["Anthropic", anthropic, { temperature: 0 }, { reply: ANSWER }],
  ["Gemini", gemini, { temperature: 0, top_p: 1 }, { tokens: { reply: 509, reasoning: 500 } }],
  ["Mistral", mistral, { random_seed: 0, max_tokens: 8192 }, { reply: WHOLE }],
])(
  "the documented command for %s plays, and records what it sent",
  async (name, mock, sent, step) => {
    const server = await mockServer(mock);
    const flags = ["--map", oneStep().map, "--max-steps", "1", "--robot", "none"];
    const { folder, notices } = await runDocumented(name, server.origin, flags);
    expect(readLines(folder, "steps.jsonl")).toMatchObject([{ action: "move(0,1)", ...step }]);
    const { messages: _, ...fields } = server.steps.at(-1);
    expect(fields).toMatchObject(sent);
    expect(readJson(folder, "run.json").model.request).toEqual({
      ...fields,
      ...(fields.temperature > 0 && { seed: "drawn for each call" }),
    });
    for (const offered of Object.keys(server.tries[0]))
      if (offered !== "messages" && !(offered in fields)) expect(notices.join()).toContain(offered);
    expect(notices.join()).not.toContain("cut");
  },
);

test("a temperature that OpenAI refuses stops the run, and is never replaced", async () => {
  const { model, steps } = await mockServer(openAi);
  await expect(runMaze({ ...oneStep(), model })).rejects.toThrow(
    /does not support 0.*give a --temperature/,
  );
  await runMaze({ ...oneStep(), model, serverParam: "temperature=" });
  expect(steps.map((body) => "temperature" in body)).toEqual([false]);
});

test("OpenAI's error for thinking that used the whole limit is a truncated reply", async () => {
  const { model } = await mockServer({
    answer(_, __, response) {
      const [status, body] = openAi.refuse!({ max_completion_tokens: 1 }) as [number, object];
      response.writeHead(status).end(JSON.stringify(body));
    },
  });
  expect((await runMaze({ ...oneStep(), model })).outcomes).toEqual({ truncated: 1 });
});

test("a limit that does not fit vLLM's context is refused before the run", async () => {
  const { model, steps } = await mockServer(vllm(2048));
  await expect(runMaze({ ...oneStep(), model })).rejects.toThrow(/2048 tokens.*lower --max-tokens/);
  expect(steps).toEqual([]);
});

test("a retry that leaves vLLM less room than the limit gets what is left, after a warning", async () => {
  const rambling = { deltas: [{ content: "hm ".repeat(400) }] };
  const { model, steps } = await mockServer(vllm(1000, (_, call) => (call === 1 ? rambling : {})));
  const summary = await runMaze({ ...oneStep(), model, guard: "retry", maxTokens: 500 });
  expect(summary.notices.join()).toContain("the room that is left");
  expect(steps.map(({ max_tokens }) => max_tokens)).toEqual([500, 500, undefined]);
  expect(readLines(summary.folder, "steps.jsonl")[0].action).toBe("move(0,1)");
});

test.each<[string, Mock]>([
  ["LM Studio, which calls the JSON reasoning", lmStudio],
  ["Mistral", mistral],
])("the constrained guard works on %s", async (_, mock) => {
  const { model } = await mockServer({
    ...mock,
    answer: (body, ...rest) =>
      chosen(body) ? mock.answer!(body, ...rest) : { deltas: [{ content: "Hm." }] },
  });
  const { folder } = await runMaze({ ...oneStep(), model, guard: "constrained" });
  expect(readLines(folder, "steps.jsonl")).toMatchObject([
    { action: "move(0,1)", calls: [{ reply: " move(0,1)" }] },
  ]);
});

test.each<[string, Mock, object]>([
  ["vLLM", vllm(9000), { thinking_token_budget: 1024 }],
  ["OpenRouter", openRouter, { reasoning: { max_tokens: 1024 } }],
  ["Anthropic", anthropic, { thinking: { type: "enabled", budget_tokens: 1024 } }],
  ["Gemini", gemini, { extra_body: { google: { thinking_config: { thinking_budget: 1024 } } } }],
])("%s is sent the reasoning budget in its own spelling", async (_, mock, sent) => {
  const { model, steps } = await mockServer(mock);
  const summary = await runMaze({ ...oneStep(), model, reasoningBudget: 1024, temperature: 1 });
  expect([summary.status, steps[0]]).toMatchObject(["finished", sent]);
});

test.each<[string, Mock, RegExp]>([
  ["OpenAI", openAi, /takes no --reasoning-budget/],
  ["Mistral", mistral, /takes no --reasoning-budget/],
  ["Anthropic", anthropic, /may only be set to 1.*--temperature/],
])("a budget that %s refuses is never dropped", async (_, mock, message) => {
  const { model } = await mockServer(mock);
  await expect(runMaze({ ...oneStep(), model, reasoningBudget: 1024 })).rejects.toThrow(message);
});
