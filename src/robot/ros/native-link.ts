/** `driver: ros2`: a node of our own on the graph, through rclnodejs. */
import { InputError, messageOf } from "../../core/errors.ts";
import { ANSWER_TIMEOUT_MS, type GoalEnd, type RosLink, type SentGoal } from "./link.ts";
import { type ActionClient, type GoalHandle, loadRclnodejs, type RosNode } from "./rclnodejs.ts";

const [KEEP_LAST, RELIABLE, BEST_EFFORT, TRANSIENT_LOCAL, VOLATILE] = [1, 1, 2, 1, 2];
const DISCOVERY_MS = 1000;

/** rclnodejs throws for a bad name, and for a type that it has not generated. */
function setUp<Entity>(create: () => Entity): Entity {
  try {
    return create();
  } catch (error) {
    const advice =
      "check the names under `ros`; if a message type is missing, install UR's driver, go to the folder where you installed rclnodejs, and run `npx generate-ros-messages` there: it works nowhere else";
    throw new InputError(`cannot set up ROS (${messageOf(error).split("\n")[0]}); ${advice}`);
  }
}

class NativeGoal<Result> implements SentGoal<Result> {
  end: GoalEnd<Result> | undefined;
  #handle: GoalHandle | undefined;
  #isCancelled = false;

  constructor(client: ActionClient, goal: object) {
    void this.#run(client, goal)
      .catch((error: unknown) => ({ status: "refused", cause: messageOf(error) }) as const)
      .then((end) => (this.end ??= end));
  }

  get isAccepted(): boolean {
    return this.#handle !== undefined;
  }

  cancel(): void {
    this.#isCancelled = true;
    this.#handle?.cancelGoal().then(
      ({ goals_canceling: goals }) => {
        // A controller that was deactivated during the goal accepts this, but sends no result.
        if (goals.length > 0) this.end ??= { status: "cancelled" };
      },
      () => {},
    );
  }

  /** No feedback callback is given: rclnodejs never frees them. */
  async #run(client: ActionClient, goal: object): Promise<GoalEnd<Result>> {
    const handle = await client.sendGoal(goal);
    if (!handle.isAccepted()) return { status: "refused", cause: "it was rejected" };
    this.#handle = handle;
    if (this.#isCancelled) this.cancel();
    const result = (await handle.getResult()) as Result;
    if (handle.isCanceled()) return { status: "cancelled" };
    return { status: handle.isSucceeded() ? "succeeded" : "aborted", result };
  }
}

export async function openNativeLink(namespace: string): Promise<RosLink> {
  const ros = loadRclnodejs();
  const context = new ros.Context();
  await ros.init(context, []);
  const close = (): void => ros.shutdown(context);
  let node: RosNode;
  try {
    node = setUp(() => new ros.Node(`soda_${process.pid}`, namespace, context));
  } catch (error) {
    close();
    throw error;
  }
  node.spin();

  /** A new client takes a while to be discovered, so each is made once. */
  const clients = new Map<string, unknown>();
  const clientOf = <Client>(name: string, create: () => Client): Client => {
    if (!clients.has(name)) clients.set(name, create());
    return clients.get(name) as Client;
  };
  const actionClient = (type: string, action: string): ActionClient =>
    clientOf(action, () => setUp(() => new ros.ActionClient(node, type, action)));

  return {
    about: `rclnodejs loads on ${process.env.ROS_DISTRO}`,
    problem: () => undefined,
    subscribe(type, topic, delivery, listener) {
      const qos =
        delivery === "latched"
          ? new ros.QoS(KEEP_LAST, 1, RELIABLE, TRANSIENT_LOCAL)
          : // Several devices share `joint_states`, and one must not push out another's message.
            new ros.QoS(KEEP_LAST, 4, BEST_EFFORT, VOLATILE);
      setUp(() => node.createSubscription(type, topic, { qos }, listener));
    },
    publisher(type, topic) {
      const publisher = setUp(() => node.createPublisher(type, topic));
      return (message) => publisher.publish(message);
    },
    async call<Response>(type: string, service: string) {
      try {
        const client = clientOf(service, () => node.createClient(type, service));
        if (!(await client.waitForService(DISCOVERY_MS))) return undefined;
        return (await client.sendRequestAsync({}, { timeout: ANSWER_TIMEOUT_MS })) as Response;
      } catch {
        return undefined;
      }
    },
    serves: async (type, action) => actionClient(type, action).waitForServer(DISCOVERY_MS),
    send: (type, action, goal) => new NativeGoal(actionClient(type, action), goal),
    close,
  };
}
