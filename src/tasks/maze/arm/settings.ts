import { z } from "zod";
import { decimal, toggle, whole } from "../../../io/fields.ts";
import { setting, text } from "../../../io/flag-help.ts";
import { topic } from "../../../io/mqtt/settings.ts";
import { motionSettings } from "../../../robot/settings.ts";
import { seedSetting } from "../../../runs/settings.ts";

export { isTimed } from "../../../robot/settings.ts";

export const armSettings = {
  robot: setting(text().default("ur5e-sim"), {
    value: "file",
    text: "a robot file, a bundled name, or none for a bare grid",
    input: true,
  }),
  ...motionSettings,
  perception: setting(topic().optional(), {
    value: "topic",
    text: "an MQTT topic that gives the object, target and obstacles",
  }),
  perceptionMaxAge: setting(decimal(0.05, 600).default(1), {
    value: "seconds",
    text: "halt the arm when the last perception message is older than this",
  }),
};

export type ArmSettings = z.output<z.ZodObject<typeof armSettings>>;

const MAX_ERROR_SIZES = 50;
const errorSizes = z.preprocess(
  (given) =>
    [given].flat().flatMap((sizes) => (typeof sizes === "string" ? sizes.split(",") : sizes)),
  z.array(decimal(0, 100)).max(MAX_ERROR_SIZES, `takes at most ${MAX_ERROR_SIZES} sizes`),
);

export const toleranceSettings = z.strictObject({
  robot: setting(text().default("ur5e-mujoco"), {
    value: "file",
    text: "a maze robot file with any driver; nothing real moves",
  }),
  errorsMm: setting(errorSizes.default([2, 4, 6, 8, 10]), {
    value: "sizes",
    text: "the sizes of error to try, in millimetres",
    many: true,
  }),
  trials: setting(whole(1, 10_000).default(20), {
    value: "n",
    text: "how many mazes to play at each size of error",
  }),
  seed: seedSetting,
  json: setting(toggle().default(false), {
    text: "standard output is the curve and every fault as JSON",
  }),
});

export type ToleranceSettings = z.output<typeof toleranceSettings>;
