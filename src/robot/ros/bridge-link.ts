/**
 * `driver: rosbridge`: the graph through a rosbridge_server's WebSocket.
 *
 * By default rosbridge 2.1 reads nothing more from a socket until its goal has ended, so a cancel
 * sent after the goal would arrive when the arm had finished. Goals and queries therefore have a
 * socket of their own, and a cancel goes over the other, to the action's `cancel_goal` service.
 */
import { randomBytes } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { BridgeSocket, type Reply } from "./bridge-socket.ts";
import {
  ANSWER_TIMEOUT_MS,
  type Delivery,
  type GoalEnd,
  type RosLink,
  type SentGoal,
} from "./link.ts";
import { GoalStatus, Topic } from "./roslib.ts";

const RESUBSCRIBE_MS = 1000;
const CANCEL_AGAIN_MS = 50;

function endOf<Result>({ result: isAnswer, status, values }: Reply): GoalEnd<Result> {
  if (!isAnswer) return { status: "refused", cause: `rosbridge says ${String(values)}` };
  if (status === GoalStatus.STATUS_CANCELED) return { status: "cancelled" };
  const hasSucceeded = status === GoalStatus.STATUS_SUCCEEDED;
  return { status: hasSucceeded ? "succeeded" : "aborted", result: values as Result };
}

export class BridgeLink implements RosLink {
  readonly about: string;
  readonly #url: string;
  readonly #namespace: string;
  readonly #topics: BridgeSocket;
  readonly #goals: BridgeSocket;
  /** For each latched topic that is still silent, the way to subscribe afresh. */
  readonly #unheard = new Set<() => void>();
  readonly #timer = setInterval(() => {
    for (const resubscribe of this.#unheard) resubscribe();
  }, RESUBSCRIBE_MS);
  #isClosed = false;

  private constructor(url: string, namespace: string, topics: BridgeSocket, goals: BridgeSocket) {
    this.about = `rosbridge answers at ${url}`;
    this.#url = url;
    this.#namespace = namespace;
    this.#topics = topics;
    this.#goals = goals;
  }

  static async open(url: string, namespace: string, timeoutMs: number): Promise<BridgeLink> {
    const topics = await BridgeSocket.open(url, timeoutMs);
    try {
      return new BridgeLink(url, namespace, topics, await BridgeSocket.open(url, timeoutMs));
    } catch (error) {
      topics.close();
      throw error;
    }
  }

  problem(): string | undefined {
    const cause = this.#topics.lost ?? this.#goals.lost;
    return cause && `the connection to rosbridge at ${this.#url} was lost (${cause})`;
  }

  subscribe<Message>(
    messageType: string,
    name: string,
    delivery: Delivery,
    listener: (message: Message) => void,
  ): void {
    const topic = this.#topic<Message>(messageType, name);
    const onMessage = (message: Message): void => {
      this.#unheard.delete(resubscribe);
      listener(message);
    };
    // rosbridge asks for a latched value only if it has found the publisher by then.
    const resubscribe = (): void => {
      topic.unsubscribe(onMessage);
      topic.subscribe(onMessage);
    };
    topic.subscribe(onMessage);
    if (delivery === "latched") this.#unheard.add(resubscribe);
  }

  publisher(messageType: string, name: string): (message: object) => void {
    const topic = this.#topic<object>(messageType, name);
    topic.advertise();
    return (message) => {
      if (this.#topics.lost === undefined) topic.publish(message);
    };
  }

  call<Response>(_type: string, service: string): Promise<Response | undefined> {
    return this.#goals.call(this.#resolved(service), {});
  }

  /** Cancels a goal that does not exist, which also proves that a real cancel would get through. */
  async serves(_type: string, action: string): Promise<boolean> {
    const nobody = { goal_info: { goal_id: { uuid: [...randomBytes(16)] } } };
    return (await this.#topics.call(this.#cancelService(action), nobody)) !== undefined;
  }

  send<Result>(type: string, action: string, args: object): SentGoal<Result> {
    clearInterval(this.#timer);
    const goal = {
      isAccepted: false,
      end: undefined as GoalEnd<Result> | undefined,
      cancel: () => void this.#cancel(action, goal).catch(() => {}),
    };
    const request = { action: this.#resolved(action), action_type: type, args, feedback: true };
    // The protocol has no word for "accepted", so feedback stands for it.
    const forget = this.#goals.request({ op: "send_action_goal", ...request }, (reply) => {
      if (reply.op === "action_feedback") goal.isAccepted = true;
      if (reply.op !== "action_result") return;
      goal.end ??= endOf(reply);
      forget();
    });
    return goal;
  }

  close(): void {
    this.#isClosed = true;
    clearInterval(this.#timer);
    this.#topics.close();
    this.#goals.close();
  }

  /**
   * rosbridge keeps the goal's id to itself, so this cancels whatever the action is doing. It is
   * repeated, as the goal may still be on its way. A lost socket is replaced for this alone.
   */
  async #cancel(action: string, goal: { end: GoalEnd<unknown> | undefined }): Promise<void> {
    const isLost = this.#topics.lost !== undefined;
    const socket = isLost ? await BridgeSocket.open(this.#url, ANSWER_TIMEOUT_MS) : this.#topics;
    while (!goal.end && !this.#isClosed && socket.lost === undefined) {
      const answer = await socket.call<{ goals_canceling: unknown[] }>(
        this.#cancelService(action),
        {},
      );
      if (answer?.goals_canceling.length) goal.end ??= { status: "cancelled" };
      else await setTimeout(CANCEL_AGAIN_MS);
    }
    if (isLost) socket.close();
    else if (!goal.end && !this.#isClosed) await this.#cancel(action, goal);
  }

  #cancelService(action: string): string {
    return `${this.#resolved(action)}/_action/cancel_goal`;
  }

  #topic<Message>(messageType: string, name: string): Topic<Message> {
    const { ros } = this.#topics;
    return new Topic({ ros, name: this.#resolved(name), messageType, reconnect_on_close: false });
  }

  /** rosbridge would put a relative name in its own namespace. */
  #resolved(name: string): string {
    return name.startsWith("/") ? name : `/${this.#namespace}/${name}`.replace(/\/+/g, "/");
  }
}
