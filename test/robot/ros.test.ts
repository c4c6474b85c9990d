/** What can be checked of the ROS rigs with no ROS. The rest is in test/ros/. */
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { openLink } from "../../src/robot/ros/connect.ts";
import { chooseController, listingServiceOf } from "../../src/robot/ros/controller.ts";
import { goalOf } from "../../src/robot/ros/goal.ts";
import { rosSchema } from "../../src/robot/ros/settings.ts";
import { readMazeWorkcell } from "../../src/tasks/maze/arm/table.ts";
import { robotFile } from "../support/robot.ts";

const [SCALED, PLAIN] = ["scaled_joint_trajectory_controller", "joint_trajectory_controller"];
const loaded = (name: string, state: string, followsSlider = name === SCALED) => ({
  name,
  state,
  required_state_interfaces: followsSlider ? ["speed_scaling/speed_scaling_factor"] : [],
});
const PLAIN_ACTION = `/${PLAIN}/follow_joint_trajectory`;

test.each([
  ["Jazzy's driver", {}, [loaded(PLAIN, "inactive"), loaded(SCALED, "active")], SCALED, undefined],
  ["Lyrical's driver", {}, [loaded(PLAIN, "active", true)], PLAIN, undefined],
  ["no manager", {}, [], SCALED, undefined],
  [
    "the wrong one active",
    {},
    [loaded(PLAIN, "active"), loaded(SCALED, "inactive")],
    SCALED,
    expect.stringContaining(`--activate ${SCALED} --deactivate ${PLAIN}\``),
  ],
  [
    "none that scales",
    {},
    [loaded(PLAIN, "active")],
    PLAIN,
    expect.stringContaining("speed slider"),
  ],
  ["a mock with no slider", { mockHardware: true }, [loaded(PLAIN, "active")], PLAIN, undefined],
  ["a named one", { action: PLAIN_ACTION }, [loaded(PLAIN, "active")], PLAIN, undefined],
  [
    "a named one that is missing",
    { action: "mine/follow" },
    [loaded(PLAIN, "active", true)],
    "mine",
    undefined,
  ],
])("the controller is chosen with %s", (_, ros, controllers, name, problem) => {
  const chosen = chooseController(rosSchema.parse(ros), controllers);
  expect([chosen.action.split("/").at(-2), chosen.problem]).toEqual([name, problem]);
});

test("the manager is looked for beside the controller", () => {
  expect(["a/go", "/a/go", "/left/a/go"].map(listingServiceOf)).toEqual(
    ["", "/", "/left/"].map((space) => `${space}controller_manager/list_controllers`),
  );
});

test("each joint's path tolerance follows its own peak speed and the servo's lag", () => {
  const point = (timeS: number, velocities: number[]) => ({
    timeS,
    positions: [0, 0],
    velocities,
    accelerations: [0, 0],
  });
  const motion = [point(0, [0, 0]), point(1, [0, -0.926]), point(2, [0, 0])];
  const tolerances = (lagS?: number) =>
    (goalOf(motion, ["still", "fast"], lagS) as any).path_tolerance.map((t: any) => t.position);
  expect(tolerances()).toEqual([0.01, expect.closeTo(0.073, 3)]);
  expect(tolerances(0.1)).toEqual([0.01, expect.closeTo(0.195, 3)]);
});

const bridged = (url: unknown) => ({ driver: "rosbridge", ros: { url } });
const reached = (gripper: object) => ({ gripper: { port: undefined, ...gripper } });

test.each([
  [{ driver: "rosbridge" }, "rosbridge needs ros.url"],
  [{ ros: { url: "ws://robot.example:9090" } }, "ros.url: applies only with driver: rosbridge"],
  [bridged("robot.example:9090"), "expected rosbridge's address, like ws://"],
  [bridged("http://robot.example:9090"), "expected rosbridge's address"],
  [bridged("ws://me:secret@robot.example"), /no user or password[^@]*$/],
  [reached({}), "needs one of port, toolPort, urcap, action"],
  [{ gripper: { urcap: "robot.example" } }, "has both port and urcap"],
  [reached({ urcap: "robot.example:port" }), "expected the robot's address"],
  [reached({ toolPort: "/tmp/ttyUR" }), "expected the robot's address"],
  [{ gripper: { joint: "finger" } }, "apply only with action"],
  [reached({ model: "Hand-E", action: "grip" }), "needs joint and jointRange"],
  [reached({ action: "grip", jointRange: [1, 1] }), "two different positions"],
  [{ gripper: { model: "Hand-E", openPosition: 160 } }, "would not open around the object"],
  [{ gripper: { model: "3F" } }, "expected one of 2f-85, 2f-140, hand-e"],
])("a robot file with %j is refused", (changes, message) => {
  expect(() => readMazeWorkcell(robotFile("ur5e", changes))).toThrow(message);
});

test("an address that is no rosbridge is a fault that names it", async () => {
  const server = createServer((_, response) => response.writeHead(404).end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = `ws://127.0.0.1:${(server.address() as any).port}`;
  await expect(openLink(rosSchema.parse({ url }))).rejects.toThrow(
    `cannot reach rosbridge at ${url}`,
  );
});
