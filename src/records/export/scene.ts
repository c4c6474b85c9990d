import type { StepRecord } from "../../core/rows.ts";
import type { StoredEpisode } from "../read-episodes.ts";

export interface Stamp {
  readonly sec: number;
  readonly nsec: number;
}

/** An MCAP file as it is written, with the time that its messages have reached. */
export interface Timeline {
  stamp(): Stamp;
  pass(ms: number): void;
  send(topic: string, schemaName: string, message: object): Promise<void>;
}

/** A task's own topics in an MCAP export, such as a robot's joints. */
export interface Scene {
  readonly metadata: Readonly<Record<string, string>>;
  shows(episode: StoredEpisode): boolean;
  /** Sends what stood there before the step's decision. */
  observe(step: StepRecord, episode: StoredEpisode): Promise<void>;
  /** Sends the motion of a step that was carried out, and lets its time pass. */
  act(step: StepRecord, episode: StoredEpisode): Promise<void>;
  /** Sends what moved after the last action, such as the motion that ended in a fault. */
  finish?(episode: StoredEpisode): Promise<void>;
  close(): Promise<void>;
}
