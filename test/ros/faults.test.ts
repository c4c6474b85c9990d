/** Motions and grasps that go wrong. */
import { describe, expect, test } from "vitest";
import { eventually } from "../support/broker.ts";
import { scratchFile } from "../support/files.ts";
import { lab, SOLVER, TRANSPORTS } from "./lab.ts";

const ACTION = { action: "robotiq_gripper_controller/gripper_cmd", openPosition: 130 };

describe.each(TRANSPORTS)("over %s", (transport) => {
  test.each([
    [
      { controllers: { scaled_joint_trajectory_controller: "inactive" } },
      /did not take the goal/,
      ["rejected"],
    ],
    [{ held: true }, /PATH_TOLERANCE_VIOLATED/, ["goal", "abort"]],
    [{ lagS: 0.15 }, /PATH_TOLERANCE_VIOLATED.*raise ros.servoLagS/, ["goal", "abort"]],
    [{ miss: 0.004 }, /GOAL_TOLERANCE_VIOLATED/, ["goal", "abort"]],
    [{ miss: 0.01, lax: true }, /stopped \d\.\d mm from where it was sent/, ["goal", "succeed"]],
  ])("once the driver has %j, the move does not count", async (change, message, motions) => {
    const place = await lab(transport);
    const run = place.start(...SOLVER, "--trials", "3");
    await run.asked(1);
    await place.set(change);
    await run.answer();
    expect(await run.result()).toMatchObject({
      status: 1,
      summary: { episodes: 1, fault: expect.stringMatching(message) },
    });
    expect(place.motions()).toEqual(motions);
  });

  test.each([
    [0, "the gripper closed on nothing"],
    [6, "the gripper has dropped the object"],
  ])("an object that is gone after %i goals ends the trial", async (goals, message) => {
    const place = await lab(transport);
    const run = place.start(...SOLVER, "--map", scratchFile("a.txt", "AO......T"));
    await run.answer();
    await eventually(() => expect(place.events("goal").length).toBeGreaterThanOrEqual(goals));
    place.gripper.objectThere = false;
    expect(await run.result()).toMatchObject({
      status: 1,
      summary: { fault: `episode 0: ${message}` },
    });
  });

  test.each([
    [0, { fingersStopAt: 1 }, "the gripper closed on nothing"],
    [6, { fingersStopAt: 1 }, "the gripper has dropped the object"],
    [1, { fingersSilent: true }, "are stale; its driver may have gone"],
  ])("behind an action, after %i goals, %j ends the trial", async (goals, change, message) => {
    const place = await lab(transport, { driver: { fingersStopAt: 0.62 }, gripper: ACTION });
    const run = place.start(...SOLVER, "--map", scratchFile("a.txt", "AO......T"));
    await run.answer();
    await eventually(() => expect(place.events("goal").length).toBeGreaterThanOrEqual(goals));
    await place.set(change);
    expect(await run.result()).toMatchObject({
      status: 1,
      summary: { fault: expect.stringContaining(message) },
    });
  });
});
