import type { z } from "zod";
import { decimal } from "../../../io/fields.ts";
import { setting, text } from "../../../io/flag-help.ts";
import { topic } from "../../../io/mqtt/settings.ts";
import { motionSettings } from "../../../robot/settings.ts";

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
    text: "an older world state halts the arm",
  }),
};

export type ArmSettings = z.output<z.ZodObject<typeof armSettings>>;
