import { expect, test } from "vitest";
import { readStages } from "../../../src/core/teaching/stages.ts";
import { spodRows } from "../../../src/tasks/spod/data.ts";
import { CATEGORIES, spodDataSettings } from "../../../src/tasks/spod/settings.ts";

const rows = (settings: object): any[] => [...spodRows(spodDataSettings.parse(settings))];

test("examples cover the 17 categories evenly, repeat with the seed, and end in a right answer", () => {
  const examples = rows({ examples: 340, retryShare: 0.2 });
  expect(examples.map(({ task }) => task)).toEqual(Array(20).fill(CATEGORIES).flat());
  expect(CATEGORIES).toHaveLength(17);
  for (const { messages, answers } of examples) {
    expect(messages.map(({ role }: any) => role[0]).join("")).toMatch(/^s(ua)+$/);
    expect(answers).toContain(readStages(messages.at(-1).content)?.act);
  }
  expect(
    examples.filter(({ messages }) => /refused/.test(messages.at(-2).content)).length / 340,
  ).toBeCloseTo(0.2, 1);
  expect(rows({ examples: 17, retryShare: 0.2 })).toEqual(examples.slice(0, 17));
  expect(rows({ examples: 1, retryShare: 0.2, seed: 1 })).not.toEqual(examples.slice(0, 1));
});

test("a dialogue is cut after each of its turns, up to --turns", () => {
  const turns = rows({ tasks: "DRM", turns: 3, retryShare: 0, examples: 30 }).map(
    ({ messages }) => (messages.length - 1) / 2,
  );
  expect(new Set(turns)).toEqual(new Set([1, 2, 3]));
});

test("the vocabulary spells new examples with no letter left over", () => {
  const tasks = "MP,SP,DRM,RD,OP";
  const words = rows({ tasks, vocabulary: true }).map(({ text }) => text);
  expect(new Set(words).size).toBe(words.length);
  const literal = (word: string) => word.replace(/[^\w\s°#:;,'=<>-]/g, "\\$&");
  const anyWord = new RegExp(
    words
      .sort((a, b) => b.length - a.length)
      .map(literal)
      .join("|"),
    "g",
  );
  for (const { messages } of rows({ tasks, examples: 100, seed: 9, retryShare: 0 }))
    for (const { content } of messages) expect(content.replace(anyWord, "")).not.toMatch(/[a-z]/i);
});
