/** The built command line, through real rclnodejs and DDS, against the stand-in driver. */
import { spawn } from "node:child_process";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { readMazeWorkcell } from "../../src/tasks/maze/arm/table.ts";
import { eventually, mosquitto } from "../support/broker.ts";
import { ROOT, readLines, scratchFile, soda, startSoda } from "../support/files.ts";
import { fakeGripper } from "../support/gripper.ts";
import { SAMPLE_SOLUTION } from "../support/maze.ts";
import { FAST, robotFile } from "../support/robot.ts";

const table = readMazeWorkcell("ur5e-sim");
let domains = 0;

beforeAll(() => {
  if (Object.keys(networkInterfaces()).join() !== "lo")
    throw new Error("run these with `npm run test:ros`, which isolates the network");
});

async function lab({ driver: settings = {}, ros = {}, robot: base = "ur5e" }: any = {}) {
  const env = { ROS_DOMAIN_ID: String(++domains) };
  const child = spawn(
    "python3",
    [
      join(ROOT, "test/ros/driver.py"),
      JSON.stringify({ joints: table.robot.homeRad, ...settings }),
    ],
    {
      env: { ...process.env, ...env },
      stdio: ["pipe", "pipe", "inherit"],
    },
  );
  onTestFinished(() => void child.kill("SIGKILL"));
  const log: any[] = [];
  createInterface({ input: child.stdout }).on("line", (line) => log.push(JSON.parse(line)));
  const events = (name: string) => log.filter(({ event }) => event === name);
  const gripper = await fakeGripper();
  const robot = robotFile(base, {
    limits: FAST,
    grid: { taught: true },
    ros: { jointStateMaxAgeS: 1, connectTimeoutS: 8, ...ros },
    ...(base === "ur5e" && { gripper: { port: gripper.port } }),
  });
  await eventually(() => expect(events("ready")).toHaveLength(1));

  const start = (...flags: string[]) => {
    const run = startSoda(
      ["maze", "--robot", robot, "--json", "--out", "run", ...flags],
      undefined,
      env,
    );
    const asked = (count: number) =>
      eventually(() =>
        expect(run.output.stderr.split('Type "yes"').length, run.output.stderr).toBe(count + 1),
      );
    let answered = 0;
    const answer = async (word = "yes") => {
      await asked(++answered);
      run.child.stdin.write(`${word}\n`);
    };
    const result = async () => {
      const { status, stdout, stderr } = await run.done;
      return { status, stderr, summary: stdout && JSON.parse(stdout) };
    };
    return { ...run, asked, answer, result };
  };
  const set = async (changes: object) => {
    const before = events("set").length;
    child.stdin.write(`${JSON.stringify(changes)}\n`);
    await eventually(() => expect(events("set")).toHaveLength(before + 1));
  };
  const motions = () =>
    log.map(({ event }) => event).filter((event) => !["ready", "set", "step"].includes(event));
  return { env, robot, gripper, events, motions, set, start, kill: () => child.kill("SIGKILL") };
}

const SOLVER = ["--policy", "solver", "--speed", "1"];
const FIRST_MAP = join(ROOT, "maps/first.txt");
const placeOf = ({ end }: any) =>
  `${table.cellUnder(table.tipOf(end)).join()} ${Math.round(1000 * table.heightOf(table.tipOf(end)))}`;

test("the model runs two whole trials, and nothing moves until a person says so", async () => {
  const { start, events, gripper } = await lab({
    driver: { prefix: "left_", safety: 2 },
    ros: { tfPrefix: "left_" },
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
  const { start, events } = await lab();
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
    "4,2 318",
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
    controller: "joint_trajectory_controller",
  };
  const { start } = await lab({
    robot: "ur5e-mock",
    driver,
    ros: { action: "/joint_trajectory_controller/follow_joint_trajectory" },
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
  const { start, events } = await lab({ driver: { scaling: 50 } });
  const run = start("--policy", "solver", "--map", FIRST_MAP);
  await run.answer();
  await eventually(() => expect(events("goal")).toHaveLength(2));
  run.child.kill("SIGINT");
  // 0.34 m, peaking at a quarter of 1 m/s. At half speed that overruns an unscaled deadline.
  expect(events("goal")[0].seconds).toBeCloseTo(2.55, 1);
  expect((await run.result()).summary.outcomes).toEqual({ aborted: 1 });
});

type Lab = Awaited<ReturnType<typeof lab>>;
type Run = ReturnType<Lab["start"]>;

/** Starts a batch of three trials, and resolves during its first, slow motion. */
async function midMotion(place: Lab, ...flags: string[]) {
  const run = place.start("--policy", "solver", "--trials", "3", "--speed", "0.2", ...flags);
  await run.answer();
  await eventually(() => expect(place.events("goal")).toHaveLength(1));
  return run;
}

test.each<[string, (place: Lab, run: Run) => unknown, number, RegExp]>([
  ["Ctrl-C", (_, run) => run.child.kill("SIGINT"), 130, /Stopping/],
  ["SIGTERM", (_, run) => run.child.kill("SIGTERM"), 143, /Stopping/],
  ["a missed deadline", ({ set }) => set({ stuck: true }), 1, /missed deadline: a [\d.]+ s motion/],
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
  const place = await lab({ ros: { maxPauseS: 0.5 } });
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
  // Where the arm was moving and could be seen, the process outlived its coasting.
  if (/Ctrl-C|SIGTERM|power|gripper/.test(name)) expect(atExit).toContain("still");
  await place.set({ safety: 1, robot: 7, stuck: false, silent: false, scaling: 100 });
  await eventually(() => expect(place.motions()).toEqual(["goal", "canceled", "still"]));
});

test("an MQTT stop cancels the goal and halts the batch", async () => {
  const [place, broker] = await Promise.all([lab(), mosquitto()]);
  const client = await broker.client();
  const run = await midMotion(place, "--mqtt", broker.url);
  client.publish("soda/command", "stop");
  expect(await run.result()).toMatchObject({ status: 130, summary: { outcomes: { aborted: 1 } } });
  expect(place.motions()).toEqual(["goal", "canceled", "still"]);
});

test("a vanished driver is a fault, though rclnodejs would wait for ever", async () => {
  const place = await lab();
  const run = await midMotion(place);
  place.kill();
  expect(await run.result()).toMatchObject({
    status: 1,
    summary: { episodes: 1, fault: expect.stringContaining("driver may have gone") },
  });
});

test("a stopped program is a fault, and the goal is not sent again", async () => {
  const place = await lab();
  const run = await midMotion(place);
  await place.set({ program: false });
  expect((await run.result()).summary.fault).toMatch(
    /External Control program is not running|INVALID_GOAL/,
  );
  expect(place.motions()).toEqual(["goal", "abort"]);
});

test("a goal that is accepted after Ctrl-C is cancelled too", async () => {
  const place = await lab({ driver: { slowAccept: 0.6 } });
  const run = place.start("--policy", "solver");
  await run.answer();
  await eventually(() => expect(place.motions()).toEqual(["asked"]));
  run.child.kill("SIGINT");
  expect((await run.result()).status).toBe(130);
  expect(place.motions().slice(0, 3)).toEqual(["asked", "goal", "canceled"]);
});

test.each([
  [{ reject: true }, /rejected the goal/, ["rejected"]],
  [{ code: -5 }, /GOAL_TOLERANCE_VIOLATED/, ["goal", "abort"]],
  [{ miss: 0.01 }, /stopped \d\.\d mm from where it was sent/, ["goal", "succeed"]],
])("with a controller that has %j, the move does not count", async (driver, message, motions) => {
  const place = await lab({ driver });
  const run = place.start(...SOLVER);
  await run.answer();
  expect(await run.result()).toMatchObject({
    status: 1,
    summary: { fault: expect.stringMatching(message) },
  });
  expect(place.motions()).toEqual(motions);
});

test.each([
  [0, "the gripper closed on nothing"],
  [6, "the gripper has dropped the object"],
])("an object that is gone after %i goals ends the trial", async (goals, message) => {
  const place = await lab();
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
  [{ driver: { program: false } }, "External Control program is not running"],
  [{ driver: { mock: true } }, "for mock hardware, set ros.mockHardware"],
  [{ driver: { prefix: "left_" } }, "set ros.tfPrefix"],
  [{ driver: { controller: "other" } }, "no controller serves"],
  [{ robot: "ur5e-mock" }, "a real controller is running"],
])("%j is refused before any question is asked", async (settings, message) => {
  const place = await lab({ ...settings, ros: { connectTimeoutS: 4 } });
  const run = place.start(...SOLVER);
  // The real controller's latched status may arrive just after the first check.
  void run.answer().catch(() => {});
  expect(await run.result()).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  expect(place.motions()).toEqual([]);
});

test("resume asks again, and starts the interrupted trial from its beginning", async () => {
  const place = await lab();
  const first = place.start(...SOLVER, "--map", scratchFile("a.txt", "AO...T"));
  await first.answer();
  await eventually(() => expect(place.events("step")).toHaveLength(2));
  first.child.kill("SIGKILL");
  await first.done;
  await setTimeout(1000);
  const before = place.events("goal").length;
  const { child, output, done } = startSoda(["resume", "run", "--json"], first.cwd, place.env);
  for (const question of [1, 2]) {
    await eventually(() =>
      expect(output.stderr.split('Type "yes"'), output.stderr).toHaveLength(question + 1),
    );
    if (question === 1) expect(place.events("goal")).toHaveLength(before);
    child.stdin.write("yes\n");
  }
  expect(JSON.parse((await done).stdout)).toMatchObject({ outcomes: { success: 1 } });
  expect(readLines(first.cwd, "run/steps.jsonl").map(({ step }) => step)).toEqual([
    0, 1, 2, 3, 4, 5, 6,
  ]);
});

test("one process at a time holds the robot", async () => {
  const place = await lab();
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
  const place = await lab();
  const { status, stdout } = await soda(["doctor", "--robot", place.robot], undefined, place.env);
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/ok +ROS .*\nok +controller .*\nok +serial port/),
  ]);

  const { child, output, done, cwd } = startSoda(
    ["calibrate", "--robot", place.robot, "--rows", "5", "--cols", "4"],
    undefined,
    place.env,
  );
  const corners = [
    [-0.1, 0.6, 0.02],
    [0.08, 0.6, 0.02],
    [-0.1, 0.36, 0.02],
  ] as const;
  for (const [i, corner] of corners.entries()) {
    await eventually(() => expect(output.stderr.split('Type "yes"')).toHaveLength(i + 2));
    await place.set({ moveTo: table.jointsFor(corner) });
    await setTimeout(300);
    child.stdin.write("yes\n");
  }
  expect((await done).stdout).toContain("5x4 cells of 60.0 by 60.0 mm");
  expect(readMazeWorkcell(join(cwd, "robot.yaml")).robot.grid).toMatchObject({
    originM: corners[0],
    taught: true,
  });
  expect([place.motions(), place.gripper.commands()]).toEqual([[], []]);
});
