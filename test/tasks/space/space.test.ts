import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { resume } from "../../../src/index.ts";
import { asMarkdown, paperTables } from "../../../src/records/export/tables.ts";
import { readSpace } from "../../../src/tasks/space/files.ts";
import { spaceWorld } from "../../../src/tasks/space/rules/world.ts";
import { chatServer } from "../../support/chat.ts";
import { mismatchesIn, openRun, run } from "../../support/commands.ts";
import { editRows, readJson, scratch, soda } from "../../support/files.ts";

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

test("a number may be in quotes, an unreadable answer is wrong, and pictures are skipped and counted", async () => {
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
      Shapes_text: { items: 4, accuracy: 0.5, unanswered: 1 },
      Turns_text: { accuracy: 1 },
    },
    skipped: 2,
    skippedByTask: { Films: 1, Shapes_text: 1, Turns_text: 0 },
    quotedNumbers: 0,
  });
  expect(
    (await paperTables([await openRun(summary.folder)], false)).map(asMarkdown).join(),
  ).toMatch(/Table 3[^]*\| 50\.0 \[/);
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

// The answers are those of SPACE's own `parse_answer_from_response`.
test.each([
  ['{"why": "it fits", "answer": 2}', 2],
  ['{"choice": 2}', 2],
  ['{"answer": " +2 "}', 2],
  ['{"answer": 2.7}', 2],
  ['{"answer": true}', 1],
  ['{"answer": "2.0"}', "2.0"],
  ['{"answer": 1} and then {"note": 2}', 2],
  ['The set {1, 2} gives {"answer": 3} and {so on', 3],
  ['{"choice": 2, "why": "it fits"}', undefined],
  ['{"answer": 1}, as \\frac{1}{2} shows', undefined],
  ['\\boxed{{"answer": 1}}', undefined],
  ["{'answer': 1}", undefined],
  ['{"answer": null}', undefined],
  ["{}", undefined],
])("%j gives %j", (reply, answer) => {
  expect(spaceWorld.parse(reply, { key: 1 } as any).action?.answer).toEqual(answer);
});

test.each([
  ['<think>{"answer": 1}</think>', 1, undefined],
  ['{"answer": 2.5}', 2.5, 2.5],
  ['{"why": "a } and a \\" inside", "answer": [1, {"x": 2}]}', [{ x: 0 }], [1, { x: 2 }]],
  [`{"answer": 7}${"{".repeat(500_000)}`, 1, 7],
  [`${'{"{\\"'.repeat(50_000)}\n{"answer": {}}`, {}, {}],
])("thinking, long replies and keys that SPACE does not have: reply %#", (reply, key, answer) => {
  expect(spaceWorld.parse(reply, { key } as any).action?.answer).toEqual(answer);
});

/** Ten questions, each asked four times with its right option, "yes", in another place. */
const ROTATED = Array.from({ length: 40 }, (_, row) => ({
  question: `Shape ${Math.floor(row / 4)}?\n${[0, 1, 2, 3].map((i) => `${i + 1}. ${i === row % 4 ? "yes" : "no"}`).join("\n")}`,
  answer: (row % 4) + 1,
}));

test("a question's rotations are one item, in --items and in the interval", async () => {
  const folder = scratch({ "Shapes/qas.json": JSON.stringify(ROTATED) });
  // It knows the even shapes in every rotation, and the odd ones in none.
  const { model } = await chatServer(([{ content }]) =>
    JSON.stringify({ answer: /Shape [02468]/.test(content) ? /(\d)\. yes/.exec(content)![1] : 0 }),
  );
  const { stdout } = await soda(["space", folder, "--items", "6", "--model", model]);
  // Wilson's interval for 3 of 6. For 12 of 24 it would be 31.4 to 68.6.
  expect(stdout).toMatch(/18\.8.*81\.2.*12 of 24 rotations of 6 items\n/);
});

test.each([
  ["Shapes", ROTATED, 10],
  ["Shapes", [SHAPES[0], ...ROTATED], 11],
  ["Shapes", ROTATED.map(({ answer }, row) => ({ question: `Shape ${row}?`, answer })), 40],
  ["MRT_text", ROTATED.map(({ answer }, row) => ({ question: `Shape ${row}?`, answer })), 10],
  ["MRT_text", ROTATED.map((_, row) => ({ question: `Shape ${row}?`, answer: 1 })), 40],
])("file %# of %s is counted in items", async (task, rows, items) => {
  const folder = scratch({ [`${task}/qas.json`]: JSON.stringify(rows) });
  const { tasks } = await run("space", { folder, policy: "solver" });
  expect(tasks[task]).toMatchObject({ items, turns: rows.length, accuracy: 1 });
});

test("a run that began with each row as an item is finished so", async () => {
  const out = scratch();
  const settings = { policy: "solver", items: 4, out };
  const rows = (count: number) => JSON.stringify(ROTATED.slice(0, count));
  const folder = scratch({ "Shapes/qas.json": rows(4) });
  await run("space", { ...settings, folder }, { signal: AbortSignal.abort() });
  const { groupsRotations: _, ...older } = readJson(out, "run.json");
  writeFileSync(join(out, "run.json"), JSON.stringify(older));
  writeFileSync(join(folder, "Shapes/qas.json"), rows(40));
  expect((await resume(out)).tasks.Shapes).toMatchObject({ items: 4, turns: 4 });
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
