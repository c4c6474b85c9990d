import { z } from "zod";
import { setting, text } from "../../io/flag-help.ts";
import { commonSettings, queueUrl } from "../settings.ts";

const { device, threads, parallel, draftModel, modelCache } = commonSettings;

export const workerSettings = z.strictObject({
  queue: setting(queueUrl(), {
    value: "url",
    text: "the Redis to serve; a password goes in SODA_REDIS_PASSWORD",
  }),
  model: setting(text().optional(), {
    value: "model",
    text: "this machine's copy of the model (default: the bundled one or file that the run names)",
  }),
  device,
  threads,
  parallel,
  draftModel,
  modelCache,
});

export type WorkerSettings = z.output<typeof workerSettings>;
