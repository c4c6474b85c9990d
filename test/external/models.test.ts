/** Needs `test/external/install-models`. */
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { type ServerProcess, startLlamaServer } from "../../src/cli/bench/llama-server.ts";
import { runMaze } from "../../src/index.ts";
import { runDocumented } from "../llm/server/mock.ts";
import { MAZE_MODEL, ROOT, readLines, scratch, story } from "../support/files.ts";

const SERVER = join(ROOT, ".cache/llama.cpp/bin/llama-server");
const SMOL = join(ROOT, ".cache/SmolLM2-135M-Instruct.gguf");
const THINKER = join(ROOT, ".cache/SmolLM2-thinking.gguf");
const start = (model: string, context: number) =>
  startLlamaServer(SERVER, ["-m", model, ...`-t 1 -np 1 -c ${context}`.split(" ")]);

describe.each(["in process", "on llama-server"])("SmolLM2-135M %s", (where) => {
  let server: ServerProcess | undefined;
  beforeAll(async () => {
    if (where !== "in process") server = await start(SMOL, 2048);
  });
  afterAll(() => server?.close());

  test.each(["strict", "retry", "constrained"] as const)("under the %s guard", async (guard) => {
    const settings = { trials: 1, maxSteps: 2, maxTokens: 80, retries: 1, threads: 1, guard };
    const summary = await runMaze({ ...settings, model: server?.url ?? SMOL, out: scratch() });
    expect(summary).toMatchObject({ status: "finished", device: server ? "server" : "cpu" });
    const steps = readLines(summary.folder, "steps.jsonl");
    expect(steps[0].reply).toMatch(/^Observe: /);
    expect(steps[0].tokens.prompt).toBeGreaterThan(300);
    const wrong = steps.find((step) => step.firstRejection ?? step.rejection);
    expect(wrong.calls?.length ?? 0).toBe(guard === "strict" ? 0 : 1);
    if (guard === "strict") expect(wrong.action).toBeNull();
    if (guard === "retry") expect(wrong.calls[0].prompt).toHaveLength(wrong.prompt.length + 2);
    if (guard === "constrained") expect(steps.map(({ action }) => action)).not.toContain(null);
  });
});

test.each(["in process", "on llama-server"])(
  "thinking %s ends at its budget, and the grammar comes after it",
  async (where) => {
    const server = where === "in process" ? undefined : await start(THINKER, 2048);
    onTestFinished(() => server?.close());
    const settings = { trials: 1, maxSteps: 1, maxTokens: 80, reasoningBudget: 10, threads: 1 };
    const model = server?.url ?? THINKER;
    const { folder } = await runMaze({ ...settings, model, guard: "constrained", out: scratch() });
    const [step] = readLines(folder, "steps.jsonl");
    expect(step.reply).toMatch(/^<think>\nObserve: [^<]{10,40}<\/think>\s*\S/);
    expect(step).toMatchObject({ calls: [{ reply: ` ${step.action}` }] });
  },
);

test("by the documented command, the bundled model plays through llama-server as in process", async () => {
  const server = await start(MAZE_MODEL, 4096);
  onTestFinished(() => server.close());
  const served = await runDocumented("llama-server", server.url, ["--trials", "3"]);
  const local = await runMaze({ trials: 3, out: scratch() });
  expect([story(served.folder), served.notices]).toEqual([story(local.folder), []]);
  const [{ params }] = (await (await fetch(`${server.url}/slots`)).json()) as any;
  expect(params).toMatchObject({ temperature: 0, top_k: 0, top_p: 1, min_p: 0, repeat_penalty: 1 });
});

test("a prompt past llama-server's context is refused, not cut", async () => {
  const server = await start(SMOL, 256);
  const run = runMaze({ model: server.url, out: scratch() }).finally(() => server.close());
  await expect(run).rejects.toThrow(/exceeds the available context/);
});
