import type { z } from "zod";
import { decimal, toggle } from "../../../io/fields.ts";
import { setting, text } from "../../../io/flag-help.ts";
import { topic } from "../../../io/mqtt/settings.ts";

export const REAL_ARM_SPEED = 0.25;

export const armSettings = {
  robot: setting(text().default("ur5e-sim"), {
    value: "file",
    text: "a robot file, a bundled name, or none for a bare grid",
    input: true,
  }),
  realTime: setting(toggle().default(false), { text: "simulated motions take their real time" }),
  speed: setting(decimal(0.01, 1).optional(), {
    value: "share",
    text: `of the robot file's speeds (default: ${REAL_ARM_SPEED} for a real arm, else 1)`,
  }),
  dryRun: setting(toggle().default(false), {
    text: "plan and print every motion, and move nothing",
  }),
  thinkAhead: setting(toggle().default(true), {
    text: "wait for each motion to end before deciding",
  }),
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

/** Whether motion takes real time. */
export function isTimed(
  { realTime, dryRun }: ArmSettings,
  robot: { readonly ros?: object | undefined } | null | undefined,
): boolean {
  return realTime || (robot?.ros !== undefined && !dryRun);
}
