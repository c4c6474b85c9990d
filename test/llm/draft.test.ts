import type { LlamaModel } from "node-llama-cpp";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Random } from "../../src/core/random.ts";
import { Cache } from "../../src/llm/llama/cache.ts";
import { ChatTemplate } from "../../src/llm/llama/chat-template.ts";
import { Decoder } from "../../src/llm/llama/decoder.ts";
import { startLlama } from "../../src/llm/llama/device.ts";
import type { Drafting } from "../../src/llm/llama/draft/contracts.ts";
import { learnedDrafting } from "../../src/llm/llama/draft/learned.ts";
import { modelDrafting } from "../../src/llm/llama/draft/model.ts";
import { recalling } from "../../src/llm/llama/draft/recall.ts";
import { NativeSequence } from "../../src/llm/llama/native-sequence.ts";
import { bestWidth, PACES, type Pace } from "../../src/llm/llama/pace.ts";
import { Preambles } from "../../src/llm/llama/preambles.ts";
import { LlamaSession } from "../../src/llm/llama/session.ts";
import { isSteady } from "../../src/llm/llama/steady.ts";
import { generateMaze } from "../../src/tasks/maze/rules/generate.ts";
import { applyAction } from "../../src/tasks/maze/rules/rules.ts";
import { bestActions } from "../../src/tasks/maze/rules/solver.ts";
import { mazeWorld } from "../../src/tasks/maze/rules/world.ts";
import { MAZE_MODEL } from "../support/files.ts";
import { watchBatches } from "./batches.ts";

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

const STEADY = { ...PACES.tiny, leastDraft: 1 };
const newCache = async (pace: Pace = PACES.tiny) =>
  new Cache(new Decoder(await newContext(), pace), 0, new Preambles());
const recall = () => recalling([model.tokens.eos]);
const learner = () => player(learnedDrafting(model)(), STEADY);

/** Asks about every state on the shortest way through some mazes. */
async function player(drafting: Drafting | undefined, pace?: Pace) {
  const cache = await newCache(pace);
  const { decoder } = cache;
  const batches = watchBatches(decoder.context);
  const session = new LlamaSession(
    decoder.context,
    new NativeSequence(cache, drafting),
    new ChatTemplate(model, MAZE_MODEL, false),
  );
  return async (from: number, count: number, request = {}) => {
    const replies: string[] = [];
    batches.length = 0;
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
    return { replies, passes: batches.flat() };
  };
}

test("both kinds of draft save passes and change no reply", async () => {
  const plain = await (await player(undefined))(0, 5);
  const recalled = await (await player(recall()))(0, 5);
  const practised = await learner();
  await practised(100, 30);
  const learned = await practised(0, 5);
  expect([recalled.replies, learned.replies]).toEqual([plain.replies, plain.replies]);
  expect(recalled.passes.length).toBeLessThan(0.6 * plain.passes.length);
  expect(learned.passes.length).toBeLessThan(0.25 * plain.passes.length);
});

test("a draft model saves passes, changes no reply, and keeps nothing of earlier episodes", async () => {
  const plain = await (await player(undefined))(0, 1);
  // The model drafts for itself, and so is always right.
  const terms = { pace: PACES.gpu, guessCost: 0.1, vocabulary: Infinity };
  const play = await player(modelDrafting(await newCache(), terms, recall()), PACES.gpu);
  await play(9, 1);
  const drafted = await play(0, 1);
  expect(drafted.replies).toEqual(plain.replies);
  expect(drafted.passes.length).toBeLessThan(0.3 * plain.passes.length);
  expect(await play(0, 1)).toEqual(drafted);
});

test("an episode's first reply is drafted from the prompt, and a draft that fails is given up", () => {
  const example = Array.from({ length: 40 }, (_, i) => 100 + i);
  const prompt = [1, 2, 3, 4, ...example, 0, 50, 51, 1, 2, 3, 4];
  const drafter = recalling([0 as any])({ prompt } as any, undefined) as any;
  expect(drafter.guess().tokens.slice(0, 5)).toEqual(example.slice(0, 5));
  drafter.follow([100, 101, 102, 999, 104]);
  expect(drafter.guess().tokens.slice(0, 2)).toEqual([105, 106]);
  const random = new Random("noise");
  drafter.follow(Array.from({ length: 300 }, () => random.int(100, 139)));
  expect(bestWidth([drafter.guess()], PACES.cpu, {})).toBe(0);
});

test("text that the choices force takes no pass of its own", async () => {
  const play = await player(undefined);
  const held = async (choices: string[]) => {
    const { replies, passes } = await play(0, 1, { prefill: "Act:", choices, maxTokens: 200 });
    expect(replies.filter((reply) => !choices.includes(reply))).toEqual([]);
    return passes.filter(({ outputs }) => outputs > 0).length / replies.length;
  };
  expect(await held(["zzqzz"])).toBe(0);
  expect(await held(["zqz1 and on é", "zqz2 and on é"])).toBe(1);
  // One may be the start of another, or differ inside a character.
  expect(await held(["z", "zq"])).toBe(1);
  expect(await held(["éz", "èz"])).toBe(2);
});

test("a recalled draft does not depend on earlier episodes", async () => {
  const play = await player(recall());
  await play(9, 1);
  const first = await play(0, 1);
  expect(await play(0, 1)).toEqual(first);
});

test.each([{ maxTokens: 7 }, { prefill: "Act:", choices: [" move(0,1)", " pick(0,0)"] }])(
  "a learned draft leaves no pass with a single output, given %j",
  async (request) => {
    const { passes } = await (await learner())(0, 2, request);
    expect(passes.length).toBeGreaterThan(8);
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
    const [fresh, practised] = [await learner(), await learner()];
    await practised(100, 10);
    const hot = { temperature: 2.5, maxTokens: 30 };
    const [first, second] = [await fresh(0, 3, hot), await practised(0, 3, hot)];
    expect(second.passes.length).not.toBe(first.passes.length);
    expect(second.replies).toEqual(first.replies);
  },
);
