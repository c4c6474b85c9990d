/**
 * The JSON Schema that a value fits, in the subset that Foxglove and Lichtblick read: they drop a
 * whole topic over an array of arrays, or an object with no `properties`. A field that they cannot
 * be told of is left out of the schema, and stays in the message.
 */
export function schemaOf(value: unknown): object | undefined {
  if (value === undefined) return undefined;
  if (value === null) return { type: "string" };
  if (typeof value !== "object") return { type: typeof value };
  if (Array.isArray(value))
    return value.some(Array.isArray)
      ? undefined
      : { type: "array", items: schemaOf(value[0] ?? {}) };
  const fields = Object.entries(value).map(([key, field]) => [key, schemaOf(field)]);
  return { type: "object", properties: Object.fromEntries(fields.filter(([, schema]) => schema)) };
}
