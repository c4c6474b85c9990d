import { z } from "zod";
import { toggle, whole } from "../../io/fields.ts";
import { setting, text } from "../../io/flag-help.ts";
import { mqttSettings } from "../../io/mqtt/settings.ts";
import { commonSettings } from "../../runs/settings.ts";
import { SAMPLE_MODEL } from "../../tasks/index.ts";

/** A task's own limit is lower, and is checked with its robot file. */
const MAX_SIDE = 10_000;

const metres = z.string().trim().min(1).pipe(z.coerce.number<string>().min(-2).max(2));
const corner = z.string().transform((spelled, context) => {
  const point = z.tuple([metres, metres, metres]).safeParse(spelled.split(",")).data;
  if (!point)
    context.addIssue({
      code: "custom",
      message: `expected x,y,z in metres, like -0.24,0.73,0, got ${JSON.stringify(spelled)}`,
    });
  return point ?? z.NEVER;
});

const cornerSetting = (
  cell: string,
): z.ZodType<[number, number, number] | undefined, string | undefined> =>
  setting(corner.optional(), {
    value: "x,y,z",
    text: `the fingertips' position on ${cell}, in place of teaching it`,
  });

export const calibrateSettings = z.strictObject({
  robot: setting(text().default("ur5e"), { value: "file", text: "the robot file to start from" }),
  rows: setting(whole(2, MAX_SIDE).optional(), {
    value: "n",
    text: "the table's rows (default: as in that file)",
  }),
  cols: setting(whole(2, MAX_SIDE).optional(), { value: "n", text: "the table's columns" }),
  topLeft: cornerSetting("cell (0,0)"),
  topRight: cornerSetting("the last cell of row 0"),
  bottomLeft: cornerSetting("the last cell of column 0"),
  out: setting(text().default("robot.yaml"), { value: "file", text: "the new robot file" }),
});

export type CalibrateSettings = z.output<typeof calibrateSettings>;

const { mqtt, mqttCa, mqttCert, mqttKey } = mqttSettings;

export const doctorSettings = z.strictObject({
  model: setting(text().default(SAMPLE_MODEL), { value: "model", text: "the model to load" }),
  device: commonSettings.device,
  robot: setting(text().default("ur5e-sim"), {
    value: "file",
    text: "the robot to check; nothing moves",
  }),
  resetGripper: setting(toggle().default(false), {
    text: "clear a gripper's fault by activating it again; its fingers sweep, and drop what they hold",
  }),
  mqtt,
  mqttCa,
  mqttCert,
  mqttKey,
});

export type DoctorSettings = z.output<typeof doctorSettings>;
