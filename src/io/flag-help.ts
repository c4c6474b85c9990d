import { z } from "zod";

export interface SettingHelp {
  /** The value's name in `--help`. Without one, the flag is a switch. */
  readonly value?: string;
  readonly text: string;
  /** In a launch file, the value is a path from that file's folder. */
  readonly input?: boolean;
  /** It takes a list: several values after one flag or, if `repeated`, one value each time. */
  readonly many?: boolean | "repeated";
  /** Each machine has its own, so a queue's worker takes it from its flags and never from the run. */
  readonly local?: boolean;
}

export const settingHelp = z.registry<SettingHelp>();

export function setting<Schema extends z.ZodType>(schema: Schema, help: SettingHelp): Schema {
  settingHelp.add(schema, help);
  return schema;
}

export const text = (): z.ZodString => z.string({ error: "expected text" }).min(1, "is empty");
