/** What the runner is handed, so that it never reaches for a page, a broker or another process. */

import type { ModelSession } from "../core/model.ts";
import type { Broker } from "../core/surroundings.ts";
import type { Opening } from "../llm/backends.ts";
import type { OpenRun } from "../records/stored-task.ts";
import type { RunInfo, Sink } from "./events.ts";
import type { Play, Player } from "./player.ts";
import { Registry } from "./plugins/registry.ts";
import type { Prepared } from "./prepare.ts";
import type { CommonSettings } from "./settings.ts";
import { type Ask, type Confirm, Supervisor } from "./supervisor.ts";

export interface Playing {
  /** What was found amiss while the run was opened. */
  readonly notices: readonly string[];
  readonly places: readonly Play[];
  /** The first place, whose session observers follow. Missing where other processes play. */
  readonly first: Player | undefined;
}

/** Something that follows a run, such as an MQTT broker or the live page. */
export interface Observer {
  readonly sink: Sink;
  readonly broker?: Broker;
  /** Gives a session whose replies it sees as they are written. */
  follow?(session: ModelSession): ModelSession;
  /** Called once the run's folder is ready, before any episode is played. */
  begin?(open: OpenRun, playing: Playing): Promise<void>;
  close(): Promise<void>;
}

/** What another process needs to play the very same episodes. */
export interface Announcement {
  readonly run: RunInfo;
  /** The keys of `run` that describe its task, which that process must arrive at by itself. */
  readonly taskKeys: readonly string[];
}

/** Places in other processes. An episode's steps come with its result. */
export interface Elsewhere {
  readonly places: readonly Play[];
  close(): Promise<void>;
}

export interface Runtime {
  readonly registry: Registry;
  /** Each gives nothing where the settings do not ask for it. */
  readonly observers: readonly ((
    settings: CommonSettings,
    supervisor: Supervisor,
    emit: Sink,
  ) => Promise<Observer | undefined>)[];
  handOut(
    prepared: Prepared,
    announcement: Announcement,
    supervisor: Supervisor,
  ): Promise<Elsewhere>;
}

export interface RunOptions extends Opening {
  /** Aborting stops the run cleanly. It still resolves, with the status `aborted`. */
  readonly signal?: AbortSignal | undefined;
  readonly onEvent?: Sink | undefined;
  /** Asked before a real arm travels, and to end a pause. */
  readonly confirm?: Confirm | undefined;
  /** Asked for what a person must type, such as the moves of a human opponent. */
  readonly ask?: Ask | undefined;
}
