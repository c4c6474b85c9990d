import { z } from "zod";
import { whole } from "../../io/fields.ts";
import { setting, text } from "../../io/flag-help.ts";
import { type CommonSettings, MAX_EPISODES } from "../../runs/settings.ts";
import { someNames } from "../spod/categories.ts";

export const spaceSettings = z.strictObject({
  folder: setting(text(), {
    value: "folder",
    text: "your copy of SPACE, or the folder or qas.json of one task",
    input: true,
  }),
  tasks: setting(someNames().optional(), {
    value: "names",
    text: "some of its tasks, parted by commas (default: all)",
    many: "repeated",
  }),
  items: setting(whole(1, MAX_EPISODES).optional(), {
    value: "n",
    text: "only the first text questions of each task, each in all its rotations (default: all)",
  }),
});

export type SpaceSettings = z.output<typeof spaceSettings> & CommonSettings;
