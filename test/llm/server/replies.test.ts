import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { closingOf, THINKING_FORMATS } from "../../../src/core/reading/thinking.ts";
import { runMaze } from "../../../src/index.ts";
import { mismatchesIn } from "../../support/commands.ts";
import { readLines, scratch, soda } from "../../support/files.ts";
import { ANSWER, chosen, type Mock, mockServer, oneStep, sendJson } from "./mock.ts";

async function play(answer: Mock["answer"], settings = {}) {
  const { model, steps: sent } = await mockServer({ answer });
  const summary = await runMaze({ ...oneStep(), model, robot: "none", ...settings });
  return { summary, sent, step: readLines(summary.folder, "steps.jsonl")[0] };
}

const BROKEN = [{ content: "I could move(0,1), but" }];

test("a failing, then silent, server is asked again, and its thinking is kept but not obeyed", async () => {
  const { step } = await play(
    (_, call, response) => {
      if (call === 1) response.writeHead(503).end();
      if (call < 3) return undefined;
      return { deltas: [{ reasoning_content: "Act: move(0,2)?" }, { content: ANSWER }] };
    },
    { serverTimeout: 1 },
  );
  expect(step).toMatchObject({
    action: "move(0,1)",
    reply: `<think>Act: move(0,2)?</think>${ANSWER}`,
  });
});

test.each([
  [500, 2],
  [400, 1],
])("status %i is a fault after %i calls, and no mistake of the model's", async (status, calls) => {
  const { summary, sent } = await play((_, __, response) => void response.writeHead(status).end(), {
    serverRetries: 1,
  });
  expect([summary, sent.length]).toMatchObject([{ status: "fault", scoredEpisodes: 0 }, calls]);
});

test.each(["abort", "error", "insufficient_system_resource", null])(
  "a reply that ends with %s moves nothing: it is asked again, and then a fault",
  async (finish) => {
    const { summary, sent, step } = await play(() => ({ deltas: BROKEN, finish }), {
      serverRetries: 1,
    });
    expect([summary.outcomes, sent.length, step.action]).toEqual([{ fault: 1 }, 2, null]);
    expect(summary.fault).toContain("broke off");
  },
);

test("a server that fails until the step's time is up is a fault, and not a slow model", async () => {
  const { summary } = await play(
    (_, __, response) => void response.writeHead(429, { "retry-after": "30" }).end(),
    { stepTimeout: 3 },
  );
  expect([summary.outcomes, summary.fault]).toEqual([{ fault: 1 }, expect.stringContaining("429")]);
});

test("a connection that drops in mid-reply moves nothing", async () => {
  const { summary, step } = await play(
    (_, __, response) => {
      const chunk = { choices: [{ delta: { content: ANSWER } }] };
      response.write(`data: ${JSON.stringify(chunk)}\n\n`, () => response.destroy());
    },
    { serverRetries: 0 },
  );
  expect([summary.outcomes, step.action]).toEqual([{ fault: 1 }, null]);
});

test.each<[string, Mock["answer"], RegExp]>([
  ["a filtered reply", () => ({ deltas: BROKEN, finish: "content_filter" }), /content filter/],
  [
    "a filtered prompt",
    (_, __, response) => sendJson(response, 400, { error: { code: "content_filter" } }),
    /content filter/,
  ],
  [
    "an answer left in the reasoning",
    () => ({ deltas: [{ reasoning: ANSWER }] }),
    /--reasoning-parser/,
  ],
])("%s moves nothing, and is not scored", async (_, answer, message) => {
  const { summary, sent, step } = await play(answer, { guard: "retry" });
  expect([summary, sent.length, step.action]).toMatchObject([
    { status: "finished", outcomes: { filtered: 1 }, successRate: null, mistakes: {} },
    1,
    null,
  ]);
  expect(summary.notices).toEqual([expect.stringMatching(message)]);
});

test("a run goes on after filtered episodes, warns once, and counts the tokens of all", async () => {
  const usage = {
    prompt_tokens: 1000,
    completion_tokens: 50,
    completion_tokens_details: { reasoning_tokens: 40 },
  };
  const { model } = await mockServer({
    answer: (_, call) => ({ usage, ...(call < 3 && { deltas: BROKEN, finish: "content_filter" }) }),
  });
  const [map, out] = [scratch({ "a.txt": "AOT", "b.txt": "AOT", "c.txt": "AOT" }), scratch()];
  const flags = ["--map", map, "--max-steps", "1", "--robot", "none", "--out", out];
  const { status, stdout, stderr } = await soda(["maze", "--model", model, ...flags]);
  expect([status, stderr.match(/^warning: .*content filter/gm)?.length]).toEqual([0, 1]);
  expect(stdout).toMatch(/0 of 1 episodes[^]*filtered 2, step_limit 1/);
  expect(stdout).toMatch(/Tokens used +3,000 prompt \(0 cached\), 150 reply \(120 reasoning\)/);
  expect(readLines(out, "steps.jsonl")[0].reply).toBe(BROKEN[0].content);
  expect(await mismatchesIn(out)).toEqual([]);
});

test("thinking that the limit cuts off is the model's mistake", async () => {
  const { summary, step } = await play(() => ({
    deltas: [{ reasoning: ANSWER }],
    finish: "length",
  }));
  expect([summary.outcomes, step.tokens.reasoning]).toEqual([{ truncated: 1 }, 1]);
});

test("the key comes from the environment and is written nowhere", async () => {
  const { model, keys } = await mockServer({
    answer: (_, __, response) => void response.writeHead(401).end("bad s3cret"),
  });
  const { map, out } = oneStep();
  const env = { SODA_API_KEY: "s3cret", OPENAI_API_KEY: "other" };
  const { status, stderr } = await soda(
    ["maze", "--model", model, "--map", map, "--out", out],
    out,
    env,
  );
  expect([status, keys]).toEqual([1, new Set(["Bearer s3cret"])]);
  const files = readdirSync(out).map((name) => readFileSync(join(out, name), "utf8"));
  expect(stderr + files.join()).not.toContain("s3cret");
});

test("a server that ignores the constrained guard's schema is a fault", async () => {
  const { summary } = await play(() => ({ deltas: [{ content: "hello" }] }), {
    guard: "constrained",
  });
  expect(summary.fault).toContain("ignored a JSON schema");
});

test.each(THINKING_FORMATS)(
  "$open left in the text: the guard and the budget hold",
  async (format) => {
    const thinking = (words: number) =>
      [format.open, ...Array(words).fill(" hm")].map((content) => ({ content }));
    const { sent, step } = await play(
      (body) => ({
        deltas: [...thinking(3), { content: closingOf(format) + (chosen(body) ?? "Unsure.") }],
      }),
      { guard: "constrained", reasoningBudget: 10 },
    );
    expect(step.action).toBe("move(0,1)");
    expect(sent[1].messages.at(-2).content).toMatch(/^hm hm hm\s+Unsure\.$/);
    const { summary } = await play(() => ({ deltas: thinking(100) }), { reasoningBudget: 10 });
    expect(summary.fault).toContain("ignores --reasoning-budget");
  },
);
