import { existsSync, readdirSync } from "node:fs";
import { dirname, extname, isAbsolute, join } from "node:path";
import { inputErrorAt } from "../core/errors.ts";
import { type Document, readDocument } from "../io/document.ts";
import { canonicalKey } from "../io/fields.ts";
import { type Format, readAs } from "../io/kinds.ts";
import { packagePath } from "../io/package.ts";
import type { Registry } from "./plugins/registry.ts";
import { taskFields } from "./plugins/settings.ts";
import type { AnyTask } from "./plugins/task.ts";
import type { Launch } from "./prepare.ts";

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
  if (typeof value !== "string" || isAbsolute(value) || /^[a-z][a-z\d+-]+:|\n/i.test(value))
    return value;
  // A scoped package has a slash in its name.
  if (/^@[\w-]+\//.test(value)) return value;
  const isPath = /[\\/]/.test(value) || extname(value) !== "" || existsSync(join(folder, value));
  return isPath ? join(folder, value) : value;
}

/** The settings, with their input paths taken from `folder`. */
export function withInputsFrom(
  folder: string,
  task: AnyTask,
  settings: object,
): Record<string, unknown> {
  const { byKey } = taskFields(task);
  return Object.fromEntries(
    Object.entries(settings).map(([key, value]) => [
      key,
      byKey.get(key)?.input ? besideFile(value, folder) : value,
    ]),
  );
}

/** What a launch file says before its task is known. */
const HEAD_KEYS = ["command", "task", "plugin", "plugins"];

const LAUNCH_FILE: Format = {
  expected: "a launch file: YAML or JSON with a `command` key",
  kinds: ["a launch file"],
};

const pluginsIn = ({ plugin, plugins }: Record<string, unknown>): unknown[] =>
  [plugin ?? [], plugins ?? []].flat().filter((one) => one !== "");

function taskIn({ data, placeOf }: Document, registry: Registry): AnyTask {
  const { command, task: named = command } = data as Record<string, unknown>;
  const words = String(named).trim().toLowerCase();
  const tasks = [...registry.tasks.values()];
  const task = tasks.find(({ name, command: typed }) =>
    [name.toLowerCase(), typed, `run ${name.toLowerCase()}`].includes(words),
  );
  if (task) return task;
  const found = named === undefined ? "it is missing" : `got ${JSON.stringify(named)}`;
  throw inputErrorAt(
    placeOf(["command"]),
    `command: expected one of ${[...registry.tasks.keys()].join(", ")}, but ${found}`,
  );
}

export interface LaunchFile extends Launch {
  /** With the plug-ins that the file names. */
  readonly registry: Registry;
}

/** An override replaces the file's value; null or empty text restores the default. */
export async function readLaunch(
  name: string,
  { plugin, ...overrides }: Readonly<Record<string, unknown>>,
  known: Registry,
): Promise<LaunchFile> {
  const file = locate(name);
  const head = readAs(file, LAUNCH_FILE, () =>
    readDocument(file, (path) => (path.length === 0 ? HEAD_KEYS : [])),
  );
  const named = besideFile(
    pluginsIn(head.data as Record<string, unknown>),
    dirname(file),
  ) as unknown[];
  const registry = await known.with([...named, ...pluginsIn({ plugin })].map(String));
  const task = readAs(file, LAUNCH_FILE, () => taskIn(head, registry));
  const keys = [...taskFields(task).byKey.keys()];
  const document = readDocument(file, (path) => (path.length === 0 ? [...HEAD_KEYS, ...keys] : []));
  const written = Object.entries(document.data as object).filter(
    ([key]) => !HEAD_KEYS.includes(key),
  );
  const settings = new Map(
    Object.entries(withInputsFrom(dirname(file), task, Object.fromEntries(written))),
  );
  const overridden = new Map<PropertyKey | undefined, string>();
  for (const [key, value] of Object.entries(overrides)) {
    if (value === undefined) continue;
    const canonical = canonicalKey(key, keys);
    settings.set(canonical, value);
    overridden.set(canonical, key);
  }
  const given = [...settings].filter(
    ([key, value]) => !keys.includes(key) || (value !== null && value !== ""),
  );
  return {
    registry,
    task,
    settings: Object.fromEntries(given),
    origin: {
      placeOf(path) {
        const key = overridden.get(path[0]);
        return key === undefined ? document.placeOf(path) : { file: `${file}, override ${key}` };
      },
    },
  };
}
