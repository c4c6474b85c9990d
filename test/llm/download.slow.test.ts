import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { MAZE_MODEL, scratch, soda } from "../support/files.ts";
import { serve } from "../support/http.ts";

test("an hf: model is downloaded once, into the chosen cache", async () => {
  const bytes = readFileSync(MAZE_MODEL);
  let requests = 0;
  const hub = await serve(({ url }, response) => {
    requests += 1;
    if (!url?.startsWith("/lab/maze/resolve/main/m.gguf")) response.writeHead(404).end();
    else response.writeHead(200, { "content-length": bytes.length }).end(bytes);
  });
  const cache = scratch();
  const run = (uri: string) =>
    soda(["maze", "--trials", "1", "--json", "--model", uri, "--model-cache", cache], scratch(), {
      HF_ENDPOINT: hub,
      MODEL_ENDPOINT: hub,
    });
  const first = await run("hf:lab/maze/m.gguf");
  expect(first.stderr).toContain("2/2 MB of the model downloaded");
  expect(JSON.parse(first.stdout).successRate).toBe(1);
  expect(readdirSync(cache)).toHaveLength(1);
  const before = requests;
  expect([(await run("hf:lab/maze/m.gguf")).status, requests]).toEqual([0, before]);
  expect(await run("hf:lab/maze/other.gguf")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("hf:lab/maze/other.gguf: cannot be fetched"),
  });
});
