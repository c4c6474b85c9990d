/** Settings that every run shares. Flags, launch files and the library all go through these. */

import { z } from "zod";
import { decimal, oneOf, toggle, whole } from "../io/fields.ts";
import { setting, text } from "../io/flag-help.ts";
import { mqttSettings, withoutSecrets } from "../io/mqtt/settings.ts";
import { modelSettings } from "../llm/settings.ts";

export const seedSetting = setting(whole(0, Number.MAX_SAFE_INTEGER).default(0), {
  value: "n",
  text: "the seed of every random choice",
});

export const MAX_EPISODES = 10_000_000;
const DAY_S = 86_400;

/** A refinement's message never repeats the value, which here may hold a password. */
export const queueUrl = (): z.ZodString =>
  text().refine(
    (url) => URL.canParse(url) && /^rediss?:\/\/./.test(url),
    "expected a URL like redis://host:6379",
  );

/** Only a task of rules has these: they are about the loop that asks for an action and judges it. */
export const loopSettings = {
  guard: setting(oneOf(["strict", "retry", "constrained"]).default("strict"), {
    value: "name",
    text: "what follows an illegal answer: strict, retry or constrained",
  }),
  retries: setting(whole(1, 20).default(2), {
    value: "n",
    text: "how many more tries a step gets under the retry guard",
  }),
  prompts: setting(text().optional(), {
    value: "file",
    text: "replace the prompts: YAML or JSON, or a system prompt as text",
    input: true,
  }),
  body: setting(text().optional(), {
    value: "name",
    text: "a plug-in's body, which carries out each action",
  }),
  maxSteps: setting(whole(1, 1_000_000).optional(), {
    value: "n",
    text: "the most steps in an episode (default: the task's own)",
  }),
  maxVisits: setting(whole(2, 1_000_000).default(3), {
    value: "n",
    text: "end an episode that reaches the same state this often",
  }),
  episodeTimeout: setting(decimal(0.001, 7 * DAY_S).default(DAY_S), {
    value: "seconds",
    text: "the time allowed for one episode",
  }),
};

export const commonSettings = {
  episodes: setting(whole(1, MAX_EPISODES).optional(), {
    value: "n",
    text: "how many episodes to play, as --trials or --games also says (default: the task's own number)",
  }),
  policy: setting(text().default("model"), {
    value: "name",
    text: "who decides: model, chain (the model, one stage at a time), solver, random, or a plug-in's policy",
  }),
  ...loopSettings,
  ...modelSettings,
  seed: seedSetting,
  parallel: setting(
    z
      .union([whole(1, 256), oneOf(["auto"])], {
        error: "expected a whole number from 1 to 256, or auto",
      })
      .default(1),
    { value: "n", text: "episodes in flight, or auto for as many as fill the device" },
  ),
  processes: setting(whole(1, 256).default(1), {
    value: "n",
    text: "play in this many processes, each with --parallel episodes in flight and one thread",
  }),
  stepTimeout: setting(decimal(0.001, DAY_S).default(600), {
    value: "seconds",
    text: "the time allowed for one decision",
  }),
  pluginTimeout: setting(decimal(0, DAY_S).default(10), {
    value: "seconds",
    text: "how long one call of a plug-in may block the process; 0 is no limit, and is faster",
  }),
  out: setting(text().optional(), {
    value: "folder",
    text: "the run folder, which must not already hold a run (default: a new one under runs/)",
  }),
  queue: setting(queueUrl().optional(), {
    value: "url",
    text: "hand episodes to `soda worker` processes through this Redis, like redis://host:6379",
  }),
  watch: setting(toggle().default(false), {
    text: "show the run on a live page, with a stop button",
  }),
  watchPort: setting(whole(0, 65_535).default(0), {
    value: "n",
    text: "the live page's port; 0 takes a free one",
  }),
  ...mqttSettings,
};

/** A task never sees `parallel: auto`, only the number that it comes to. */
export type CommonSettings = Omit<z.output<z.ZodObject<typeof commonSettings>>, "parallel"> & {
  parallel: number;
};

/** Checked settings, without the credentials that their URLs may hold. */
export function storable<Settings extends { mqtt?: unknown; queue?: unknown }>(
  settings: Settings,
): Settings {
  const clean = (url: unknown): unknown => (typeof url === "string" ? withoutSecrets(url) : url);
  return { ...settings, mqtt: clean(settings.mqtt), queue: clean(settings.queue) };
}
