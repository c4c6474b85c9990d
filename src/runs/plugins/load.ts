/** Finds, imports and identifies plug-ins. Only what a user or a program names is ever loaded. */

import { existsSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { resolve as resolveImport } from "import-meta-resolve";
import { z } from "zod";
import { InputError, inputErrorAt, messageOf } from "../../core/errors.ts";
import { fingerprint } from "../../core/random.ts";
import { parseFields } from "../../io/fields.ts";
import type { PluginInfo } from "../../records/format.ts";
import type { Plugin } from "./plugin.ts";
import { settleWithin } from "./watch.ts";

export interface Loaded {
  readonly plugin: Plugin;
  /** Missing for the built-in parts. */
  readonly info?: PluginInfo;
  /** Where another process can import it. A plug-in that was given as an object has none. */
  readonly file?: string;
}

const IMPORT_MS = 60_000;
const KINDS = ["policies", "bodies", "rigs", "models"] as const;

const code = z.custom((value) => typeof value === "function", "expected a function");
const name = z
  .string({ error: "expected a name" })
  .regex(/^[a-z][\w-]{0,63}$/i, "expected a name of letters, digits, - and _");
const driver = z.looseObject({ open: code }, { error: "expected an object with an open function" });
const named = (part: z.ZodType): z.ZodType =>
  z.record(name, part, { error: "expected an object, with a name for each" }).optional();

const task = z.looseObject({ name }).superRefine((given, context) => {
  const rules = [
    given.prepare ? [] : "start",
    "describe",
    "legalActions",
    "apply",
    "ending",
  ].flat();
  const needed = [
    ...(given.audit ? ["prepare"] : rules),
    ...(given.spell ? ["parse"] : []),
    ...(given.record ? ["restore"] : []),
  ];
  for (const key of needed)
    if (typeof given[key] !== "function")
      context.addIssue({ code: "custom", path: [key], message: "expected a function" });
  if (given.settings !== undefined && !Object(given.settings)["~standard"])
    context.addIssue({
      code: "custom",
      path: ["settings"],
      message: "expected a Standard Schema, such as Zod's or Valibot's",
    });
});

const pluginSchema = z.strictObject(
  {
    name: z.unknown().optional(),
    tasks: z.array(task, { error: "expected a list of tasks" }).optional(),
    policies: named(
      z.union([code, z.looseObject({ make: code })], { error: "expected a function" }),
    ),
    bodies: named(driver),
    rigs: named(driver),
    models: named(driver),
  },
  { error: "expected a default export like { tasks: [...] }" },
);

function checked(plugin: unknown, label: string): Plugin {
  parseFields(pluginSchema, plugin ?? null, {
    placeOf: (path) => ({ file: [label, path.join(".")].filter(Boolean).join(": ") }),
  });
  return plugin as Plugin;
}

/** A file, a folder with a main file, or a package as a file in the current folder would find it. */
function locate(specifier: string): string {
  try {
    const file = existsSync(specifier)
      ? createRequire(import.meta.url).resolve(resolve(specifier))
      : fileURLToPath(resolveImport(specifier, pathToFileURL("plug-in").href));
    if (statSync(file).isFile()) return file;
  } catch {
    // Node's own message is about modules and their parents, which says nothing here.
  }
  throw inputErrorAt(
    { file: specifier },
    "no such plug-in: it is neither a file nor an installed package",
  );
}

/** Of a file and all that it imports by a relative path. Packages that it imports do not count. */
async function hashOf(entry: string): Promise<string> {
  const { init, parse } = await import("es-module-lexer");
  await init();
  const files = new Set([entry]);
  const texts: string[] = [];
  for (const file of files) {
    const text = readFileSync(file, "utf8").replaceAll("\r\n", "\n");
    texts.push(text);
    if (!/\.m?[jt]s$/.test(file)) continue;
    for (const { specifier } of parse(text)[0]) {
      const imported = specifier?.startsWith(".") && resolve(dirname(file), specifier);
      if (imported && statSync(imported, { throwIfNoEntry: false })?.isFile()) files.add(imported);
    }
  }
  return fingerprint(texts);
}

async function fromFile(specifier: string): Promise<Loaded> {
  const file = locate(specifier);
  const label = `plug-in ${specifier}`;
  const load = async (): Promise<{ sha256: string; exported: unknown }> => {
    const { default: exported } = await import(pathToFileURL(file).href);
    return { sha256: await hashOf(file), exported };
  };
  const { sha256, exported } = await settleWithin(IMPORT_MS, load()).catch((error: unknown) => {
    throw new InputError(`${label}: cannot be loaded: ${messageOf(error)}`, { cause: error });
  });
  const info = { name: existsSync(specifier) ? basename(resolve(specifier)) : specifier, sha256 };
  return { plugin: checked(exported, label), info, file };
}

/** An object has no file, so each part is known by the text of its functions and its plain values. */
function fromObject(given: Plugin): Loaded[] {
  const plugin = checked(given, "plug-in");
  const loaded = (name: string, part: unknown, alone: Plugin): Loaded => {
    const members = typeof part === "function" ? [part] : Object.values(part as object);
    const texts = members.map((member) =>
      typeof member === "object" && !Array.isArray(member) ? "" : String(member),
    );
    return { plugin: alone, info: { name, sha256: fingerprint([name, texts]) } };
  };
  return [
    ...(plugin.tasks ?? []).map((one) => loaded(`tasks.${one.name}`, one, { tasks: [one] })),
    ...KINDS.flatMap((kind) =>
      Object.entries(plugin[kind] ?? {}).map(([key, part]) =>
        loaded(`${kind}.${key}`, part, { [kind]: { [key]: part } }),
      ),
    ),
  ];
}

/** Each is a file, a package's name, or a plug-in itself. */
export async function loadPlugins(plugins: readonly (string | Plugin)[]): Promise<Loaded[]> {
  const loaded: Loaded[] = [];
  for (const plugin of plugins)
    loaded.push(...(typeof plugin === "string" ? [await fromFile(plugin)] : fromObject(plugin)));
  return loaded;
}
