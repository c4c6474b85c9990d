/** Runs whose replies an older version of the reader read. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { resume } from "../../src/index.ts";
import { replayRun } from "../../src/records/replay.ts";
import { chatServer } from "../support/chat.ts";
import { openRun, run } from "../support/commands.ts";
import { editRows, readJson, scratch, scratchFile, soda } from "../support/files.ts";

const MAP = "AO\n.T\n";
/** Version 1 took the first of these. */
const CANDIDATES = "Options:\n1. move(0,1) is short\n2. move(1,0) is safe\n\nI choose move(1,0).";

function forgetVersion(folder: string) {
  const { readingVersion, ...older } = readJson(folder, "run.json");
  expect(readingVersion).toBe(2);
  writeFileSync(join(folder, "run.json"), JSON.stringify(older));
}

/** Its first action is move(0,1). */
async function solved(firstStep: object) {
  const map = scratchFile("map.txt", MAP);
  const { folder } = await run("maze", { map, robot: "none", policy: "solver" });
  editRows(folder, "steps.jsonl", firstStep);
  return folder;
}

async function counts(folder: string) {
  const { mismatchCount, correctedReadingCount } = await replayRun(await openRun(folder));
  return { mismatches: mismatchCount, corrected: correctedReadingCount };
}

test("a reply that now reads differently is a mismatch only under today's version", async () => {
  const folder = await solved({ reply: CANDIDATES });
  expect(await counts(folder)).toEqual({ mismatches: 1, corrected: 0 });
  forgetVersion(folder);
  expect(await soda(["replay", folder])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/Mismatches: 0\. Corrected readings.*: 1\./),
    stderr: expect.stringContaining(
      "step 0: corrected reading: move(0,1) was carried out, but the reply gives move(1,0)",
    ),
  });
});

test.each([
  ["is now refused", { reply: "Act: move(0,1+1)" }, 0, 1],
  [
    "was refused",
    {
      reply: "Act: ｍｏｖｅ（０，１）",
      firstRejection: { outcome: "unparseable", reason: "no_action" },
      calls: [{ prompt: [], reply: "Act: move(0,1)" }],
    },
    0,
    1,
  ],
  ["plainly gives another action", { reply: "Decide: down\nAct: move(1,0)" }, 1, 0],
  ["plainly gives an illegal action", { reply: "Act: move(1,1)" }, 1, 0],
  ["has an illegal action", { reply: CANDIDATES, action: "move(1,1)" }, 1, 0],
  [
    "has an action that the next state denies",
    { reply: "Act: move(1,0+0)", action: "move(1,0)" },
    1,
    0,
  ],
])("an older step that %s", async (_, step, mismatches, corrected) => {
  const folder = await solved(step);
  forgetVersion(folder);
  expect(await counts(folder)).toEqual({ mismatches, corrected });
});

test("a SPACE answer that was wrong by its quotes is a corrected reading", async () => {
  const questions = scratch({ "T/qas.json": '[{"question": "One and two?", "answer": 3}]' });
  const { model } = await chatServer(() => '{"answer": 4}');
  const { folder } = await run("space", { folder: questions, model });
  editRows(folder, "steps.jsonl", { reply: '{"answer": "3"}', action: '{"answer":"3"}' });
  forgetVersion(folder);
  expect(await counts(folder)).toEqual({ mismatches: 0, corrected: 1 });
});

test.each([
  ["Act: move(0,1)", []],
  [CANDIDATES, [expect.stringContaining("which reads 1 of its replies differently")]],
])("an older run with the reply %j resumes, with a warning if need be", async (reply, notices) => {
  const stop = new AbortController();
  const out = scratch();
  const map = ["first.txt", "second.txt"].map((name) => scratchFile(name, MAP));
  const onEvent = ({ type }: any) => type === "episode" && stop.abort();
  await run(
    "maze",
    { map, robot: "none", policy: "solver", out },
    { onEvent, signal: stop.signal },
  );
  editRows(out, "steps.jsonl", { reply });
  forgetVersion(out);
  expect(await resume(out)).toMatchObject({ status: "finished", episodes: 2, notices });
});
