/** What is checked before anything moves. */
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { readMazeWorkcell } from "../../src/tasks/maze/arm/table.ts";
import { lab, SOLVER, TRANSPORTS, table } from "./lab.ts";

const [SCALED, PLAIN] = ["scaled_joint_trajectory_controller", "joint_trajectory_controller"];

describe.each(TRANSPORTS)("over %s", (transport) => {
  test.each([
    [{ driver: { program: false } }, "External Control program is not running"],
    [{ driver: { mock: true } }, "for mock hardware, set ros.mockHardware"],
    [{ driver: { prefix: "left_" } }, "set ros.tfPrefix"],
    [{ driver: { controllers: { other: "active" } } }, "no controller serves"],
    [
      { driver: { controllers: { [SCALED]: "inactive", [PLAIN]: "active" } } },
      `${SCALED} is inactive`,
    ],
    [{ robot: "ur5e-mock" }, "a real controller is running"],
  ])("%j is refused before any question is asked", async (settings, message) => {
    const place = await lab(transport, { ...settings, ros: { connectTimeoutS: 4 } });
    const run = place.start(...SOLVER);
    // The real controller's latched status may arrive just after the first check.
    void run.answer().catch(() => {});
    expect(await run.result()).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(message),
    });
    expect(place.motions()).toEqual([]);
  });

  test("it waits for a driver that is still starting, and needs no controller manager", async () => {
    const place = await lab(transport, { driver: { mock: true, noManager: true } });
    const run = place.start(...SOLVER);
    await setTimeout(3000);
    await place.set({ mock: false });
    await run.asked(1);
    expect(place.motions()).toEqual([]);
  });

  test("one process at a time holds the robot", async () => {
    const place = await lab(transport);
    const first = place.start(...SOLVER);
    await first.asked(1);
    expect(await place.start(...SOLVER).result()).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("holds this robot"),
    });
    first.child.stdin.end();
    expect(await first.result()).toMatchObject({
      status: 130,
      stderr: expect.stringContaining("anyone to confirm"),
    });
    await place.start(...SOLVER).asked(1);
    expect(place.motions()).toEqual([]);
  });

  test("doctor finds a working cell, and calibrate teaches its table, both without motion", async () => {
    const lyrical = { controllers: { [PLAIN]: "active" }, followsSlider: PLAIN, scaling: 40 };
    const place = await lab(transport, { driver: lyrical });
    const { status, stdout } = await place.command(["doctor", "--robot", place.robot]).done;
    expect([status, stdout]).toEqual([
      0,
      expect.stringMatching(
        /ok +ROS .*\nok +controller +joint_trajectory_controller\S+ is active, at 40% speed\nok +serial port/,
      ),
    ]);

    const run = place.command(["calibrate", "--robot", place.robot, "--rows", "5", "--cols", "4"]);
    const corners = [
      [-0.1, 0.6, 0.02],
      [0.08, 0.6, 0.02],
      [-0.1, 0.36, 0.02],
    ] as const;
    for (const [i, corner] of corners.entries()) {
      await run.asked(i + 1);
      await place.set({ moveTo: table.jointsFor(corner) });
      await setTimeout(300);
      await run.answer();
    }
    expect((await run.done).stdout).toContain("5x4 cells of 60.0 by 60.0 mm");
    expect(readMazeWorkcell(join(run.cwd, "robot.yaml")).robot.grid).toMatchObject({
      originM: corners[0],
      taught: true,
    });
    expect([place.motions(), place.gripper.commands()]).toEqual([[], []]);
  });
});

test.each([TRANSPORTS, TRANSPORTS.toReversed()])(
  "a robot held over %s is refused over %s, as it would be from another machine",
  async (first, second) => {
    const place = await lab("rosbridge", { robot: "ur5e-mock", driver: { mock: true } });
    await place.startOver(first, ...SOLVER).asked(1);
    const late = place.startOver(second, ...SOLVER);
    // If discovery is slow, it hears the holder only while a person is being asked.
    void late
      .asked(1)
      .then(() => setTimeout(5000))
      .then(() => late.answer())
      .catch(() => {});
    expect((await late.result()).stderr).toContain("so it holds this robot");
    expect(place.motions()).toEqual([]);
  },
);
