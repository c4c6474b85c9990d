import { describe, expect, onTestFinished, test, vi } from "vitest";
import { examineRobot } from "../../src/cli/setup/doctor-robot.ts";
import { doctorSettings } from "../../src/cli/setup/settings.ts";
import { openGripper } from "../../src/robot/grippers/open.ts";
import { eventually } from "../support/broker.ts";
import { BUILT_INS } from "../support/commands.ts";
import { fakeGripper } from "../support/gripper.ts";
import { robotFile } from "../support/robot.ts";

// From Robotiq's instruction manual.
const FRAMES = {
  reset: "09 10 03 E8 00 03 06 00 00 00 00 00 00 73 30",
  activate: "09 10 03 E8 00 03 06 01 00 00 00 00 00 72 E1",
  close: "09 10 03 E8 00 03 06 09 00 00 FF FF FF 42 29",
  open: "09 10 03 E8 00 03 06 09 00 00 00 FF FF 72 19",
  ack: "09 10 03 E8 00 03 01 30",
  read: "09 03 07 D0 00 03 04 0E",
  holding: "09 03 06 B9 00 00 FF BD 00 1D 7C",
  opened: "09 03 06 F9 00 00 00 0D 00 56 4C",
};
const { signal } = new AbortController();

async function connected(way: string, start = {}, settings = {}) {
  const device = await fakeGripper(start, way);
  const gripper = await openGripper({
    [way]: device.port,
    openPosition: 0,
    speed: 255,
    force: 255,
    timeoutS: 5,
    ...settings,
  });
  onTestFinished(() => gripper.close());
  return { device, gripper };
}

test.each([
  ["port", {}],
  ["port", { split: true }],
  ["toolPort", { split: true }],
])("by %s it activates, grasps and releases with the manual's frames (%j)", async (way, start) => {
  const { device, gripper } = await connected(way, start);
  expect(device.commands()).toEqual([]);
  await gripper.grip("closed", signal);
  expect([gripper.holding(), device.replies.at(-1)]).toEqual([true, FRAMES.holding]);
  await gripper.grip("open", signal);
  expect([gripper.holding(), device.replies.at(-1)]).toEqual([false, FRAMES.opened]);
  expect(device.commands()).toEqual([FRAMES.reset, FRAMES.activate, FRAMES.close, FRAMES.open]);
  expect(new Set(device.requests.filter((frame) => frame.startsWith("09 03")))).toEqual(
    new Set([FRAMES.read]),
  );
  expect(device.replies).toContain(FRAMES.ack);
});

test("a Hand-E is read with function 4, as its manual asks", async () => {
  const { device, gripper } = await connected("port", { active: true }, { model: "hand-e" });
  await gripper.grip("open", signal);
  expect([device.requests[0], device.replies.at(-1)]).toEqual([
    "09 04 07 D0 00 03 B1 CE",
    "09 04 06 F9 00 00 00 0D 00 17 AA",
  ]);
});

test("by the URCap it activates, grasps and releases", async () => {
  const { device, gripper } = await connected(
    "urcap",
    {},
    { openPosition: 130, speed: 64, force: 32 },
  );
  await gripper.grip("closed", signal);
  expect(gripper.holding()).toBe(true);
  await gripper.grip("open", signal);
  expect([gripper.holding(), device.commands()]).toEqual([
    false,
    [
      "SET ACT 0 GTO 0 ATR 0",
      "SET ACT 1 GTO 0 ATR 0",
      "SET POS 255 SPE 64 FOR 32 GTO 1",
      "SET POS 130 SPE 64 FOR 32 GTO 1",
    ],
  ]);
});

test("one bad CRC is read again, and its bytes are never believed", async () => {
  const { gripper } = await connected("port", { active: true, corrupt: 1 });
  expect([gripper.problem(), gripper.holding()]).toEqual([undefined, false]);
});

describe.each(["port", "toolPort", "urcap"])("by %s", (way) => {
  test("an active gripper is not activated again, which would drop what it holds", async () => {
    const { device, gripper } = await connected(way, { active: true, going: true, target: 255 });
    expect(gripper.holding()).toBe(true);
    await gripper.grip("open", signal);
    // The first status after the command still says "holding", under the old echo.
    const open = way === "urcap" ? "SET POS 0 SPE 255 FOR 255 GTO 1" : FRAMES.open;
    expect([device.commands(), gripper.holding()]).toEqual([[open], false]);
  });

  test("an empty grasp and a dropped object are both seen", async () => {
    const { device, gripper } = await connected(way, { objectThere: false });
    await gripper.grip("closed", signal);
    expect(gripper.holding()).toBe(false);
    await gripper.grip("open", signal);
    device.objectThere = true;
    await gripper.grip("closed", signal);
    expect(gripper.holding()).toBe(true);
    device.objectThere = false;
    await eventually(() => expect(gripper.holding()).toBe(false), 3000);
  });

  test("an idle gripper is polled, or it would fault after a second", async () => {
    const { device } = await connected(way);
    await eventually(() => expect(device.requests.length).toBeGreaterThan(10));
  });

  test.each([
    [0x08, "too hot"],
    [0x0a, "voltage"],
    [0x0d, "activation failed"],
    [0xfe, "fault 0x0E: it drew too much current"],
  ])("fault code %i is named, and no command follows it", async (fault, words) => {
    const { device, gripper } = await connected(way, { active: true, fault });
    expect(gripper.problem()).toContain(words);
    await expect(gripper.grip("closed", signal)).rejects.toThrow(words);
    expect(device.commands()).toEqual([]);
  });

  test.each([5, 7, 9])("fault code %i clears by itself, and stops nothing", async (fault) => {
    expect((await connected(way, { fault })).gripper.problem()).toBeUndefined();
  });

  test("fingers that never stop time out", async () => {
    const { gripper } = await connected(
      way,
      { active: true, going: true, jammed: true },
      { timeoutS: 0.3 },
    );
    await expect(gripper.grip("closed", signal)).rejects.toThrow("did not close within 0.3 s");
  });

  test.each([
    [{ silent: true }, /no valid answer: Timed out/],
    [{ corrupt: 99 }, /no valid answer: (CRC error|GET ... was answered by "... \?")/],
  ])("%j is a fault, at the start or later", async (change, message) => {
    await expect(connected(way, change)).rejects.toThrow(message);
    const { device, gripper } = await connected(way, { active: true });
    Object.assign(device, change);
    await eventually(() => expect(gripper.problem()).toMatch(message), 5000);
    await expect(gripper.grip("closed", signal)).rejects.toThrow(message);
    expect(device.commands()).toEqual([]);
  });

  test("a pulled cable is a fault", async () => {
    const { device, gripper } = await connected(way);
    device.unplug();
    await eventually(() => expect(gripper.problem()).toMatch(/gripper/), 5000);
  });

  test("a major fault is cleared by a rising edge on rACT, unless its cause remains", async () => {
    const { device, gripper } = await connected(way, { active: true, fault: 0x0e, jammed: true });
    expect(gripper.problem()).toContain("--reset-gripper");
    await expect(gripper.reset?.()).rejects.toThrow("too much current");
    device.jammed = false;
    await gripper.reset?.();
    await gripper.grip("closed", signal);
    expect([gripper.problem(), gripper.holding()]).toEqual([undefined, true]);
  });
});

test("doctor resets a gripper only when it is told to", async () => {
  const device = await fakeGripper({ active: true, fault: 0x0d }, "urcap");
  const robot = robotFile("ur5e", { gripper: { port: undefined, urcap: device.port } });
  // With no ROS, the checks before the gripper's cannot join a graph.
  vi.stubEnv("ROS_DISTRO", "");
  onTestFinished(() => void vi.unstubAllEnvs());
  const finding = async (resetGripper = false) => {
    let last;
    for await (last of examineRobot(doctorSettings.parse({ robot, resetGripper }), BUILT_INS));
    return last;
  };
  expect(await finding()).toMatchObject({
    status: "failed",
    detail: expect.stringContaining("0x0D"),
  });
  expect(device.commands()).toEqual([]);
  expect(await finding(true)).toMatchObject({ status: "ok" });
  expect(device.commands()).toHaveLength(2);
});
