import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { expect } from "vitest";
import { ROOT, readJson } from "../support/files.ts";

const SCRIPT = `
cp ../node_modules/soda-runtime/examples/hanoi.js .
soda train hanoi --plugin hanoi.js --disks 2 --steps 120 --set train.rows=4 --out 'my run' --json >trained.json
eval "$(node -p 'require("./trained.json").command') --episodes 6 --max-tokens 60 --json" >played.json
soda convert 'my run' --weights q8_0 --out small.gguf --json >converted.json
soda run hanoi --plugin hanoi.js --disks 2 --model small.gguf --episodes 1 --max-tokens 60 --out again
`;

async function closedPort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/**
 * Trains, plays and converts in an installed `project`, in other processes. The function that it
 * gives waits for them and checks. The packages come from PyPI, or from uv's cache of it.
 */
export async function startTraining(project: string) {
  const installed = join(project, "node_modules/soda-runtime/models");
  const shipped = readdirSync(installed, { recursive: true });
  expect(shipped.join("\n")).not.toMatch(/tests|venv|cache|\bout\b/);
  const cwd = join(project, "training");
  mkdirSync(cwd);
  const env = {
    ...process.env,
    PATH: join(project, "node_modules/.bin") + delimiter + process.env.PATH,
    OMP_NUM_THREADS: "1",
    SODA_PYTHON: "",
    SODA_TRAINER_CACHE: join(ROOT, ".cache/trainer"),
    SODA_TORCH_INDEX: `http://127.0.0.1:${await closedPort()}`,
  };
  const running = promisify(execFile)("sh", ["-ec", SCRIPT], { cwd, env });
  return async () => {
    expect((await running).stderr).toMatch(/^100%, step 120, loss /m);
    expect(readJson(cwd, "trained.json")).toMatchObject({ model: "my run/hanoi.gguf" });
    expect(readJson(cwd, "played.json").successRate).toBeGreaterThan(0.5);
    expect(readJson(cwd, "converted.json").bytes).toBeLessThan(readJson(cwd, "trained.json").bytes);
    expect(readJson(cwd, "again/run.json").model.trainedFor.world).toBe("hanoi");
    expect(existsSync(join(cwd, "my run/run.lock"))).toBe(false);
    expect(readdirSync(installed, { recursive: true })).toEqual(shipped);
  };
}
