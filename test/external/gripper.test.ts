import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { Robotiq } from "../../src/robot/grippers/robotiq.ts";
import { eventually } from "../support/broker.ts";
import { fakeGripper } from "../support/gripper.ts";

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

async function connected(start = {}, settings = {}) {
  const device = await fakeGripper(start);
  const gripper = await Robotiq.open({
    port: device.port,
    openPosition: 0,
    speed: 255,
    force: 255,
    timeoutS: 5,
    ...settings,
  });
  onTestFinished(() => gripper.close());
  return { device, gripper };
}

test.each([{}, { split: true }])(
  "it activates, grasps and releases with the manual's frames (%j)",
  async (start) => {
    const { device, gripper } = await connected(start);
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
  },
);

test("an active gripper is not activated again, which would drop what it holds", async () => {
  const { device, gripper } = await connected({ active: true, going: true, target: 255 });
  expect(gripper.holding()).toBe(true);
  await gripper.grip("open", signal);
  // The first status after the command still says "holding", under the old echo.
  expect([device.commands(), gripper.holding()]).toEqual([[FRAMES.open], false]);
});

test("an empty grasp and a dropped object are both seen", async () => {
  const { device, gripper } = await connected({ objectThere: false });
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
  const { device } = await connected();
  await setTimeout(1000);
  expect(device.requests.length).toBeGreaterThan(3);
});

test.each([
  [0x08, "too hot"],
  [0x0a, "voltage"],
  [0x0d, "activation failed"],
  [0xfe, "fault 0x0E: it drew too much current"],
])("fault code %i is named, and no command follows it", async (fault, words) => {
  const { device, gripper } = await connected({ active: true, fault });
  expect(gripper.problem()).toContain(words);
  await expect(gripper.grip("closed", signal)).rejects.toThrow(words);
  expect(device.commands()).toEqual([]);
});

test.each([5, 7, 9])("fault code %i clears by itself, and stops nothing", async (fault) => {
  expect((await connected({ fault })).gripper.problem()).toBeUndefined();
});

test("fingers that never stop time out", async () => {
  const { gripper } = await connected(
    { active: true, going: true, jammed: true },
    { timeoutS: 0.3 },
  );
  await expect(gripper.grip("closed", signal)).rejects.toThrow("did not close within 0.3 s");
});

test("one bad CRC is read again, and its bytes are never believed", async () => {
  const { gripper } = await connected({ active: true, corrupt: 1 });
  expect([gripper.problem(), gripper.holding()]).toEqual([undefined, false]);
});

test.each([
  [{ silent: true }, /no valid answer: Timed out/],
  [{ corrupt: 99 }, /no valid answer: CRC error/],
])("%j is a fault, at the start or later", async (change, message) => {
  await expect(connected(change)).rejects.toThrow(message);
  const { device, gripper } = await connected({ active: true });
  Object.assign(device, change);
  await eventually(() => expect(gripper.problem()).toMatch(message), 5000);
  await expect(gripper.grip("closed", signal)).rejects.toThrow(message);
  expect(device.commands()).toEqual([]);
});

test("a pulled cable is a fault", async () => {
  const { device, gripper } = await connected();
  device.unplug();
  await eventually(() => expect(gripper.problem()).toMatch(/gripper/), 5000);
});
