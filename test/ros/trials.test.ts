import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { eventually } from "../support/broker.ts";
import { readLines, scratchFile } from "../support/files.ts";
import { SAMPLE_SOLUTION } from "../support/maze.ts";
import { FIRST_MAP, lab, SOLVER, TRANSPORTS, table } from "./lab.ts";

const placeOf = ({ end }: any) =>
  `${table.cellUnder(table.tipOf(end)).join()} ${Math.round(1000 * table.heightOf(table.tipOf(end)))}`;

describe.each(TRANSPORTS)("over %s", (transport) => {
  test("the model runs two whole trials, and nothing moves until a person says so", async () => {
    const { start, events, gripper } = await lab(transport, {
      driver: { prefix: "left_", namespace: "cell", safety: 2 },
      ros: { tfPrefix: "left_", namespace: "cell" },
    });
    const run = start("--map", FIRST_MAP, scratchFile("short.txt", "AOT"), "--speed", "1");
    run.child.stdin.write("yes\nyes\n"); // typed ahead, so it counts for nothing
    await run.asked(1);
    await setTimeout(500);
    expect(run.output.stderr).toContain("A . . # .\n. # . O .\n. . # . T");
    expect([events("goal"), gripper.commands()]).toEqual([[], []]);
    await run.answer();
    await run.asked(2);
    expect(events("goal").map(placeOf).join(" | ")).toBe(
      "0,0 100 | 0,0 27 | 0,1 27 | 0,2 27 | 1,2 27 | 1,3 27 | 1,3 7 | 1,3 27 | 1,4 27 | 2,4 27 | 2,4 7 | 2,4 27",
    );
    await run.answer();
    await run.answer();
    expect(await run.result()).toMatchObject({
      status: 0,
      summary: { outcomes: { success: 2 }, bodies: { ur5e: 2 } },
    });
    expect(
      events("step")
        .slice(0, 8)
        .map(({ step }) => step.action),
    ).toEqual(SAMPLE_SOLUTION.with(5, "move(1,4)"));
    for (const goal of events("goal"))
      expect(goal).toMatchObject({ overlaps: false, tolerance: Array(6).fill(0.001), lateness: 1 });
    expect(readLines(run.cwd, "run/steps.jsonl").every((step) => step.waitedMs !== undefined)).toBe(
      true,
    );
  });

  test("an object left in hand is put back up, across and down, after confirmation", async () => {
    const { start, events } = await lab(transport);
    const map = scratchFile("a.txt", "AO..T");
    const run = start(...SOLVER, "--map", map, map, "--max-steps", "3");
    await run.answer();
    await run.asked(2);
    expect(run.output.stderr).toContain("put the object down on (0,1)");
    const before = events("goal").length;
    await run.answer();
    await run.answer("no");
    expect(events("goal").slice(before).map(placeOf)).toEqual([
      "0,2 100",
      "0,1 100",
      "0,1 7",
      "0,1 100",
      placeOf({ end: table.robot.homeRad }),
    ]);
    expect(await run.result()).toMatchObject({
      status: 130,
      summary: { outcomes: { step_limit: 1, aborted: 1 } },
    });
  });

  test("mock hardware, from its singular start and with Lyrical's controller, runs a trial", async () => {
    const driver = {
      mock: true,
      joints: [0, -1.57, 0, -1.57, 0, 0],
      controllers: { joint_trajectory_controller: "active" },
    };
    const { start } = await lab(transport, {
      robot: "ur5e-mock",
      driver,
    });
    const run = start(...SOLVER, "--map", scratchFile("a.txt", "AOT"));
    await run.answer();
    await run.answer();
    expect(await run.result()).toMatchObject({
      status: 0,
      summary: { successRate: 1 },
      stderr: expect.stringContaining("swing to its home pose"),
    });
  });

  test("a real arm starts at a quarter speed, and the speed slider stretches the deadline", async () => {
    const { start, events } = await lab(transport, { driver: { scaling: 50 } });
    const run = start("--policy", "solver", "--map", FIRST_MAP);
    await run.answer();
    await eventually(() => expect(events("goal")).toHaveLength(2));
    run.child.kill("SIGINT");
    // 0.34 m, peaking at a quarter of 1 m/s. At half speed that overruns an unscaled deadline.
    expect(events("goal")[0].seconds).toBeCloseTo(2.55, 1);
    expect((await run.result()).summary.outcomes).toEqual({ aborted: 1 });
  });

  test("resume asks again, and starts the interrupted trial from its beginning", async () => {
    const place = await lab(transport);
    const first = place.start(...SOLVER, "--map", scratchFile("a.txt", "AO...T"));
    await first.answer();
    await eventually(() => expect(place.events("step")).toHaveLength(2));
    first.child.kill("SIGKILL");
    await first.done;
    await setTimeout(1000);
    const before = place.events("goal").length;
    const second = place.command(["resume", "run", "--json"], first.cwd);
    await second.asked(1);
    expect(place.events("goal")).toHaveLength(before);
    await second.answer();
    await second.answer();
    expect((await second.result()).summary).toMatchObject({ outcomes: { success: 1 } });
    expect(readLines(first.cwd, "run/steps.jsonl").map(({ step }) => step)).toEqual([
      0, 1, 2, 3, 4, 5, 6,
    ]);
  });

  test("a slow servo keeps to its path once ros.servoLagS says so", async () => {
    const place = await lab(transport, { driver: { lagS: 0.15 }, ros: { servoLagS: 0.15 } });
    const run = place.start(...SOLVER);
    await run.answer();
    await eventually(() => expect(place.motions().slice(0, 2)).toEqual(["goal", "succeed"]));
  });

  test("a GripperCommand action picks and places, though its controller reports stalls", async () => {
    const place = await lab(transport, {
      driver: { fingersStopAt: 0.62 },
      gripper: { action: "robotiq_gripper_controller/gripper_cmd", openPosition: 130, force: 0 },
    });
    const run = place.start(...SOLVER, "--map", scratchFile("a.txt", "AOT"));
    await run.answer();
    expect(await run.result()).toMatchObject({ status: 0, summary: { successRate: 1 } });
    // ros2_robotiq_gripper turns 0.4436 rad into position 130.
    expect(place.events("grip")).toMatchObject(
      [0.4436, 0.7929, 0.4436].map((rad) => ({ position: expect.closeTo(rad, 4), effort: 20 })),
    );
  });
});
