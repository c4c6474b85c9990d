/** A plug-in's body, and how it joins the task's own. */

import { isDeepStrictEqual } from "node:util";
import type { Body, World } from "../../core/contracts.ts";
import { asRecorded, Judged } from "../../core/judged.ts";
import type { Surroundings } from "../../core/surroundings.ts";
import type { CommonSettings } from "../settings.ts";

/** It sees states as the run folder stores them, and actions as they are spelled there. */
export interface PluginBody<State = unknown> {
  /** Brings things to an episode's start. Until `halt`, it may call `alarm` to end with a fault. */
  reset?(start: State, signal: AbortSignal, alarm: (fault: Error) => void): void | Promise<void>;
  /** The state as it is sensed. Without this, the state is what the rules predict. */
  observe?(signal: AbortSignal): State | Promise<State>;
  /** Resolves once the action is done. To throw is a fault, never the policy's mistake. */
  act(judged: Judged<State, string>, signal: AbortSignal): void | Promise<void>;
  /** Resolves once nothing moves. It is called as each episode ends, however it ends. */
  halt?(): void | Promise<void>;
  close?(): void | Promise<void>;
}

export interface BodyDriver<Settings = CommonSettings> {
  /** Unless this is true, the body is taken to move something real: there is only one of it. */
  readonly isSimulated?: boolean;
  open(settings: Settings, surroundings: Surroundings): PluginBody | Promise<PluginBody>;
}

/** The task's own body follows each action once the plug-in's has carried it out. */
export function withBody(
  own: Body<unknown, unknown>,
  added: PluginBody,
  world: World<unknown, unknown>,
  restore: (recorded: unknown) => unknown,
): Body<unknown, unknown> {
  let alarmed: (fault: Error) => void = () => {};
  return {
    ...(own.turnOfOther && { turnOfOther: own.turnOfOther.bind(own) }),
    async reset(start, signal, alarm) {
      alarmed = alarm;
      await added.reset?.(structuredClone(world.record(start)), signal, alarm);
      await own.reset(start, signal, alarm);
    },
    async observe(signal) {
      const predicted = await own.observe(signal);
      const sensed = await added.observe?.(signal);
      if (sensed === undefined || isDeepStrictEqual(sensed, world.record(predicted)))
        return predicted;
      await own.reset(restore(structuredClone(sensed)), signal, alarmed);
      return own.observe(signal);
    },
    async act(judged, signal) {
      await added.act(asRecorded(world, judged), signal);
      return own.act(judged, signal);
    },
    async halt() {
      await Promise.all([added.halt?.(), own.halt()]);
    },
  };
}
