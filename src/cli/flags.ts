import type { StandardSchemaV1 } from "@standard-schema/spec";
import { type Command, Option } from "commander";
import { InputError } from "../core/errors.ts";
import { canonicalKey, kebabCase, type Origin } from "../io/fields.ts";
import { type Field, type Fields, fieldsOf } from "../io/standard-schema.ts";

export type Flags = Record<string, unknown>;

export const FROM_FLAGS: Origin = {
  placeOf: ([key]) => ({ file: key === undefined ? "flags" : `--${kebabCase(String(key))}` }),
};

export const collect = (value: string, earlier: string[] | undefined): string[] => [
  ...(earlier ?? []),
  value,
];

function optionOf(key: string, { value, many, text, fallback }: Field): Option {
  if (value === undefined)
    return new Option(`--${fallback === true ? "no-" : ""}${kebabCase(key)}`, text);
  const shown =
    typeof fallback === "string" || typeof fallback === "number"
      ? fallback
      : JSON.stringify(fallback);
  const help =
    shown === undefined ? text : `${text.replace(/ \(default: .*\)$/, "")} (default: ${shown})`;
  const option = new Option(
    `--${kebabCase(key)} <${value}${many === true ? "..." : ""}>`,
    help.trim(),
  );
  return many === "repeated" ? option.argParser(collect) : option;
}

/** One flag per setting. Values stay text here: the schema reads them and supplies defaults. */
export function addFlags(
  command: Command,
  settings: StandardSchemaV1 | Fields,
  argument?: string,
): Command {
  const { byKey, isOpen } = "byKey" in settings ? settings : fieldsOf(settings);
  for (const [key, field] of byKey) {
    if (key === argument) command.argument(`<${key}>`, field.text);
    else command.addOption(optionOf(key, field));
  }
  return command.allowUnknownOption(isOpen).allowExcessArguments(isOpen);
}

/** What was typed, under the settings' own keys. A flag that the schema could not list is among it. */
export function givenTo(command: Command, { byKey }: Fields, argument?: string): Flags {
  // A --no- flag is true unless it is given, which must not replace a default.
  const typed = Object.entries(command.opts()).filter(
    ([key]) => command.getOptionValueSource(key) !== "default",
  );
  const rest = command.args.slice(argument === undefined ? 0 : 1);
  if (argument !== undefined) typed.push([argument, command.args[0]]);
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [, flag, attached] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (flag === undefined) throw new InputError(`${word}: expected a flag`);
    const value = attached ?? (rest[0]?.startsWith("--") === false ? rest.shift() : true);
    typed.push([new Option(`--${flag}`).attributeName(), value]);
  }
  return Object.fromEntries(
    typed.map(([key, value]) => [canonicalKey(key, [...byKey.keys()]), value]),
  );
}
