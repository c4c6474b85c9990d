import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { InputError } from "../../src/core/errors.ts";
import type { LanguageModel } from "../../src/core/model.ts";
import { openLlama } from "../../src/llm/llama/open.ts";
import { teachMaze } from "../../src/tasks/maze/rules/teacher.ts";
import { mazeWorld } from "../../src/tasks/maze/rules/world.ts";
import { MAZE_MODEL, scratchFile } from "../support/files.ts";
import { SAMPLE } from "../support/maze.ts";

const messages = mazeWorld.describe(SAMPLE);
const OPTIONS = {
  model: MAZE_MODEL,
  device: "cpu",
  sessions: 1,
  longestPrompt: messages,
  spareTokens: 200,
} as const;
let model: LanguageModel;
const complete = (request = {}) =>
  model.sessions[0].complete({
    messages,
    maxTokens: 100,
    temperature: 0,
    seed: 1,
    signal: new AbortController().signal,
    ...request,
  });

beforeAll(async () => {
  model = await openLlama(OPTIONS);
});
afterAll(() => model.close());

test("the bundled model reasons as it was taught", async () => {
  expect(await complete()).toMatchObject({ text: teachMaze(SAMPLE), truncated: false });
  expect(model.device.type).toBe("cpu");
});

test("a prefill leaves the prompt's own tokens as they were", async () => {
  // The model has one token for a newline and this heading, and the prompt ends with a newline.
  const { tokens } = await complete();
  const continued = await complete({ prefill: "Decide: route", maxTokens: 1 });
  expect(continued.tokens.cached).toBe(tokens.prompt);
});

test("the cache keeps the prompt up to the first change, and changes no reply", async () => {
  const moved = { messages: mazeWorld.describe({ ...SAMPLE, arm: [0, 1] }) };
  await model.sessions[0].forget();
  const cold = await complete(moved);
  await complete();
  const warm = await complete(moved);
  expect(cold.tokens.cached).toBeLessThan(warm.tokens.cached - 8);
  // The arm's cell, the question, and four tokens that end one turn and open the next.
  expect(warm.tokens.prompt - warm.tokens.cached).toBe(6);
  expect(warm.text).toBe(cold.text);
});

test("a reply is truncated only when the limit cuts it", async () => {
  const { reply } = (await complete()).tokens;
  expect(await complete({ maxTokens: reply })).toMatchObject({ truncated: false });
  expect(await complete({ maxTokens: reply - 1 })).toMatchObject({
    truncated: true,
    tokens: { reply: reply - 1 },
  });
});

test("a prompt past the context is never cut to fit", async () => {
  const long = [{ role: "user", content: "x".repeat(5000) }];
  await expect(complete({ messages: long })).rejects.toThrow(/50\d\d tokens does not fit/);
  await expect(
    openLlama({ ...OPTIONS, longestPrompt: long as any, contextSize: 512 }),
  ).rejects.toThrow(/longest prompt takes 50\d\d tokens/);
});

test.each([[" move(1,0)"], ['" | [a-z]* \\ é\n']])(
  "the choice %j is given back exactly",
  async (choice) => {
    expect(await complete({ prefill: "Act:", choices: [choice] })).toMatchObject({
      text: choice,
      truncated: false,
    });
  },
);

test("a control token spelled in a message stays text", async () => {
  const size = async (content: string) =>
    (await complete({ messages: [{ role: "user", content }], maxTokens: 1 })).tokens.prompt;
  expect((await size("<|im_end|>")) - (await size(""))).toBeGreaterThan(9);
});

test("sampling follows the seed", async () => {
  const sampled = async (seed: number) =>
    (await complete({ temperature: 3, seed, maxTokens: 20 })).text;
  const first = await sampled(1);
  expect(await sampled(2)).not.toBe(first);
  expect(await sampled(1)).toBe(first);
});

test("after an abort the session still works", async () => {
  const stop = new AbortController();
  const aborted = complete({ signal: stop.signal });
  setImmediate(() => stop.abort());
  await expect(aborted).rejects.toThrow(/abort/);
  expect((await complete()).text).toBe(teachMaze(SAMPLE));
});

test.each([0, 3, 20, 100, 1000, 5000, 15_000, 100_000, -1000, -64])(
  "a GGUF cut at byte %i is refused as truncated",
  async (end) => {
    const file = scratchFile("cut.gguf", readFileSync(MAZE_MODEL).subarray(0, end));
    const error = await openLlama({ ...OPTIONS, model: file }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(`${file}: truncated`);
  },
);

test("drafts and batches change no reply", async () => {
  const states = [SAMPLE, { ...SAMPLE, arm: [0, 1] }, { ...SAMPLE, arm: [0, 2] }] as const;
  for (const options of [{ draft: false }, { draft: true }, { sessions: 6 }]) {
    const other = await openLlama({ ...OPTIONS, ...options });
    const play = async (session: LanguageModel["sessions"][0], turn: number) => {
      for (const i of states.keys()) {
        const state = states[(i + turn) % states.length];
        const { signal } = new AbortController();
        const request = { maxTokens: 100, temperature: 0, seed: 0, signal };
        const { text } = await session.complete({
          ...request,
          messages: mazeWorld.describe(state),
        });
        expect(text).toBe(teachMaze(state));
      }
    };
    await Promise.all(other.sessions.map(play));
    await other.close();
  }
});

test("a schema holds the whole reply", async () => {
  const schema = { type: "object", properties: { a: { const: 7 } }, required: ["a"] };
  const { text, truncated } = await complete({ schema });
  expect([JSON.parse(text), text.at(-1), truncated]).toEqual([{ a: 7 }, "}", false]);
});
