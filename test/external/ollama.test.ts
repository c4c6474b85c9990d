/** Needs `test/external/install-models`. */
import { execFile, spawn } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { freePort } from "../../src/cli/bench/llama-server.ts";
import { runMaze } from "../../src/index.ts";
import { runDocumented } from "../llm/server/mock.ts";
import { MAZE_MODEL, ROOT, readLines, scratch, scratchFile, story } from "../support/files.ts";

const OLLAMA = join(ROOT, ".cache/ollama/bin/ollama");
const SMOL = join(ROOT, ".cache/SmolLM2-135M-Instruct.gguf");

/** A private Ollama that serves one file, under the name in the documented command. Gives its URL. */
async function ollama(file: string, context: number, parameters = "") {
  const host = `127.0.0.1:${await freePort()}`;
  const env = { HOME: scratch(), OLLAMA_HOST: host, OLLAMA_NO_CLOUD: "1" };
  const server = spawn(OLLAMA, ["serve"], { env, stdio: "ignore", detached: true });
  // The whole group, since the model runs in a process of its own.
  onTestFinished(() => void process.kill(-server.pid!, "SIGKILL"));
  await vi.waitFor(() => fetch(`http://${host}`), { timeout: 30_000 });
  const recipe = `FROM ${file}\nPARAMETER num_thread 1\nPARAMETER num_ctx ${context}\n${parameters}`;
  await promisify(execFile)(
    OLLAMA,
    ["create", "qwen3:4b", "-f", scratchFile("Modelfile", recipe)],
    {
      env,
    },
  );
  return `http://${host}`;
}

test("by the documented command, the bundled model plays through Ollama as it does in process", async () => {
  const origin = await ollama(MAZE_MODEL, 512, "PARAMETER repeat_penalty 1\n");
  const served = await runDocumented("Ollama", origin, ["--trials", "3", "--max-tokens", "100"]);
  const local = await runMaze({ trials: 3, maxTokens: 100, out: scratch() });
  expect([story(served.folder), served.notices]).toEqual([story(local.folder), []]);
});

test("the constrained guard gets a legal action from Ollama", async () => {
  const settings = { trials: 1, maxSteps: 1, maxTokens: 80, guard: "constrained" } as const;
  const { folder, notices } = await runMaze({
    ...settings,
    model: await ollama(SMOL, 1024),
    out: scratch(),
  });
  expect(notices).toEqual([expect.stringContaining("PARAMETER repeat_penalty 1")]);
  expect(readLines(folder, "steps.jsonl")).toMatchObject([
    { firstRejection: expect.anything(), action: expect.stringMatching(/^move/) },
  ]);
});

test.each([400, 512])(
  "a context of %i, in which Ollama would drop turns, is refused",
  async (context) => {
    const run = runMaze({ maxTokens: 80, model: await ollama(SMOL, context), out: scratch() });
    await expect(run).rejects.toThrow(/cuts .* larger context/);
  },
);
