import { expect, test } from "vitest";
import type { CompletionRequest } from "../../src/core/model.ts";
import { withThinking } from "../../src/llm/llama/thinking.ts";

/** Writes `pieces` when it is free, and `answer` when it is continuing or held to a grammar. */
async function run(pieces: string[], budget: number | undefined, extra = {}) {
  const requests: CompletionRequest[] = [];
  const complete = async (request: CompletionRequest) => {
    requests.push(request);
    const all = request.prefill || request.choices ? ["answer"] : pieces;
    const stop = all.findIndex((piece) => request.onText?.(piece) === "stop");
    const written = stop < 0 ? all : all.slice(0, stop + 1);
    const tokens = { prompt: 1, cached: 0, reply: written.length };
    return { text: written.join(""), truncated: stop >= 0, tokens, timeToFirstTokenMs: 1 };
  };
  const session = withThinking({ complete, forget: async () => {} }, { mayThink: true, budget });
  const { signal } = new AbortController();
  const request = { messages: [], maxTokens: 8, temperature: 0, seed: 0, signal, ...extra };
  return { ...(await session.complete(request)), requests };
}

const ENDLESS = ["<think>", ..."abcdefghij".split("")];

test.each([
  [2, "ab"],
  [undefined, "abcdef"],
])("with the budget %s, thinking is closed and the model still answers", async (budget, kept) => {
  expect(await run(ENDLESS, budget)).toMatchObject({
    text: `<think>${kept}\n</think>\n\nanswer`,
    truncated: false,
  });
});

test("thinking within the budget is left alone", async () => {
  const { text, requests } = await run(["<think>", "a", "</think>", "b"], 5);
  expect([text, requests.length]).toEqual(["<think>a</think>b", 1]);
});

test("a grammar starts only after the thinking", async () => {
  const { requests } = await run(["<think>", "a", "</think>", "b"], 5, { choices: ["answer"] });
  expect(requests.map(({ prefill, choices }) => [prefill, choices])).toEqual([
    [undefined, undefined],
    ["<think>a</think>\n\n", ["answer"]],
  ]);
});
