import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sweep } from "../../../src/index.ts";
import { AccuracyScorer } from "../../../src/records/accuracy.ts";
import { asMarkdown, paperTables } from "../../../src/records/export/tables.ts";
import { episodeInWords, findEpisode } from "../../../src/records/replay.ts";
import { wilson } from "../../../src/records/statistics.ts";
import { continueFrom } from "../../../src/runs/continue.ts";
import { sweepTables } from "../../../src/runs/sweeps/tables.ts";
import { benchItem } from "../../../src/tasks/spod/plan.ts";
import { spodTask } from "../../../src/tasks/spod/task.ts";
import { chatServer } from "../../support/chat.ts";
import { mismatchesIn, ORIGIN, openRun, RUNTIME, run } from "../../support/commands.ts";
import { editRows, readLines, scratch, scratchFile, soda } from "../../support/files.ts";

const keys = benchItem(1, "DRM", 0).script!.map(({ key }) => key);
const turnOf = (messages: any[]) =>
  messages.filter(({ content }) => content.includes("\nD: ")).length - 1;
const ONE_DIALOGUE = { tasks: "DRM", items: 1, seed: 1 };

test("the command line scores every task, in the order of the paper's table", async () => {
  const { status, stdout } = await soda(["spod", "--policy", "solver", "--items", "2", "--json"]);
  const { tasks, folder } = JSON.parse(stdout);
  expect(status).toBe(0);
  expect(Object.keys(tasks).join(" ")).toBe("OLD SP RD MP PS MR MPR DPR DR DRM SRM MRM CMM");
  expect(tasks.CMM).toMatchObject({ items: 2, turns: 20, accuracy: 1, lastTurnAccuracy: 1 });
  expect(await mismatchesIn(folder)).toEqual([]);
  expect((await paperTables([await openRun(folder)], false)).map(asMarkdown).join()).toMatch(
    /Table 2[^]*\| solver \| 100\.0 \[34\.2, 100\.0\]/,
  );
});

test("a dialogue goes on after a wrong or unreadable reply, and reveals nothing", async () => {
  const replies = keys.map((key) => `<think>hidden</think>I counted.\nAct: ${key}`);
  replies[1] = `Act: ${keys[1] === "A" ? "B" : "A"}`;
  replies[2] = "No idea.";
  const { model, requests } = await chatServer((messages) => replies[turnOf(messages)]);
  const { tasks, outcomes, folder } = await run("spod", { ...ONE_DIALOGUE, model });
  expect(tasks.DRM).toMatchObject({ accuracy: 0.8, lastTurnAccuracy: 1, unanswered: 1 });
  expect(outcomes).toEqual({ wrong_answer: 1 });

  const said = (role: string, { messages }: any) =>
    messages.filter((m: any) => m.role === role).map((m: any) => m.content);
  expect(said("assistant", requests[3])).toEqual([
    `I counted.\nAct: ${keys[0]}`,
    replies[1],
    "(no answer)",
  ]);
  const solved = await run("spod", { ...ONE_DIALOGUE, policy: "solver" });
  expect(said("user", requests[9])).toEqual(
    said("user", { messages: readLines(solved.folder, "steps.jsonl")[9].prompt }),
  );

  expect(await mismatchesIn(folder)).toEqual([]);
  const open = await openRun(folder);
  expect(episodeInWords(open, await findEpisode(open, 0))).toContain(
    "No idea.\nRefused (unparseable)",
  );
  const later: any = await continueFrom(
    RUNTIME,
    open,
    await findEpisode(open, 0),
    8,
    { out: scratch() } as any,
    ORIGIN,
    {},
  );
  expect(requests.slice(10)).toEqual(requests.slice(8, 10));
  expect([
    later.tasks.DRM.correct,
    later.tasks.DRM.unanswered,
    later.tasks.DRM.unaidedAccuracy,
  ]).toEqual([8, 1, 0.8]);
  editRows(folder, "episodes.jsonl", { correct: 9 });
  expect(await mismatchesIn(folder)).toHaveLength(1);
});

test.each([
  ["retry", "B", "B"],
  ["constrained", "D", "Hmm.\nAct: D"],
])("the %s guard's help is counted", async (guard, letter, kept) => {
  const { model, requests } = await chatServer((messages) =>
    messages.at(-1).content.includes("refused") ? "B" : "Hmm.",
  );
  const { tasks, folder } = await run("spod", { ...ONE_DIALOGUE, model, guard });
  const correct = keys.filter((key) => key === letter).length;
  expect(correct).toBeGreaterThan(0);
  expect(tasks.DRM).toMatchObject({ correct, unaidedAccuracy: 0, unanswered: 0 });
  expect(requests[2].messages[2].content).toBe(kept);
  expect(await mismatchesIn(folder)).toEqual([]);
});

test("a user's prompts keep the dialogue, and cannot show the key", async () => {
  const { model, requests } = await chatServer(() => "A");
  const prompts = scratchFile("p.yaml", "examples:\n  - { user: Shown, assistant: C }\n");
  await run("spod", { ...ONE_DIALOGUE, model, prompts });
  expect(requests[1].messages.map(({ content }: any) => content.slice(0, 5))).toEqual([
    "Exact",
    "Shown",
    "C",
    "Doors",
    "A",
    expect.any(String),
  ]);
  await expect(
    run("spod", { model, prompts: scratchFile("p.txt", "Say {{key}}") }),
  ).rejects.toThrow("unknown {{key}}");
});

test("a stopped run resumes, and an item does not depend on the other tasks", async () => {
  const [out, stop] = [scratch(), new AbortController()];
  const settings = { tasks: "cmm, mp", items: 3, policy: "random" };
  let steps = 0;
  const onEvent = ({ type }: any) => type === "step" && ++steps === 15 && stop.abort();
  expect((await run("spod", { ...settings, out }, { signal: stop.signal, onEvent })).status).toBe(
    "aborted",
  );
  const [resumed, whole] = [
    await run("spod", { ...settings, out }, {}, true),
    await run("spod", settings),
  ];
  expect(resumed.tasks).toEqual(whole.tasks);
  const questions = ({ folder }: any) =>
    readLines(folder, "steps.jsonl").flatMap(({ state }) =>
      state.task === "CMM" ? state.question : [],
    );
  expect(questions(await run("spod", { ...settings, tasks: ["CMM"] }))).toEqual(questions(whole));
});

test("the chain's sweep gives each task's gain, and the chain's notes stay in the dialogue", async () => {
  const { model, requests } = await chatServer((messages) => {
    const request = messages.at(-1).content;
    if (request.includes("do the Act stage")) return keys[turnOf(messages)];
    return request.includes("do the Orient stage") ? "counting" : "unsure";
  });
  const result = await sweep("spod-chain", { ...ONE_DIALOGUE, model, out: scratch() });
  expect(result.differences[0].accuracy).toEqual({ DRM: { mean: 1, ci95: null } });
  expect(sweepTables(result, spodTask)).toMatch(/\| 2-chain minus 1-model \| \+100\.0 /);
  expect(requests.at(-1).messages[2].content).toContain("Orient: counting");
  expect(await mismatchesIn(join(result.folder, "2-chain"))).toEqual([]);
});

test("an interval narrows with a dialogue's turns only as far as they differ", () => {
  const intervalOf = (marks: number[]) => {
    const scorer = new AccuracyScorer(["T"]);
    for (const correct of marks)
      scorer.add({ task: "T", turns: 10, correct, lastCorrect: false } as any, []);
    return scorer.result().tasks.T.accuracyCi95;
  };
  expect(intervalOf([10, 0, 10, 0])).toEqual(wilson(2, 4));
  expect(intervalOf([5, 5, 5, 5])).toEqual(wilson(20, 40));
  expect(intervalOf([10, 10, 10, 10])).toEqual(wilson(4, 4));
  // The mean's variance is 0.04 / 3, as that of 18.75 fair coins is.
  expect(intervalOf([3, 7, 3, 7])![0]).toBeCloseTo(wilson(9.375, 18.75)![0]);
});

test.each([
  [{ tasks: "MP,XYZ" }, "unknown task XYZ"],
  [{ tasks: "FOP" }, "soda control"],
  [{ tasks: " , " }, "names no task"],
  [{ items: 0 }, "expected a whole number"],
  [{}, "no model is bundled"],
])("%j is refused before a folder is made", async (settings, message) => {
  const out = join(scratch(), "out");
  await expect(run("spod", { ...settings, out })).rejects.toThrow(message);
  expect(existsSync(out)).toBe(false);
});
