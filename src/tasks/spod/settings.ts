import { z } from "zod";
import { toggle, whole } from "../../io/fields.ts";
import { setting } from "../../io/flag-help.ts";
import { dataSettings } from "../../runs/data.ts";
import type { CommonSettings } from "../../runs/settings.ts";
import { CONTROL_CATEGORIES } from "../control/rules/names.ts";
import { categoryList } from "./categories.ts";
import { DIALOGUE_TURNS, SPOD_CATEGORIES } from "./rules/names.ts";

export const CATEGORIES = [...SPOD_CATEGORIES, ...CONTROL_CATEGORIES] as const;
export type Category = (typeof CATEGORIES)[number];

export const spodSettings = z.strictObject({
  tasks: setting(
    categoryList(SPOD_CATEGORIES, "; `soda control` runs the control tasks").optional(),
    {
      value: "names",
      text: `which tasks to score, from ${SPOD_CATEGORIES.join(",")} (default: all)`,
      many: true,
    },
  ),
  items: setting(whole(1, 100_000).default(100), {
    value: "n",
    text: "how many questions or dialogues to ask in each task",
  }),
});

export type SpodSettings = z.output<typeof spodSettings> & CommonSettings;

export const spodDataSettings = z.strictObject({
  tasks: setting(categoryList(CATEGORIES).optional(), {
    value: "names",
    text: `which tasks to write examples of, from ${CATEGORIES.join(",")} (default: all)`,
    many: true,
  }),
  turns: setting(whole(1, DIALOGUE_TURNS).default(DIALOGUE_TURNS), {
    value: "n",
    text: "the most turns that a dialogue's example holds",
  }),
  wholeDialogues: setting(toggle().default(false), {
    text: "run every dialogue to --turns, for a trainer that learns each of its replies",
  }),
  ...dataSettings,
  examples: setting(whole(1, 1e9).default(143_000), {
    value: "n",
    text: "how many examples to write, shared evenly among the tasks",
  }),
});
