import { type Command, Option } from "commander";
import { z } from "zod";
import { kebabCase, type Origin } from "../io/fields.ts";
import { settingHelp } from "../io/flag-help.ts";
import type { SettingsSchema } from "../tasks/command.ts";

export type Flags = Record<string, unknown>;

export const FROM_FLAGS: Origin = { placeOf: ([key]) => ({ file: `--${kebabCase(String(key))}` }) };

/** One flag per setting. Values stay text here: the schema reads them and supplies defaults. */
export function addFlags(command: Command, schema: SettingsSchema): Command {
  for (const [key, field] of Object.entries<z.ZodType>(schema.shape)) {
    const { value, many, text = "" } = settingHelp.get(field) ?? {};
    const argument = value === undefined ? "" : ` <${value}${many ? "..." : ""}>`;
    const fallback =
      value && field instanceof z.ZodDefault ? ` (default: ${String(field.def.defaultValue)})` : "";
    const isOn = field instanceof z.ZodDefault && field.def.defaultValue === true;
    command.addOption(
      new Option(`--${isOn ? "no-" : ""}${kebabCase(key)}${argument}`, text + fallback),
    );
  }
  return command;
}
