import { z } from "zod";

export type CategoryList<Name> = z.ZodType<Name[], string | readonly string[]>;

/** Names parted by commas or spaces, or a list of them. */
export function namesIn(given: string | readonly string[]): string[] {
  return [given].flat().flatMap((part) => part.split(/[\s,]+/).filter(Boolean));
}

export const someNames = (): z.ZodType<string | readonly string[], string | readonly string[]> =>
  z.union([z.string(), z.array(z.string())], { error: "expected names, parted by commas" });

/** The result keeps the order of `known`, so that one choice of tasks is always the same run. */
export function categoryList<Name extends string>(
  known: readonly Name[],
  hint = "",
): CategoryList<Name> {
  return someNames().transform((given, context) => {
    const names = namesIn(given).map((name) => name.toUpperCase());
    const unknown = names.find((name) => !known.some((task) => task === name));
    if (unknown === undefined && names.length > 0)
      return known.filter((task) => names.includes(task));
    const cause = unknown === undefined ? "names no task" : `unknown task ${unknown.slice(0, 40)}`;
    context.addIssue({
      code: "custom",
      message: `${cause}; expected some of ${known.join(", ")}${hint}`,
    });
    return z.NEVER;
  });
}
