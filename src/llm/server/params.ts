/** `--server-param`. A run stores it as a list of `KEY=VALUE`, however it was given. */
import { z } from "zod";

type Mapping = Readonly<Record<string, unknown>>;

const PAIR = /^\s*([^\s=:]+)\s*=(.*)$/s;

/** In a mapping, null and empty text leave a field out, as `KEY=` does. */
function asPairs(given: unknown): unknown[] {
  if (typeof given !== "object" || given === null || Array.isArray(given)) return [given].flat();
  return Object.entries(given).map(
    ([key, value]) => `${key}=${(value ?? "") === "" ? "" : JSON.stringify(value)}`,
  );
}

const error = "expected KEY=VALUE, or KEY= to leave a field out";

export const serverParams = z.pipe(
  z.transform((given: string | readonly string[] | Mapping): unknown => asPairs(given)),
  z.array(z.string({ error }).regex(PAIR, { error })),
);

function valueOf(text: string): unknown {
  if (text.trim() === "") return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** A field that is left out has the value undefined. Of a key given twice, the last counts. */
export function fieldsOf(pairs: readonly string[] = []): Mapping {
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, key = "", text = ""] = PAIR.exec(pair) ?? [];
      return [key, valueOf(text)];
    }),
  );
}
