import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { paperTables } from "../../../src/records/export/tables.ts";
import { readSpace } from "../../../src/tasks/space/files.ts";
import { spaceWorld } from "../../../src/tasks/space/rules/world.ts";
import { chatServer } from "../../support/chat.ts";
import { mismatchesIn, openRun, run } from "../../support/commands.ts";
import { editRows, scratch, soda } from "../../support/files.ts";

/** Items of our own, in SPACE's format. */
const SHAPES = [
  { question: "How many sides has a triangle?", answer: 3 },
  { question: ["Look at this.", "IMAGE:shape.png"], answer: 1 },
  { question: ["Take a square.", "How many corners has it?"], answer: 4, metadata: {} },
  { question: "How many ends has a line?", answer: 2 },
  { question: "How many centres has a circle?", answer: 1 },
];
const copy = () =>
  scratch({
    "Shapes_text/qas.json": JSON.stringify(SHAPES),
    "Turns_text/qas.json": JSON.stringify([
      { question: "Face north, and turn about.", answer: "south" },
    ]),
    "Films/qas.json": JSON.stringify([{ question: ["VIDEO:walk.mp4"], answer: 2 }]),
    "3D_scenes/notes.txt": "",
  });

test("answers match exactly, an unreadable one is wrong, and pictures are skipped and counted", async () => {
  const replies: Record<string, string> = {
    "How many sides has a triangle?": 'Not {"answer": 1} but\n```json\n{"answer": 3}\n```',
    "Take a square.\nHow many corners has it?": '{"answer": "4"}',
    "How many ends has a line?": "2",
    "How many centres has a circle?": '{"answer": 2}',
    "Face north, and turn about.": '{"answer": "south"}',
  };
  const { model, requests } = await chatServer(([{ content }]) => replies[content]);
  const { status, stdout } = await soda([
    "space",
    "--tasks",
    "shapes_text,Turns_text,films",
    copy(),
    "--model",
    model,
    "--json",
  ]);
  const summary = JSON.parse(stdout);
  expect([status, requests.length]).toEqual([0, 5]);
  expect(summary).toMatchObject({
    tasks: {
      Shapes_text: { items: 4, accuracy: 0.25, unanswered: 1 },
      Turns_text: { accuracy: 1 },
    },
    skipped: 2,
    skippedByTask: { Films: 1, Shapes_text: 1, Turns_text: 0 },
    quotedNumbers: 1,
  });
  expect(await paperTables([await openRun(summary.folder)])).toMatch(/Table 3[^]*\| 25\.0 \[/);
  expect(await mismatchesIn(summary.folder)).toEqual([]);
  editRows(summary.folder, "steps.jsonl", { reply: '{"answer": 4}', action: '{"answer":4}' });
  expect(await mismatchesIn(summary.folder)).toHaveLength(1);
});

test("the constrained guard offers all four options, however few questions are asked", async () => {
  const { model, requests } = await chatServer(() => "I cannot tell.");
  const { tasks, folder } = await run("space", {
    folder: join(copy(), "Shapes_text"),
    items: 2,
    model,
    guard: "constrained",
  });
  expect(requests[1].choices).toEqual([1, 2, 3, 4].map((answer) => JSON.stringify({ answer })));
  expect(tasks.Shapes_text).toMatchObject({ accuracy: 0.5, unaidedAccuracy: 0 });
  expect(await mismatchesIn(folder)).toEqual([]);
});

test("a file whose numbers are in quotes gets a warning", async () => {
  const folder = scratch({ "T/qas.json": '[{"question": "One and two?", "answer": "3"}]' });
  const { model } = await chatServer(() => '{"answer": 3}');
  expect(await run("space", { folder, model })).toMatchObject({
    meanAccuracy: 0,
    quotedNumbers: 1,
    notices: [expect.stringContaining("T has answers that are numbers in quotes")],
  });
});

test("a run is not resumed on changed questions", async () => {
  const settings = { folder: copy(), policy: "solver", out: scratch() };
  await run("space", settings, { signal: AbortSignal.abort() });
  const file = join(settings.folder, "Shapes_text/qas.json");
  writeFileSync(file, JSON.stringify(SHAPES.toReversed()));
  await expect(run("space", settings, {}, true)).rejects.toThrow("inputsSha256 has changed");
  writeFileSync(file, `\ufeff${JSON.stringify(SHAPES, null, 2).replaceAll("\n", "\r\n")}`);
  expect((await run("space", settings, {}, true)).meanAccuracy).toBe(1);
});

test.each([
  ['{"why": "a } and a \\" inside", "answer": [1, {"answer": 2}]}', [1, { answer: 2 }]],
  ['The set {1, 2} gives \\boxed{{"answer": 0}} and {so on', 0],
  ['{"answer": 1} and then {"note": 2}', undefined],
  ['<think>{"answer": 1}</think>', undefined],
  ["{'answer': 1}", undefined],
  ['{"answer": null}', undefined],
  [`${'{"{\\"'.repeat(50_000)}\n{"answer": 7}`, 7],
])("reply %# gives its last object's answer", (reply, answer) => {
  expect(spaceWorld.parse(reply, {} as any).action?.answer).toEqual(answer);
});

test.each([
  ["[{]", "not JSON"],
  ["[]", "expected an array"],
  ['[{"question": "q", "answer": 1}, {"question": "q"}]', "item 1, counted from 0: has no answer"],
  ['[{"question": ["q", 7], "answer": 1}]', "a string or a list of strings"],
  ["[null]", "expected a question"],
  [`[{"question": "q", "answer": ${"[".repeat(99)}${"]".repeat(99)}}]`, "nested more than"],
])("file %# is refused with its cause", (content, message) => {
  expect(() => readSpace(scratch({ "T/qas.json": content }), undefined)).toThrow(message);
});

test("a folder with nothing to score is refused", async () => {
  await expect(run("space", { folder: scratch() })).rejects.toThrow("holds no TASK/qas.json");
  await expect(run("space", { folder: copy(), tasks: "Films" })).rejects.toThrow(
    "only text is scored",
  );
  await expect(run("space", { folder: copy(), tasks: "Maps" })).rejects.toThrow("has no task Maps");
});
