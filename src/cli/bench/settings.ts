import { z } from "zod";
import { oneOf, toggle, whole } from "../../io/fields.ts";
import { setting, text } from "../../io/flag-help.ts";
import { commonSettings } from "../../runs/settings.ts";
import { BENCH_TASKS, SAMPLE_TASK } from "../../tasks/index.ts";

const TASKS = Object.keys(BENCH_TASKS) as [string, ...string[]];

export const benchSettings = z
  .strictObject({
    task: setting(oneOf(TASKS).default(SAMPLE_TASK), {
      value: "name",
      text: `whose episodes are replayed: ${TASKS.join(" or ")}`,
    }),
    model: setting(text().optional(), {
      value: "model",
      text: "a bundled name, a .gguf file or an hf: URI (default: the task's bundled model)",
    }),
    draftModel: setting(text().optional(), {
      value: "model",
      text: "a smaller model that guesses tokens, for SODA and for any baseline that gains by it",
    }),
    llamaServer: setting(text().optional(), {
      value: "path",
      text: "the server to compare with (default: llama-server, on the PATH)",
    }),
    buildServer: setting(toggle().default(false), {
      text: "compare with a llama-server on SODA's own libraries, which is compiled the first time",
    }),
    rounds: setting(whole(1, 1000).default(5), { value: "n", text: "turns that each side gets" }),
    trials: setting(whole(1, 10_000).default(32), {
      value: "n",
      text: "fresh episodes in each round",
    }),
    serialTrials: setting(whole(1, 10_000).optional(), {
      value: "n",
      text: "how many of those the sides with one episode in flight play (default: all)",
    }),
    maxSteps: setting(whole(1, 1_000_000).optional(), {
      value: "n",
      text: "replay only this many steps of each episode (default: all)",
    }),
    parallel: setting(whole(2, 256).default(16), { value: "n", text: "most episodes in flight" }),
    maxTokens: setting(whole(1, 131_072).default(256), {
      value: "n",
      text: "the most tokens in a reply",
    }),
    tuningSteps: setting(whole(1, 10_000).default(48), {
      value: "n",
      text: "steps on which each setting is timed while a side is tuned",
    }),
    tuning: setting(text().optional(), {
      value: "file",
      text: "take each side's settings from an earlier result, and tune nothing",
    }),
    out: setting(text().optional(), { value: "file", text: "also save the result, as JSON" }),
    device: commonSettings.device,
    seed: commonSettings.seed,
  })
  .refine(({ buildServer, llamaServer }) => !buildServer || llamaServer === undefined, {
    path: ["llamaServer"],
    message: "give it or --build-server, not both",
  });

export type BenchSettings = z.output<typeof benchSettings>;
