/** A task's own settings together with the shared ones that apply to it. */

import { z } from "zod";
import { InputError } from "../../core/errors.ts";
import { type Origin, parseFields } from "../../io/fields.ts";
import { setting, text } from "../../io/flag-help.ts";
import {
  type Field,
  type Fields,
  fieldsOf,
  type Parsed,
  parseSettings,
} from "../../io/standard-schema.ts";
import { type CommonSettings, commonSettings, loopSettings, storable } from "../settings.ts";
import { type AnyTask, isStudy } from "./task.ts";

type Values = Readonly<Record<string, unknown>>;

const COMMON = z.object(commonSettings);
const COMMON_FIELDS = fieldsOf(COMMON).byKey;

function isOffered(task: AnyTask, key: string): boolean {
  if (!Object.hasOwn(loopSettings, key)) return true;
  return !isStudy(task) && (key !== "maxVisits" || task.loopKey !== undefined);
}

export function ownFields(task: AnyTask): Fields {
  const { byKey, isOpen } = fieldsOf(task.settings);
  const clash = [...byKey.keys()].find(
    (key) => COMMON_FIELDS.has(key) || /^(json|plugin|verbose|help|version|command)$/.test(key),
  );
  if (clash !== undefined)
    throw new InputError(
      `task ${task.name}: every run has a setting named ${clash}; call the task's own something else`,
    );
  const inputs = (task.inputs ?? []).map((key): [string, Field] => [
    key,
    { text: "", ...byKey.get(key), value: "file", input: true },
  ]);
  return { byKey: new Map([...byKey, ...inputs]), isOpen };
}

export function taskFields(task: AnyTask): Fields {
  const { byKey, isOpen } = ownFields(task);
  const defaults: Values = task.defaults ?? {};
  const shared = [...COMMON_FIELDS]
    .filter(([key]) => isOffered(task, key))
    .map(([key, field]): [string, Field] => [
      key,
      { ...field, fallback: defaults[key] ?? field.fallback },
    ]);
  return { byKey: new Map([...byKey, ...shared]), isOpen };
}

const pick = (values: Values, isWanted: (key: string) => boolean): Values =>
  Object.fromEntries(
    Object.entries(values).filter(([key, value]) => value !== undefined && isWanted(key)),
  );

function refuseUnknown(given: Values, known: Iterable<string>, origin: Origin): void {
  const shape = Object.fromEntries([...known].map((key) => [key, z.unknown().optional()]));
  parseFields(z.strictObject(shape), given, origin);
}

export async function parseOwnSettings(
  task: AnyTask,
  given: Values,
  origin: Origin,
): Promise<Parsed> {
  return task.settings ? parseSettings(task.settings, given, origin) : { values: {}, storable: {} };
}

export interface TaskSettings {
  readonly settings: CommonSettings;
  /** What `run.json` keeps, which gives the same settings when it is read again. */
  readonly storable: Values;
  /** `parallel` was given as `auto`, and stands at 1 until it is worked out. */
  readonly fillsDevice: boolean;
}

/** `model` is left as it was given, since only a run that uses one takes the task's default. */
export async function parseTaskSettings(
  task: AnyTask,
  written: Values,
  origin: Origin,
): Promise<TaskSettings> {
  const { byKey, isOpen } = taskFields(task);
  const given = pick(written, () => true);
  if (!isOpen) refuseUnknown(given, byKey.keys(), origin);
  const isCommon = (key: string): boolean => COMMON_FIELDS.has(key);
  const parsed = parseFields(
    COMMON,
    { ...task.defaults, model: undefined, ...pick(given, isCommon) },
    origin,
  );
  const common = { ...parsed, parallel: parsed.parallel === "auto" ? 1 : parsed.parallel };
  const count = task.countedBy && common.episodes && { [task.countedBy]: common.episodes };
  const own = await parseOwnSettings(
    task,
    { ...count, ...pick(given, (key) => !isCommon(key)) },
    origin,
  );
  if (isOpen) refuseUnknown(given, [...byKey.keys(), ...Object.keys(own.values)], origin);
  return {
    settings: { ...own.values, ...common },
    storable: { ...own.storable, ...pick(storable(common), (key) => byKey.has(key)) },
    fillsDevice: parsed.parallel === "auto",
  };
}

/** The settings that each machine has for itself, such as the path of an engine. */
export function localFlags(tasks: Iterable<AnyTask>): Record<never, never> {
  const fields = [...tasks].flatMap((task) =>
    [...ownFields(task).byKey].filter(([, { local }]) => local),
  );
  return Object.fromEntries(fields.map(([key, field]) => [key, setting(text().optional(), field)]));
}
