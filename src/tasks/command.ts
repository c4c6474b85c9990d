import type { z } from "zod";
import { type Origin, parseFields } from "../files/fields.ts";
import { type DataSettings, type Rows, writeRows } from "../runs/data.ts";
import type { RunSummary } from "../runs/events.ts";
import type { Figure } from "../runs/figures.ts";
import type { RunOptions } from "../runs/run.ts";
import type { CommonSettings } from "../runs/settings.ts";
import type { Task } from "../runs/task.ts";

export type SettingsSchema<Settings = unknown> = z.ZodObject & z.ZodType<Settings>;

interface CommandSpec<Settings, Data, State, Action, Facts extends object, Score extends object> {
  readonly description: string;
  readonly schema: SettingsSchema<Settings>;
  /** Imports the world when it is needed, and checks its input files. */
  readonly prepare: (settings: Settings) => Promise<Task<State, Action, Facts, Score>>;
  /** The world's own lines in the printed summary. */
  readonly figures: (summary: RunSummary & Score) => Figure[];
  readonly data: {
    readonly description: string;
    readonly schema: SettingsSchema<Data>;
    readonly rows: (settings: Data) => Promise<Rows>;
  };
}

/** A world as the command line, launch files and the library see it. */
export interface Command<Summary extends RunSummary = RunSummary> {
  readonly description: string;
  readonly schema: SettingsSchema;
  run(settings: unknown, origin: Origin, options?: RunOptions, resume?: boolean): Promise<Summary>;
  figures(summary: Summary): Figure[];
  readonly data: {
    readonly description: string;
    readonly schema: SettingsSchema;
    write(settings: unknown, origin: Origin, signal: AbortSignal): Promise<void>;
  };
}

export function defineCommand<
  Settings extends CommonSettings,
  Data extends DataSettings,
  State,
  Action,
  Facts extends object,
  Score extends object,
>(spec: CommandSpec<Settings, Data, State, Action, Facts, Score>): Command<RunSummary & Score> {
  return {
    ...spec,
    async run(given, origin, options, resume) {
      const settings = parseFields<z.ZodType<Settings>>(spec.schema, given, origin);
      const { runTask } = await import("../runs/run.ts");
      return runTask(await spec.prepare(settings), settings, options, resume);
    },
    data: {
      ...spec.data,
      async write(given, origin, signal) {
        const settings = parseFields<z.ZodType<Data>>(spec.data.schema, given, origin);
        await writeRows(await spec.data.rows(settings), settings.out, signal);
      },
    },
  };
}
