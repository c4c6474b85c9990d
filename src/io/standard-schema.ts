/** Settings from any Standard Schema: which flags they make, and how their values are read. */

import { isDeepStrictEqual } from "node:util";
import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { z } from "zod";
import { at, inputErrorAt } from "../core/errors.ts";
import { type Origin, parseFields } from "./fields.ts";
import { type SettingHelp, settingHelp } from "./flag-help.ts";

export interface Field extends SettingHelp {
  readonly fallback?: unknown;
}

export interface Fields {
  readonly byKey: ReadonlyMap<string, Field>;
  /** The schema cannot list its keys, so it may take others too. */
  readonly isOpen: boolean;
}

type Values = Readonly<Record<string, unknown>>;

interface Property {
  readonly type?: unknown;
  readonly description?: string | undefined;
  readonly default?: unknown;
}

const pathOf = ({ path = [] }: StandardSchemaV1.Issue): PropertyKey[] =>
  path.map((part) => (typeof part === "object" ? part.key : part));

function fieldOf({ type, description = "", default: fallback }: Property): Field {
  if (type === "boolean") return { text: description, fallback };
  const value = type === "integer" || type === "number" ? "n" : "value";
  return { text: description, fallback, value, many: type === "array" };
}

function propertiesOf(schema: StandardSchemaV1): Record<string, Property> | undefined {
  const { jsonSchema } = schema["~standard"] as Partial<StandardJSONSchemaV1.Props>;
  const options = { target: "draft-2020-12", libraryOptions: { unrepresentable: "any" } };
  return jsonSchema?.input(options).properties as Record<string, Property> | undefined;
}

/** Given nothing, a schema shows its defaults, or else the keys that it cannot do without. */
function propertiesByTrial(schema: StandardSchemaV1): [string, Property][] {
  const result = schema["~standard"].validate({});
  if (result instanceof Promise) return [];
  if (result.issues)
    return result.issues
      .flatMap((issue) => pathOf(issue).slice(0, 1))
      .map((key) => [String(key), {}]);
  return Object.entries(result.value ?? {}).map(([key, value]) => [
    key,
    { type: Array.isArray(value) ? "array" : typeof value, default: value },
  ]);
}

export function fieldsOf(schema: StandardSchemaV1 | undefined): Fields {
  const shape = Object.entries<z.ZodType>(schema instanceof z.ZodObject ? schema.shape : {});
  const helped = shape.flatMap(([key, field]): [string, Field][] => {
    const help = settingHelp.get(field);
    const fallback = field instanceof z.ZodDefault ? field.def.defaultValue : undefined;
    return help ? [[key, { ...help, fallback }]] : [];
  });
  if (!schema || (helped.length > 0 && helped.length === shape.length))
    return { byKey: new Map(helped), isOpen: false };
  const listed = propertiesOf(schema);
  const properties = listed ? Object.entries(listed) : propertiesByTrial(schema);
  return {
    byKey: new Map(properties.map(([key, property]) => [key, fieldOf(property)])),
    isOpen: listed === undefined,
  };
}

/** The number, truth value or JSON that a flag's text spells, if any. */
function spelledValue(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(spelledValue);
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

export interface Parsed {
  readonly values: Values;
  /** JSON that the schema reads as those same values, for the run folder. */
  readonly storable: Values;
}

/** Flags arrive as text. Where the schema refuses that text, it is given the value spelled there. */
export async function parseSettings(
  schema: StandardSchemaV1,
  given: Values,
  origin: Origin,
): Promise<Parsed> {
  const validate = async (data: Values): Promise<StandardSchemaV1.Result<unknown>> =>
    schema["~standard"].validate(data);
  const complaints = ({ issues = [] }: StandardSchemaV1.Result<unknown>, key: string): string =>
    issues.flatMap((issue) => (pathOf(issue)[0] === key ? issue.message : [])).join();
  let [data, result] = [given, await validate(given)];
  for (const [key, value] of Object.entries(given)) {
    if (complaints(result, key) === "") continue;
    const respelled = { ...data, [key]: spelledValue(value) };
    const again = await validate(respelled);
    if (complaints(again, key) !== complaints(result, key)) [data, result] = [respelled, again];
  }
  if (result.issues) {
    if (schema instanceof z.ZodType) parseFields(schema, data, origin);
    const issue = at(result.issues, 0);
    const place = origin.placeOf(pathOf(issue));
    const name = place.line === undefined ? "" : `${pathOf(issue).join(".")}: `;
    throw inputErrorAt(place, name + issue.message);
  }
  const values = result.value as Values;
  const asJson = JSON.parse(JSON.stringify(values));
  const reread = await validate(asJson);
  const isStable = !reread.issues && isDeepStrictEqual(reread.value, values);
  return { values, storable: isStable ? asJson : data };
}
