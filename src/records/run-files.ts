import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { inputErrorAt, messageOf } from "../core/errors.ts";
import { readText } from "../io/text.ts";
import { RUN_FORMAT, type RunFile } from "./format.ts";

export const pluginList = z.array(z.object({ name: z.string(), sha256: z.string() })).optional();

const essentials = z.looseObject({
  format: z.int(),
  command: z.string(),
  settings: z.record(z.string(), z.unknown()),
  workingFolder: z.string(),
  plugins: pluginList,
});

export type StoredRun = z.output<typeof essentials>;

function readJson(file: string): unknown {
  const text = readText(file, 16);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw inputErrorAt({ file }, `not JSON: ${messageOf(error)}`);
  }
}

export function holdsRun(folder: string): boolean {
  return existsSync(join(folder, "run.json"));
}

export function readStoredRun(folder: string): StoredRun {
  if (!holdsRun(folder))
    throw inputErrorAt({ file: folder }, "is not a run folder: it has no run.json");
  return readVersioned(join(folder, "run.json"), essentials);
}

/** A JSON file with a `format`, which must not be newer than ours. */
export function readVersioned<Stored>(file: string, schema: z.ZodType<Stored>): Stored {
  const json = readJson(file);
  const format = essentials.pick({ format: true }).safeParse(json).data?.format ?? 0;
  if (format > RUN_FORMAT)
    throw inputErrorAt(
      { file },
      `has format ${format}, and this version of SODA reads up to ${RUN_FORMAT}; upgrade it`,
    );
  const { data, error } = schema.safeParse(json);
  if (error)
    throw inputErrorAt({ file }, `${error.issues[0]?.path.join(".")}: ${error.issues[0]?.message}`);
  return data;
}

/** The summary of a run that has nothing left to do. */
export function finishedSummary(folder: string): object | undefined {
  const file = join(folder, "summary.json");
  return existsSync(file)
    ? z.looseObject({ status: z.literal("finished") }).safeParse(readJson(file)).data
    : undefined;
}

/** The first thing that would make two runs' episodes incomparable. A server's model has only a name. */
export function changeBetween(
  before: object,
  now: RunFile,
  taskKeys: readonly string[],
): string | undefined {
  const [first, second] = [before, now].map((run): Record<string, unknown> => {
    const { model } = run as RunFile;
    return JSON.parse(JSON.stringify({ ...run, model: model?.sha256 ?? model?.name }));
  });
  return ["model", "promptVersion", "plannedEpisodes", ...taskKeys].find(
    (key) => !isDeepStrictEqual(first?.[key], second?.[key]),
  );
}

/** Episodes played under other conditions must not be added to one run. */
export function refuseChanges(folder: string, now: RunFile, taskKeys: readonly string[]): void {
  const changed = changeBetween(readStoredRun(folder), now, taskKeys);
  if (changed)
    throw inputErrorAt(
      { file: folder },
      `cannot be resumed: ${changed} has changed since the run began`,
    );
}
