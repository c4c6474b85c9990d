import type { z } from "zod";
import { type Origin, parseFields } from "../io/fields.ts";
import type { Figure } from "../records/figures.ts";
import type { StoredWorld } from "../records/stored-world.ts";
import { type DataSettings, type Rows, writeRows } from "../runs/data.ts";
import type { RunInfo, RunSummary } from "../runs/events.ts";
import type { RunOptions } from "../runs/run.ts";
import { type CommonSettings, usesModel } from "../runs/settings.ts";
import type { AnyTask, Task } from "../runs/task.ts";

export type SettingsSchema<Settings = unknown> = z.ZodObject & z.ZodType<Settings>;

interface CommandSpec<Settings, Data, State, Action, Facts extends object, Score extends object> {
  readonly name: string;
  readonly description: string;
  readonly schema: SettingsSchema<Settings>;
  /** A setting that the command line takes as its argument, not as a flag. */
  readonly argument?: string;
  /** Imports the world when it is needed, and checks its input files. */
  readonly prepare: (settings: Settings) => Promise<Task<State, Action, Facts, Score>>;
  /** The world's own lines in the printed summary. */
  readonly figures: (summary: RunSummary & Score) => Figure[];
  readonly stored: (run: RunInfo) => Promise<StoredWorld>;
  readonly data?: {
    readonly description: string;
    readonly schema: SettingsSchema<Data>;
    readonly rows: (settings: Data) => Promise<Rows>;
  };
}

export interface Prepared {
  readonly settings: CommonSettings;
  readonly task: AnyTask;
}

/** A world as the command line, launch files and the library see it. */
export interface Command<Summary extends RunSummary = RunSummary> {
  readonly name: string;
  readonly description: string;
  readonly schema: SettingsSchema;
  readonly argument?: string;
  /** Checks the settings and input files, and runs nothing. */
  prepare(settings: unknown, origin: Origin): Promise<Prepared>;
  run(settings: unknown, origin: Origin, options?: RunOptions, resume?: boolean): Promise<Summary>;
  figures(summary: Summary): Figure[];
  stored(run: RunInfo): Promise<StoredWorld>;
  readonly data:
    | undefined
    | {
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
  const { data } = spec;
  const prepare = async (
    given: unknown,
    origin: Origin,
  ): Promise<{ settings: Settings; task: Task<State, Action, Facts, Score> }> => {
    const settings = parseFields<z.ZodType<Settings>>(spec.schema, given, origin);
    const task = await spec.prepare(settings);
    const { model = task.bundledModel, prompts } = settings;
    return {
      settings: usesModel(settings) ? { ...settings, model } : settings,
      task:
        prompts === undefined
          ? task
          : (await import("../runs/prompts.ts")).withPrompts(task, prompts),
    };
  };
  return {
    ...spec,
    prepare: prepare as Command["prepare"],
    async run(given, origin, options, resume) {
      const { settings, task } = await prepare(given, origin);
      return (await import("../runs/run.ts")).runTask(task, settings, options, resume);
    },
    data: data && {
      ...data,
      async write(given, origin, signal) {
        const settings = parseFields<z.ZodType<Data>>(data.schema, given, origin);
        await writeRows(await data.rows(settings), settings.out, signal);
      },
    },
  };
}
