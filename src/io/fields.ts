/** Schema building blocks, and the one way in which a schema's complaint becomes a message. */
import { closest, distance } from "fastest-levenshtein";
import { z } from "zod";
import { inputErrorAt, type Place } from "../core/errors.ts";

export type KeyPath = readonly PropertyKey[];

/** The known key that `written` spells, whatever its case and separators; else itself. */
export function canonicalKey(written: string, known: readonly string[]): string {
  const fold = (key: string): string => key.replace(/[-_ ]/g, "").toLowerCase();
  const folded = fold(written);
  return known.find((key) => fold(key) === folded) ?? written;
}

export function kebabCase(key: string): string {
  return key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}

type Lenient<Schema extends z.ZodType, Input> = z.ZodPipe<z.ZodTransform<unknown, Input>, Schema>;

function fromText<Schema extends z.ZodType, Input>(
  schema: Schema,
  read: (text: string) => unknown,
): Lenient<Schema, Input> {
  const convert = (value: Input): unknown =>
    typeof value === "string" ? read(value.trim()) : value;
  return z.pipe(z.transform(convert), schema as z.ZodType) as Lenient<Schema, Input>;
}

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const readNumber = (text: string): unknown => (DECIMAL.test(text) ? Number(text) : text);

/** Flags arrive as text, so each of these takes the value or its spelling. */
export function decimal(min: number, max: number): Lenient<z.ZodNumber, number> {
  const error = `expected a number from ${min} to ${max}`;
  return fromText(z.number({ error }).min(min, { error }).max(max, { error }), readNumber);
}

export function whole(min: number, max: number): Lenient<z.ZodNumber, number> {
  const error = `expected a whole number from ${min} to ${max}`;
  return fromText(z.int({ error }).min(min, { error }).max(max, { error }), readNumber);
}

export function oneOf<const Names extends readonly [string, ...string[]]>(
  names: Names,
): Lenient<z.ZodEnum<z.core.util.ToEnum<Names[number]>>, Names[number]> {
  const error = `expected one of ${names.join(", ")}`;
  return fromText(z.enum(names, { error }), (text) => text.toLowerCase());
}

export function toggle(): Lenient<z.ZodBoolean, boolean> {
  const read = (text: string): unknown => z.stringbool().safeParse(text).data ?? text;
  return fromText(z.boolean({ error: "expected true or false" }), read);
}

/** The keys that a schema allows at a path. */
export function knownKeys(schema: z.core.$ZodType | undefined, path: KeyPath): string[] {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) {
    return knownKeys(schema.unwrap(), path);
  }
  if (!(schema instanceof z.ZodObject)) return [];
  const [key, ...rest] = path;
  return key === undefined ? Object.keys(schema.shape) : knownKeys(schema.shape[String(key)], rest);
}

export interface Origin {
  /** The file or flag that a value came from. */
  readonly placeOf: (path: KeyPath) => Place;
}

/** Throws one InputError that gives the place, the key and the cause of the first problem. */
export function parseFields<Schema extends z.ZodType>(
  schema: Schema,
  data: unknown,
  { placeOf }: Origin,
): z.output<Schema> {
  const result = schema.safeParse(data, { reportInput: true });
  if (result.success) return result.data;
  // A misspelt key also makes the right one look missing, so it goes first.
  const { issues } = result.error;
  const unknown = issues.find((issue) => issue.code === "unrecognized_keys");
  if (unknown) {
    const key = unknown.keys[0] ?? "";
    const known = knownKeys(schema, unknown.path);
    const nearest = closest(key, known);
    const hint =
      nearest && distance(key, nearest) <= 2
        ? `did you mean ${nearest}?`
        : `known keys: ${known.join(", ")}`;
    throw inputErrorAt(placeOf([...unknown.path, key]), `unknown key ${key}; ${hint}`);
  }
  const [{ path, message, input, code }] = issues as [z.core.$ZodIssue];
  const place = placeOf(path);
  const name = place.line === undefined || path.length === 0 ? "" : `${path.join(".")}: `;
  if (input === undefined && code !== "custom") throw inputErrorAt(place, `${name}is missing`);
  const shown =
    typeof input === "object" || code === "custom" ? "" : `, got ${JSON.stringify(input)}`;
  throw inputErrorAt(place, name + message + shown.slice(0, 80));
}
