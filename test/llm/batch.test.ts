import { readdirSync } from "node:fs";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { BATCH_TOKENS, planBatch, sizeOf } from "../../src/llm/llama/batch.ts";
import { Cache } from "../../src/llm/llama/cache.ts";
import { ChatTemplate } from "../../src/llm/llama/chat-template.ts";
import { warmUp } from "../../src/llm/llama/contexts.ts";
import { Decoder } from "../../src/llm/llama/decoder.ts";
import { startLlama } from "../../src/llm/llama/device.ts";
import { recalling } from "../../src/llm/llama/draft/recall.ts";
import { NativeSequence } from "../../src/llm/llama/native-sequence.ts";
import { bestWidth, PACES, type Pace } from "../../src/llm/llama/pace.ts";
import { Preambles } from "../../src/llm/llama/preambles.ts";
import { LlamaSession } from "../../src/llm/llama/session.ts";
import { scratch } from "../support/files.ts";
import { watchBatches } from "./batches.ts";
import { randomModel } from "./tiny-models.ts";

const RULES = { role: "system", content: "The rules of the game. ".repeat(8) } as const;

async function open(sequences: number, pace: Pace) {
  const model = await (await startLlama("cpu")).loadModel({ modelPath: randomModel(1) });
  onTestFinished(() => model.dispose());
  const options = { contextSize: 1024, sequences, threads: 1, flashAttention: false };
  const context = await model.createContext(options);
  const [decoder, preambles] = [new Decoder(context, pace), new Preambles()];
  const template = new ChatTemplate(model, "tiny", false);
  const sessions = Array.from({ length: sequences }, (_, i) => {
    const sequence = new NativeSequence(new Cache(decoder, i, preambles), recalling([]));
    return new LlamaSession(context, sequence, template);
  });
  const ask = (i: number, content: string, signal = new AbortController().signal) =>
    sessions[i].complete({
      messages: [RULES, { role: "user", content }],
      maxTokens: 24,
      temperature: 0,
      seed: 0,
      signal,
    });
  return { ask, decoder, batches: watchBatches(context) };
}

const QUESTIONS = ["Left?", "Right or up?", "Down, then?", "Which way now?"];
const texts = (replies: { text: string }[]) => replies.map(({ text }) => text);

async function alone(questions: string[]) {
  const { ask } = await open(1, PACES.cpu);
  const replies = texts(await Promise.all(questions.map((question) => ask(0, question))));
  expect(new Set(replies).size).toBe(questions.length);
  return replies;
}

test.each([
  ["once, and copied by a file that is gone again", "", 1],
  ["by each, where no file can be written", "/missing", 4],
])("the prompts' opening is evaluated %s", async (_, missing, times) => {
  const folder = scratch();
  const expected = await alone(QUESTIONS);
  const { ask, batches } = await open(4, PACES.cpu);
  vi.stubEnv("TMPDIR", folder + missing);
  onTestFinished(() => void vi.unstubAllEnvs());
  const replies = await Promise.all(QUESTIONS.map((question, i) => ask(i, question)));
  expect(texts(replies)).toEqual(expected);
  const openings = batches.flat().filter(({ position, tokens }) => !position && tokens.length > 9);
  expect(openings).toHaveLength(times);
  expect(replies.filter(({ tokens }) => tokens.cached === 0)).toHaveLength(times);
  expect(readdirSync(folder)).toEqual([]);
});

test("those who wait for an opening go on when its reader is stopped", async () => {
  const { ask } = await open(2, PACES.cpu);
  const stop = new AbortController();
  const [first, second] = [ask(0, QUESTIONS[0], stop.signal), ask(1, QUESTIONS[1])];
  setImmediate(() => stop.abort());
  await expect(first).rejects.toThrow(/abort/);
  expect(texts([await ask(0, QUESTIONS[0]), await second])).toEqual(
    await alone(QUESTIONS.slice(0, 2)),
  );
});

test("a long prompt is read in small pieces while another sequence writes", async () => {
  const questions = [QUESTIONS[0], "Far. ".repeat(120)];
  const { ask, batches } = await open(2, PACES.cpu);
  await Promise.all([ask(0, "a"), ask(1, "b")]);
  batches.length = 0;
  expect(texts(await Promise.all(questions.map((question, i) => ask(i, question))))).toEqual(
    await alone(questions),
  );
  const pieces = batches.slice(1, 4).map((batch) => batch.map(({ outputs }) => outputs > 0));
  expect(pieces).toEqual(Array(3).fill([true, false]));
  expect(batches[1][1].tokens).toHaveLength(48);
});

test("an idle sequence is bridged, so that a batch stays one pass, and its cache is unharmed", async () => {
  const { ask, batches } = await open(3, PACES.gpu);
  await Promise.all([0, 1, 2].map((i) => ask(i, QUESTIONS[1])));
  batches.length = 0;
  const outer = await Promise.all([ask(0, QUESTIONS[0]), ask(2, QUESTIONS[2])]);
  expect(batches[1].map(({ sequence }) => sequence)).toEqual([0, 1, 2]);
  expect(new Set(batches[1].map(({ tokens }) => tokens.length)).size).toBe(1);
  const inner = await ask(1, QUESTIONS[1]);
  expect(inner.tokens.cached).toBe(inner.tokens.prompt - 1);
  expect(texts([outer[0], inner, outer[1]])).toEqual(await alone(QUESTIONS.slice(0, 3)));
});

test("a GPU's warm-up meets every small batch, and leaves no trace in a reply", async () => {
  const { ask, decoder, batches } = await open(2, PACES.gpu);
  await warmUp(decoder, 16);
  const small = Array.from({ length: 16 }, (_, i) => i + 1);
  expect(batches.map(([{ tokens }]) => tokens.length)).toEqual([...small, 32]);
  expect(texts([await ask(0, QUESTIONS[0])])).toEqual(await alone([QUESTIONS[0]]));
});

test("drafts are as long as the device and the batch make worthwhile", () => {
  const guess = { chances: Array.from({ length: 48 }, (_, i) => 0.85 ** (i + 1)) };
  expect(bestWidth([guess], PACES.cpu, {})).toBe(3);
  expect(bestWidth([guess], PACES.gpu, {})).toBeGreaterThan(8);
  expect(bestWidth(Array(16).fill(guess), PACES.cpu, {})).toBeLessThan(2);
  expect(bestWidth([{ chances: [0.2] }], PACES.cpu, {})).toBe(0);
});

test("a batch fits llama.cpp and the context, and serves every writer and the oldest prompt", () => {
  const reading = fc.record({
    position: fc.nat(1000),
    size: fc.oneof(fc.constant(1), fc.integer({ min: 1, max: 700 })),
    guessed: fc.option(fc.nat(48), { nil: undefined }),
    isIdle: fc.boolean(),
  });
  const many = fc.array(reading, { minLength: 1, maxLength: 256, size: "large" });
  fc.assert(
    fc.property(many, fc.constantFrom(...Object.values(PACES)), (all, pace) => {
      const waiting = all.flatMap(({ position, size, guessed, isIdle }, sequence) => {
        const tokens = Array(Math.min(size, 1003 - position)).fill(5);
        const guess = { tokens: Array(guessed).fill(6), chances: Array(guessed).fill(1) };
        if (isIdle && sequence > 0) return [];
        return { sequence, position, tokens, guess: guessed === undefined ? undefined : guess };
      });
      const lengths = all.map(({ position }) => position);
      const slices = planBatch(waiting, { ...pace, contextSize: 1003, lengths });
      expect(slices.reduce((sum, slice) => sum + sizeOf(slice), 0)).toBeLessThan(BATCH_TOKENS + 1);
      expect(slices.filter((slice) => slice.position + sizeOf(slice) > 1003)).toEqual([]);
      expect(new Set(slices.map(({ sequence }) => sequence)).size).toBe(slices.length);
      const served = slices.filter(({ isFiller }) => !isFiller).map(({ sequence }) => sequence);
      const due = waiting.filter(({ tokens, guess }, i) => !i || (guess && tokens.length === 1));
      expect(due.filter(({ sequence }) => !served.includes(sequence))).toEqual([]);
    }),
    { seed: 1, numRuns: 60 },
  );
});
