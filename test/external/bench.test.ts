/** Needs `test/external/install-models`. */
import { join } from "node:path";
import { expect, test } from "vitest";
import { benchTable } from "../../src/cli/bench/table.ts";
import { ROOT, readJson, scratchFile, soda } from "../support/files.ts";

const SERVER = join(ROOT, ".cache/llama.cpp/bin/llama-server");

const alone = { parallel: 1, processes: 1 };
const context = { ...alone, threads: 1, flashAttention: false };
const server = { ...alone, threads: 1, "flash-attn": "off", "cache-ram": 0, "spec-type": "none" };
const drafts = { "spec-type": "ngram-mod", "spec-ngram-mod-n-match": 4, "spec-ngram-mod-n-min": 1 };

/** Tuning would open some forty sides. These nine use both endpoints, drafts and processes. */
const TUNINGS = {
  soda: alone,
  sodaNoDrafts: { ...alone, draft: false },
  llamaServer: { ...server, endpoint: "chat" },
  chatSession: { ...context, lookup: 3 },
  limit: context,
  sodaBatch: { parallel: 2, processes: 2 },
  llamaServerSlots: { ...server, ...drafts, endpoint: "completion", parallel: 4, processes: 2 },
  chatSessions: { ...context, parallel: 2, contexts: 2 },
  limitBatch: { ...context, parallel: 2 },
};

test("soda bench replays chess through every side, and they write alike", async () => {
  const sides = Object.fromEntries(Object.entries(TUNINGS).map(([k, tuning]) => [k, { tuning }]));
  const flags =
    "--task chess --max-steps 3 --rounds 1 --trials 2 --serial-trials 1 --tuning-steps 1 --out result.json";
  const earlier = scratchFile("earlier.json", JSON.stringify({ sides }));
  const command = ["bench", "--llama-server", SERVER, "--tuning", earlier, ...flags.split(" ")];
  const { status, stdout, stderr, cwd } = await soda(command);
  expect(status, stderr).toBe(0);
  const result = readJson(cwd, "result.json");
  const { ratios, agreement, builds } = result;
  expect(agreement).toMatchObject({ rate: 1, of: 6 });
  for (const rival of ["LlamaServer", "ChatSession", "Limit"])
    for (const measure of ["stepLatency", "batch"])
      expect(ratios[`${measure}Vs${rival}`]).toBeGreaterThan(0);
  for (const [name, { steps, tuning }] of Object.entries<any>(result.sides))
    expect(steps, name).toBe(tuning.parallel > 1 ? 6 : 3);
  const { limit, soda: own } = result.sides;
  expect(limit.replyTokensPerStep).toBe(own.replyTokensPerStep);
  expect(limit.replyTokensPerStep).toBeGreaterThan(10);
  // This server is conda-forge's.
  expect(builds.areSame).toBe(false);
  expect(Object.keys(builds.inProcess.libraries)).toContain("libggml-base.so");
  expect(stdout).toMatch(/^\| The limit .*\n[\s\S]*The builds differ/m);
  expect(stdout).toContain("tuned in an earlier run");
  const tunedOn = (tuningSteps: number) =>
    benchTable({ ...result, settings: { ...result.settings, tuning: undefined, tuningSteps } });
  expect(tunedOn(7)).toContain("may favour SODA");
  expect(tunedOn(8)).not.toContain("may favour SODA");
});
