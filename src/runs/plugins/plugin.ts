import type { LanguageModel } from "../../core/model.ts";
import type { ModelBackend } from "../../llm/backends.ts";
import type { RigDriver } from "../../robot/rig.ts";
import type { BodyDriver } from "./body.ts";
import type { PluginModel } from "./model.ts";
import type { PolicyFunction, PolicyMaker } from "./policy.ts";
import type { AnyTask } from "./task.ts";

/** A plug-in module's default export. */
export interface Plugin {
  readonly tasks?: readonly AnyTask[];
  /** By the name that `--policy` takes. */
  readonly policies?: Readonly<Record<string, PolicyFunction | PolicyMaker>>;
  /** By the name that `--body` takes. */
  readonly bodies?: Readonly<Record<string, BodyDriver>>;
  /** By the name that a robot file's `driver` takes. */
  readonly rigs?: Readonly<Record<string, RigDriver>>;
  /** By the URI scheme that `--model` starts with. */
  readonly models?: Readonly<Record<string, ModelBackend<PluginModel | LanguageModel>>>;
}
