import { availableParallelism } from "node:os";
import { join } from "node:path";
import { readGgufFileInfo } from "node-llama-cpp";
import { expect, test } from "vitest";
import { InputError } from "../../src/core/errors.ts";
import { runMaze } from "../../src/index.ts";
import { deviceFor } from "../../src/llm/llama/device.ts";
import { shortfall } from "../../src/llm/llama/memory.ts";
import { mismatchNotices } from "../../src/llm/open.ts";
import { MAZE_MODEL, readJson, readLines, scratch } from "../support/files.ts";
import { randomModel, recurrentModel, scriptedModel } from "./tiny-models.ts";

async function played(settings: object) {
  const out = join(scratch(), "run");
  const { notices } = await runMaze({ trials: 1, maxSteps: 1, maxTokens: 16, out, ...settings });
  const replies = readLines(out, "steps.jsonl").map(({ reply }: any) => reply);
  return { notices, replies, run: readJson(out, "run.json") };
}

test("auto keeps a tiny model on the CPU, and leaves a large one to any GPU", async () => {
  const tiny = await readGgufFileInfo(MAZE_MODEL);
  const large = { fullTensorInfo: [{ dimensions: [576, 49_152] }] } as any;
  expect([deviceFor("auto", tiny), deviceFor("auto", large), deviceFor("cuda", tiny)]).toEqual([
    "cpu",
    "auto",
    "cuda",
  ]);
});

test("--parallel auto is recorded as the number that it came to", async () => {
  const chosen = async (settings: object) =>
    (await played({ parallel: " Auto", ...settings })).run.settings.parallel;
  expect(await chosen({ trials: 9 })).toBe(2 * Math.min(4, availableParallelism()));
  expect(await chosen({ trials: 1, policy: "solver" })).toBe(1);
  await expect(runMaze({ parallel: "many" as any })).rejects.toThrow(/1 to 256, or auto, got/);
});

test("contexts that cannot fit are refused with settings that would", async () => {
  const error = await played({ trials: 256, parallel: 256, contextSize: 1_048_576 }).catch(
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(/does not fit: .* GB\. It would fit with .*--context-size \d+/);
});

test("the advice for a GPU names the most that fits, and the CPU where that has room", async () => {
  const estimate = async ({ sessions, contextSize }: any) => ({
    cpuRam: 0,
    gpuVram: sessions * contextSize * 1e5,
  });
  const advice = (leastContext: number, cpuRam: number, gpuVram = 4e9) =>
    shortfall({ sessions: 64, contextSize: 2000 }, leastContext, estimate, { cpuRam, gpuVram });
  expect(await advice(500, 16e9)).toMatch(
    /12\.8 GB, and the GPU has room for 4\.0 GB\. It would fit with --parallel 18, or with --context-size 512, or with --device cpu\./,
  );
  expect(await advice(600, 8e9)).toMatch(/fit with --parallel 18\. A smaller quantisation/);
  expect(await advice(500, 0, 13e9)).toBeUndefined();
});

test("a draft model is recorded and changes no reply, and one that cannot pay says so", async () => {
  const [model, draftModel] = [randomModel(12), randomModel(1)];
  const [plain, drafted] = [await played({ model }), await played({ model, draftModel })];
  expect(drafted).toMatchObject({ replies: plain.replies, notices: [] });
  expect(drafted.run.model.draftModel).toEqual({ name: "tiny", sha256: expect.any(String) });
  const backwards = await played({ model: draftModel, draftModel: model });
  expect(backwards.notices).toEqual([expect.stringContaining("cost more than it saves")]);
  expect(backwards.run.model.sha256).toBe(drafted.run.model.draftModel.sha256);
});

test("a draft model that cannot serve is refused", async () => {
  const [model, worded] = [
    randomModel(1),
    (word: string) => scriptedModel({ words: [word] }, {}, "a"),
  ];
  for (const [settings, message] of [
    [{ draftModel: model }, /another vocabulary than .*: it has 259 tokens, and that has \d+/],
    [{ model: worded("up"), draftModel: worded("on") }, /token 259 is "on", not "up"/],
    [{ model, draftModel: recurrentModel("mamba") }, /hybrid or recurrent/],
    [{ model, draftModel: model, draft: false }, /and --no-draft cannot go together/],
    [{ model: "http://localhost:1", draftModel: model }, /must be GGUF files/],
  ] as const)
    await expect(played(settings)).rejects.toThrow(message);
});

test("a model may be trained for several tasks, each with its own prompt version", () => {
  const info = { name: "m", trainedFor: { world: "spod,control", prompt_version: "1,2" } } as any;
  const notices = (name: string) => mismatchNotices(info, { name, promptVersion: 2 });
  expect(notices("control")).toEqual([]);
  expect(notices("spod")).toEqual([expect.stringContaining("prompt version 1")]);
  expect(notices("maze")).toEqual([expect.stringContaining("not maze")]);
});
