/** Everything that stops a motion under way. */
import { describe, expect, test } from "vitest";
import { eventually, mosquitto } from "../support/broker.ts";
import { type Lab, lab, midMotion, type Run, TRANSPORTS } from "./lab.ts";

describe.each(TRANSPORTS)("over %s", (transport) => {
  test.each<[string, (place: Lab, run: Run) => unknown, number, RegExp]>([
    ["Ctrl-C", (_, run) => run.child.kill("SIGINT"), 130, /Stopping/],
    ["SIGTERM", (_, run) => run.child.kill("SIGTERM"), 143, /Stopping/],
    [
      "a missed deadline",
      ({ set }) => set({ stuck: true }),
      1,
      /missed deadline: a [\d.]+ s motion/,
    ],
    ["a slider left at zero", ({ set }) => set({ scaling: 0 }), 1, /speed scaling has been 0/],
    ["a protective stop", ({ set }) => set({ safety: 3 }), 1, /PROTECTIVE_STOP; stop the program/],
    ["an emergency stop", ({ set }) => set({ safety: 7 }), 1, /ROBOT_EMERGENCY_STOP/],
    ["a loss of power", ({ set }) => set({ robot: 3 }), 1, /robot mode is POWER_OFF/],
    ["stale joint states", ({ set }) => set({ silent: true }), 1, /joint states are stale/],
    [
      "a silent gripper",
      ({ gripper }) => (gripper.silent = true),
      1,
      /gripper .* gave no valid answer/,
    ],
  ])("%s cancels the goal and halts the batch", async (name, cause, status, message) => {
    const place = await lab(transport, { driver: { brakeS: 0.3 }, ros: { maxPauseS: 0.5 } });
    const run = await midMotion(place);
    await cause(place, run);
    const result = await run.result();
    const atExit = place.motions();
    expect(result).toMatchObject({ status, stderr: expect.stringMatching(message) });
    expect(result.summary).toMatchObject({
      episodes: 1,
      scoredEpisodes: 0,
      outcomes: { [status === 1 ? "fault" : "aborted"]: 1 },
    });
    // Where the arm was moving and could be seen, the process outlived its braking.
    if (/Ctrl-C|SIGTERM|power|gripper/.test(name)) expect(atExit).toContain("still");
    await place.set({ safety: 1, robot: 7, stuck: false, silent: false, scaling: 100 });
    await eventually(() => expect(place.motions()).toEqual(["goal", "canceled", "still"]));
  });

  test("an MQTT stop cancels the goal and halts the batch", async () => {
    const [place, broker] = await Promise.all([lab(transport), mosquitto()]);
    const client = await broker.client();
    const run = await midMotion(place, "--mqtt", broker.url);
    client.publish("soda/command", "stop");
    expect(await run.result()).toMatchObject({
      status: 130,
      summary: { outcomes: { aborted: 1 } },
    });
    expect(place.motions()).toEqual(["goal", "canceled", "still"]);
  });

  test("a vanished driver is a fault, though no call to it ever fails", async () => {
    const place = await lab(transport);
    const run = await midMotion(place);
    place.kill();
    expect(await run.result()).toMatchObject({
      status: 1,
      summary: { episodes: 1, fault: expect.stringContaining("driver may have gone") },
    });
  });

  test("a stopped program is a fault, and the goal is not sent again", async () => {
    const place = await lab(transport);
    const run = await midMotion(place);
    await place.set({ program: false });
    expect((await run.result()).summary.fault).toMatch(
      /External Control program is not running|INVALID_GOAL/,
    );
    expect(place.motions()).toEqual(["goal", "abort"]);
  });

  test("a goal that is accepted after Ctrl-C is cancelled too", async () => {
    const place = await lab(transport, { driver: { slowAccept: 0.6 } });
    const run = place.start("--policy", "solver");
    await run.answer();
    await eventually(() => expect(place.motions()).toEqual(["asked"]));
    run.child.kill("SIGINT");
    expect((await run.result()).status).toBe(130);
    expect(place.motions().slice(0, 3)).toEqual(["asked", "goal", "canceled"]);
  });

  // As ros2_controllers 4.16 does.
  test("a controller that is deactivated, and sends no result, is a fault", async () => {
    const place = await lab(transport, { driver: { mute: true } });
    const run = await midMotion(place);
    await place.set({ controllers: { scaled_joint_trajectory_controller: "inactive" } });
    // Its accepted cancel counts as the goal's end, so nothing is said to be unconfirmed.
    expect((await run.result()).summary.fault).toMatch(
      /(motion has not ended|the driver may have gone)$/,
    );
    expect(place.events("goal")).toHaveLength(1);
  });
});

describe("rosbridge's socket", () => {
  const LOST = /connection to rosbridge at ws:.* was lost/;

  test("dropped, it is opened again only to cancel, and the fault stays", async () => {
    const place = await lab("rosbridge");
    const run = await midMotion(place);
    place.network?.drop();
    expect(await run.result()).toMatchObject({
      status: 1,
      summary: { episodes: 1, fault: expect.stringMatching(LOST) },
    });
    await eventually(() => expect(place.motions()).toEqual(["goal", "canceled", "still"]));
  });

  test.each([
    ["cut", LOST],
    ["freeze", /joint states are stale|did not take the goal/],
  ] as const)(
    "after a %s, the arm finishes its one motion, and SODA says so",
    async (how, cause) => {
      const place = await lab("rosbridge");
      const run = await midMotion(place);
      place.network?.[how]();
      const { status, summary } = await run.result();
      expect([status, summary.episodes]).toEqual([1, 1]);
      expect(summary.fault).toMatch(cause);
      expect(summary.fault).toContain("the controller may finish its motion");
      await eventually(() => expect(place.motions()).toEqual(["goal", "succeed"]));
    },
  );

  test("dropped while a person is asked, it lets the arm move no more", async () => {
    const place = await lab("rosbridge");
    const run = place.start("--policy", "solver");
    await run.asked(1);
    place.network?.drop();
    await run.answer();
    expect((await run.result()).summary.fault).toMatch(/rosbridge/);
    expect(place.motions()).toEqual([]);
  });
});
