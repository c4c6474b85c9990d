/** A way onto the ROS graph. Names that do not start with `/` are in the robot's namespace. */
import { setTimeout } from "node:timers/promises";

/** `latched` topics are sent only on change, so a subscriber must ask for the current value. */
export type Delivery = "newest" | "latched";

export type GoalEnd<Result> =
  | { readonly status: "succeeded" | "aborted"; readonly result: Result }
  | { readonly status: "cancelled" }
  | { readonly status: "refused"; readonly cause: string };

/** A goal on its way. A server that has gone leaves it as it is for ever, so poll it by a clock. */
export interface SentGoal<Result> {
  readonly isAccepted: boolean;
  /** Set once the server has let go of the goal. */
  readonly end: GoalEnd<Result> | undefined;
  /** It also stops a goal that is accepted only after this call. */
  cancel(): void;
}

export interface RosLink {
  /** What it runs on, for a person to read. */
  readonly about: string;
  /** Why it can no longer be trusted. Once set, this never clears. */
  problem(): string | undefined;
  subscribe<Message>(
    type: string,
    topic: string,
    delivery: Delivery,
    listener: (message: Message) => void,
  ): void;
  publisher(type: string, topic: string): (message: object) => void;
  /** Sends an empty request. Undefined if nobody answers. */
  call<Response>(type: string, service: string): Promise<Response | undefined>;
  /** Whether an action has a server, which could be told to cancel. */
  serves(type: string, action: string): Promise<boolean>;
  send<Result>(type: string, action: string, goal: object): SentGoal<Result>;
  close(): void;
}

export const ANSWER_TIMEOUT_MS = 2000;
const POLL_MS = 5;

/** Polls until `isDone`; false when time ran out first. */
export async function until(timeoutMs: number, isDone: () => boolean): Promise<boolean> {
  for (const deadline = performance.now() + timeoutMs; !isDone(); await setTimeout(POLL_MS)) {
    if (performance.now() > deadline) return false;
  }
  return true;
}
