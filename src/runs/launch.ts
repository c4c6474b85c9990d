import { existsSync, readdirSync } from "node:fs";
import { dirname, extname, isAbsolute, join } from "node:path";
import { inputErrorAt } from "../core/errors.ts";
import { readDocument } from "../io/document.ts";
import { canonicalKey, knownKeys, type Origin } from "../io/fields.ts";
import { settingHelp } from "../io/flag-help.ts";
import { packagePath } from "../io/package.ts";
import type { Command } from "../tasks/command.ts";
import { COMMANDS } from "../tasks/registry.ts";

export interface Launch {
  readonly command: Command;
  readonly settings: Readonly<Record<string, unknown>>;
  readonly origin: Origin;
}

/** A path, or the name of a ready file that ships in `launch/`. */
function locate(file: string): string {
  if (existsSync(file)) return file;
  const ready = readdirSync(packagePath("launch")).filter((name) => name.endsWith(".yaml"));
  const found = ready.find(
    (name) => [name, `launch/${name}`].includes(file) || name === `${file}.yaml`,
  );
  if (found) return packagePath(`launch/${found}`);
  throw inputErrorAt({ file }, `no such launch file; the ready ones are ${ready.join(", ")}`);
}

/** A bare word that names nothing beside the file is a bundled name, and stays as it is. */
function besideFile(value: unknown, folder: string): unknown {
  if (Array.isArray(value)) return value.map((item) => besideFile(item, folder));
  if (typeof value !== "string" || isAbsolute(value) || /^[a-z]{2,}:/i.test(value)) return value;
  const isPath = /[\\/]/.test(value) || extname(value) !== "" || existsSync(join(folder, value));
  return isPath ? join(folder, value) : value;
}

/** The settings, with their input paths taken from `folder`. */
export function withInputsFrom(
  folder: string,
  { schema }: Command,
  settings: object,
): Map<string, unknown> {
  const isInput = (key: string): boolean =>
    Object.hasOwn(schema.shape, key) && settingHelp.get(schema.shape[key])?.input === true;
  return new Map(
    Object.entries(settings).map(([key, value]) => [
      key,
      isInput(key) ? besideFile(value, folder) : value,
    ]),
  );
}

/** An override replaces the file's value; null or empty text restores the default. */
export function readLaunch(name: string, overrides: Readonly<Record<string, unknown>>): Launch {
  const file = locate(name);
  const document = readDocument(file, (path) => [
    "command",
    ...[...COMMANDS.values()].flatMap(({ schema }) => knownKeys(schema, path)),
  ]);
  const { command: commandName, ...written } = document.data as Record<string, unknown>;
  const command = COMMANDS.get(String(commandName).trim().toLowerCase());
  if (!command) {
    const found =
      commandName === undefined ? "it is missing" : `got ${JSON.stringify(commandName)}`;
    throw inputErrorAt(
      document.placeOf(["command"]),
      `command: expected one of ${[...COMMANDS.keys()].join(", ")}, but ${found}`,
    );
  }
  const { shape } = command.schema;
  const isKnown = (key: string): boolean => Object.hasOwn(shape, key);
  const settings = withInputsFrom(dirname(file), command, written);
  const overridden = new Map<PropertyKey | undefined, string>();
  for (const [key, value] of Object.entries(overrides)) {
    if (value === undefined) continue;
    const known = canonicalKey(key, Object.keys(shape));
    settings.set(known, value);
    overridden.set(known, key);
  }
  const given = [...settings].filter(
    ([key, value]) => !isKnown(key) || (value !== null && value !== ""),
  );
  return {
    command,
    settings: Object.fromEntries(given),
    origin: {
      placeOf(path) {
        const key = overridden.get(path[0]);
        return key === undefined ? document.placeOf(path) : { file: `${file}, override ${key}` };
      },
    },
  };
}
