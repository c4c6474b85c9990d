import fc from "fast-check";
import { expect, test } from "vitest";
import { encode } from "../../src/runs/feed/encode.ts";
import { batchesOf } from "../../src/runs/feed/feed.ts";
import { pack } from "../../src/runs/feed/pack.ts";
import { tokenizerOf } from "../../src/runs/feed/tokenizer.ts";
import { spodRows } from "../../src/tasks/spod/data.ts";
import { spodDataSettings } from "../../src/tasks/spod/settings.ts";
import { scratchFile } from "../support/files.ts";

const WORDS = ["<|im_start|>", "<|im_end|>", "user\n", "assistant\n", "xy"];
const vocabularyOf = (words: string[]) => ({
  words: words.map((text, i): [string, number] => [text, 256 + i]),
  bytes: Array.from({ length: 256 }, (_, byte) => byte),
});
const tokenize = tokenizerOf(vocabularyOf(WORDS));
const spell = (ids: Iterable<number>) =>
  Buffer.concat([...ids].map((id) => Buffer.from(WORDS[id - 256] ?? [id])))
    .toString()
    .replaceAll("<|im_end|>", "$");
const learned = (row: object) => {
  const { targets, weights } = encode(row, tokenize);
  return spell(targets.filter((_, i) => weights[i]! > 0));
};
const chat = (...texts: string[]) => ({
  messages: texts.map((content, i) => ({ role: i % 2 ? "assistant" : "user", content })),
});

test("the longest words are taken first, and what is left is spelled in bytes", () => {
  const text = (minLength: number, maxLength: number) =>
    fc.string({ unit: fc.constantFrom("a", "b", "é", "😀"), minLength, maxLength, size: "max" });
  const slowly = (given: string, words: string[]): number[] => {
    const [word] = words
      .filter((one) => given.includes(one))
      .sort(
        (a, b) =>
          Buffer.byteLength(b) - Buffer.byteLength(a) || given.indexOf(a) - given.indexOf(b),
      );
    if (word === undefined) return [...Buffer.from(given)];
    const start = given.indexOf(word);
    const [before, after] = [given.slice(0, start), given.slice(start + word.length)];
    return [...slowly(before, words), 256 + words.indexOf(word), ...slowly(after, words)];
  };
  fc.assert(
    fc.property(fc.uniqueArray(text(2, 4)), text(0, 30), (words, given) => {
      expect(tokenizerOf(vocabularyOf(words))(given).ids).toEqual(slowly(given, words));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  [{ text: "a road" }, "a road$"],
  [chat("q", "wrong", "again", "right"), "right$"],
  [{ ...chat("q", "one", "q", "wrong", "again", "two"), accepted: [1] }, "one$two$"],
  [{ ...chat("q", "abcdef"), given: [[1, 3]] }, "adef$"],
  [{ ...chat("q", "😀bc"), given: [[1, 2]] }, "😀c$"],
  [{ ...chat("q", "abcd"), given: [[1, 3]], instead: [[1, "xyz"]] }, "axyd$"],
])("%j teaches %s", (row, expected) => expect(learned(row)).toBe(expected));

test("a span's tokens count by its weight, and one that is replaced is still read as written", () => {
  const row = {
    ...chat("q", "abcd"),
    weights: [[1, 4, 2.5]],
    given: [[2, 3]],
    instead: [[3, "z"]],
  };
  const { ids, weights, replyStart } = encode(row, tokenize);
  expect([...weights.subarray(replyStart)]).toEqual([1, 2.5, 0, 1, 1]);
  expect(spell(ids.subarray(replyStart))).toBe("abcd$");
});

test("every turn of a SPOD dialogue is learned once, and its refused reply never", () => {
  const settings = { tasks: "DRM", turns: 3, wholeDialogues: true, retryShare: 1, examples: 3 };
  for (const row of spodRows(spodDataSettings.parse(settings)) as Iterable<any>) {
    expect(row.messages[7].content).toMatch(/^That answer was refused/);
    expect(learned(row)).toBe([2, 4, 8].map((i) => `${row.messages[i].content}$`).join(""));
  }
});

test.each([true, false])("packing loses and changes nothing (sharing: %s)", async (share) => {
  const drawn: string[] = [];
  const draw = async () => {
    const row = chat(`q${drawn.length}`, ".".repeat((drawn.length * 7) % 45));
    const example = encode(row, tokenize);
    drawn.push(spell(example.ids));
    return example;
  };
  const shape = { rows: 200, rowTokens: 50, shareOpenings: share };
  const { value: batch } = await pack(draw, shape).next();
  const found: string[] = [];
  for (let start = 0, end = 1; start < 10_000; start = end++) {
    while (end % 50 > 0 && batch.starts[end] === batch.starts[start]) end++;
    if (batch.weights[end - 1] === 0) continue;
    const row = start - (start % 50);
    const opening = batch.ids.subarray(row, row + batch.positions[start]!);
    expect(opening.length > 0).toBe(share && start > row);
    found.push(spell([...opening, ...batch.ids.subarray(start, end), batch.targets[end - 1]!]));
  }
  expect(new Set(found).size).toBe(batch.examples);
  expect(drawn).toEqual(expect.arrayContaining(found));
  expect(batch.tooLong).toBeGreaterThan(0);
  expect(drawn.length - batch.examples - batch.tooLong).toBe(48);
});

async function firstBatch(...sources: { name: string; argv?: string[]; weight?: number }[]) {
  const { value } = await batchesOf({
    ...vocabularyOf(WORDS),
    sources: sources.map((source) => ({ weight: 1, ...source })),
    seed: "0",
    shuffle: 8,
    rows: 20,
    rowTokens: 40,
    shareOpenings: false,
  }).next();
  return spell(value.targets.filter((_, i) => value.weights[i]! > 0));
}

test("sources mix by weight, a file repeats, and a command runs again with a new seed", async () => {
  const file = scratchFile("rows.jsonl", '\ufeff{"text": "é\u2028"}\r\n\r\n{"text": "f"}');
  const echo = { name: "echo", argv: ["echo", '{"text": "{seed}"}'], weight: 0.1 };
  const texts = (await firstBatch({ name: file }, echo)).split("$").slice(0, -1);
  const seeds = texts.filter((text) => /^\d+$/.test(text));
  expect(new Set(texts)).toEqual(new Set(["é\u2028", "f", ...seeds]));
  expect(new Set(seeds).size).toBe(seeds.length);
  expect(seeds.length / texts.length).toBeCloseTo(0.09, 1);
});

test.each([
  ["\n", "rows.jsonl: holds no rows"],
  ["\n{oops", "rows.jsonl:2: not JSON"],
  [Buffer.from('{"text": "\xe9"}', "latin1"), "utf-8"],
  ["null", "rows.jsonl:1: expected `text`, or `messages`"],
  ['{"messages": [{"role": "user"}]}', "rows.jsonl:1: messages.0.content: "],
  [JSON.stringify(chat("q")), "the last message must be the assistant's"],
  [JSON.stringify({ ...chat("q", "a"), accepted: [0] }), "accepted: message 0"],
  [JSON.stringify({ ...chat("q", "xy"), instead: [[1, "z"]] }), "instead: no token begins"],
  [JSON.stringify({ text: ".".repeat(40) }), "no example fits train.row_tokens = 40"],
])("the file %j is refused", (content, message) =>
  expect(firstBatch({ name: scratchFile("rows.jsonl", content) })).rejects.toThrow(message),
);

test.each([
  ["false", "false: exited with status 1"],
  ["./no-such-program", "ENOENT"],
])("the command %s is refused", (name, message) =>
  expect(firstBatch({ name, argv: [name] })).rejects.toThrow(message),
);
