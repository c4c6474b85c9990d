import type { World } from "../core/contracts.ts";
import type { BodyDriver } from "./plugins/body.ts";
import type { Plan } from "./plugins/plan.ts";
import type { AnyRulesTask } from "./plugins/task.ts";
import type { CommonSettings } from "./settings.ts";

/** An episode to play. `cue` is what the plan's schedule gave for it. */
export interface Job {
  readonly episode: number;
  readonly cue?: unknown;
}

/** What the loop needs to play a task of rules. */
export interface Loop {
  readonly task: AnyRulesTask;
  readonly settings: CommonSettings;
  readonly plan: Plan<unknown, unknown>;
  readonly world: World<unknown, unknown>;
  readonly body: BodyDriver | undefined;
  readonly startOf: (job: Job) => unknown;
}
