import type { LlamaModel } from "node-llama-cpp";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { Random } from "../../src/core/random.ts";
import { ChatTemplate } from "../../src/llm/llama/chat-template.ts";
import { Decoder } from "../../src/llm/llama/decoder.ts";
import { startLlama } from "../../src/llm/llama/device.ts";
import type { Drafting } from "../../src/llm/llama/draft/contracts.ts";
import { learnedDrafting } from "../../src/llm/llama/draft/learned.ts";
import { recalling } from "../../src/llm/llama/draft/recall.ts";
import { NativeSequence } from "../../src/llm/llama/native-sequence.ts";
import { LlamaSession } from "../../src/llm/llama/session.ts";
import { isSteady } from "../../src/llm/llama/steady.ts";
import { generateMaze } from "../../src/tasks/maze/rules/generate.ts";
import { applyAction } from "../../src/tasks/maze/rules/rules.ts";
import { bestActions } from "../../src/tasks/maze/rules/solver.ts";
import { mazeWorld } from "../../src/tasks/maze/rules/world.ts";
import { MAZE_MODEL } from "../support/files.ts";

let model: LlamaModel;
beforeAll(async () => {
  model = await (await startLlama("cpu")).loadModel({ modelPath: MAZE_MODEL });
});
afterAll(() => model.dispose());

async function newContext() {
  const context = await model.createContext({
    contextSize: 512,
    threads: 1,
    flashAttention: false,
  });
  onTestFinished(() => context.dispose());
  return context;
}

/** Asks about every state on the shortest way through some mazes. */
async function player(drafting: Drafting | undefined) {
  const decoder = new Decoder(await newContext());
  const passes = vi.spyOn(decoder, "run");
  const session = new LlamaSession(
    decoder.context,
    new NativeSequence(decoder, 0, drafting),
    new ChatTemplate(model, MAZE_MODEL, false),
  );
  return async (from: number, count: number, request = {}) => {
    const replies: string[] = [];
    passes.mockClear();
    for (let episode = from; episode < from + count; episode++) {
      await session.forget();
      const shape = { rows: [5, 5], cols: [5, 5] } as const;
      let state = generateMaze(shape, "training", new Random("drafts", episode));
      for (; !state.delivered; state = applyAction(state, bestActions(state)[0])) {
        const { signal } = new AbortController();
        const messages = mazeWorld.describe(state);
        const asked = {
          messages,
          maxTokens: 100,
          temperature: 0,
          seed: episode,
          signal,
          ...request,
        };
        replies.push((await session.complete(asked)).text);
      }
    }
    return { replies, passes: passes.mock.calls.map(([pass]) => pass) };
  };
}

test("both kinds of draft save passes and change no reply", async () => {
  const plain = await (await player(undefined))(0, 5);
  const recalled = await (await player(recalling))(0, 5);
  const learner = await player(learnedDrafting(model)());
  await learner(100, 30);
  const learned = await learner(0, 5);
  expect([recalled.replies, learned.replies]).toEqual([plain.replies, plain.replies]);
  expect(recalled.passes.length).toBeLessThan(0.6 * plain.passes.length);
  expect(learned.passes.length).toBeLessThan(0.25 * plain.passes.length);
});

test("a recalled draft does not depend on earlier episodes", async () => {
  const play = await player(recalling);
  await play(9, 1);
  const first = await play(0, 1);
  expect(await play(0, 1)).toEqual(first);
});

test.each([{ maxTokens: 7 }, { prefill: "Act:", choices: [" move(0,1)", " pick(0,0)"] }])(
  "a learned draft leaves no pass with a single output, given %j",
  async (request) => {
    const { passes } = await (await player(learnedDrafting(model)()))(0, 2, request);
    expect(passes.length).toBeGreaterThan(10);
    expect(passes.filter(({ outputs }) => outputs === 1)).toEqual([]);
  },
);

test.runIf(process.arch === "x64")(
  "passes of two tokens or more give the very same numbers",
  async () => {
    const context = await newContext();
    expect(await isSteady(context)).toBe(true);
    // Past 256 tokens, llama.cpp attends over a wider cache.
    expect(await isSteady(context, [240, 9, 2, 49])).toBe(true);
    expect(await isSteady(context, [1, 1, 1, 1, 29])).toBe(false);
  },
);

test.runIf(process.arch === "x64")(
  "what was learned earlier changes no sampled reply",
  async () => {
    const [fresh, practised] = [
      await player(learnedDrafting(model)()),
      await player(learnedDrafting(model)()),
    ];
    await practised(100, 10);
    const hot = { temperature: 2.5, maxTokens: 30 };
    const [first, second] = [await fresh(0, 3, hot), await practised(0, 3, hot)];
    expect(second.passes.length).not.toBe(first.passes.length);
    expect(second.replies).toEqual(first.replies);
  },
);
