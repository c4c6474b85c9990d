/** The little of rclnodejs that is used. Its own types exist only after it generates messages. */
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { InputError, messageOf } from "../../core/errors.ts";

export interface GoalHandle {
  isAccepted(): boolean;
  isSucceeded(): boolean;
  isCanceled(): boolean;
  getResult(): Promise<unknown>;
  cancelGoal(): Promise<{ goals_canceling: ArrayLike<unknown> }>;
}

/** None of these promises ever times out. */
export interface ActionClient {
  waitForServer(timeoutMs: number): Promise<boolean>;
  sendGoal(goal: object): Promise<GoalHandle>;
}

interface ServiceClient {
  waitForService(timeoutMs: number): Promise<boolean>;
  sendRequestAsync(request: object, options: { timeout: number }): Promise<unknown>;
}

export interface RosNode {
  createSubscription<Message>(
    type: string,
    topic: string,
    options: { qos: object },
    listener: (message: Message) => void,
  ): void;
  createPublisher(type: string, topic: string): { publish(message: object): void };
  createClient(type: string, service: string): ServiceClient;
  spin(): void;
}

export interface Rclnodejs {
  readonly Context: new () => object;
  readonly Node: new (name: string, namespace: string, context: object) => RosNode;
  readonly ActionClient: new (node: RosNode, type: string, name: string) => ActionClient;
  readonly QoS: new (
    history: number,
    depth: number,
    reliability: number,
    durability: number,
  ) => object;
  init(context: object, argv: string[]): Promise<void>;
  shutdown(context: object): void;
  removeSignalHandlers(): void;
}

const HOW =
  "source ROS 2's setup.bash, then run `npm install rclnodejs` and approve its install scripts; without ROS, use `driver: rosbridge` (docs/real-arm.md)";

/** `require` also looks in NODE_PATH, so one build of the addon can serve several projects. */
export function loadRclnodejs(): Rclnodejs {
  const require = createRequire(import.meta.url);
  let main: string;
  try {
    main = require.resolve("rclnodejs");
  } catch {
    throw new InputError(`a ROS 2 robot needs the optional package rclnodejs: ${HOW}`);
  }
  if (!process.env.ROS_DISTRO)
    throw new InputError("ROS 2 is not set up in this shell: source its setup.bash first");
  // Loading it without its addon would start a compile.
  if (!existsSync(join(dirname(main), "../build/Release/rclnodejs.node"))) {
    throw new InputError(`rclnodejs is installed without its native addon: ${HOW}`);
  }
  try {
    const loaded = require(main);
    const rclnodejs: Rclnodejs = loaded.default ?? loaded;
    // Its own handler would shut ROS down on Ctrl-C, before our cancel could go out.
    rclnodejs.removeSignalHandlers();
    return rclnodejs;
  } catch (error) {
    throw new InputError(`rclnodejs does not load (${messageOf(error).split("\n")[0]}): ${HOW}`);
  }
}
